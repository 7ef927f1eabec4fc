# RUN: python3 %s %t
"""`dagplan status` and the progress of a run whose ranks are all in one process."""

import os
import pty
import shutil
import signal
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from faulty import Ring, values
from graphs import call

ring = Ring(sys.argv[1])

assert "no run has" in call("dagplan", "status", ring.directory, status=1).stderr
assert ring.report("--wait", "started", "--timeout", 0, status=3)["wait"] == "incomplete"
ring.status("--timeout", 1, status=2)

# A live run, which is then told to stop.
command = ring.command("loop")
with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
    try:
        assert ring.report("--wait", "started", "--timeout", 120)["wait"] == "success"
        assert any(line.startswith("step 5 of 1000, spread 0") for line in islice(run.stderr, 5))
        assert "rank 2" not in ring.status("--wait", "finished", "--timeout", 0.2, status=3)
    finally:
        run.terminate()
assert run.returncode == -signal.SIGTERM
report = ring.report(status=1)
assert {state["signal"] for state in values(report["states"])} == {"SIGTERM"}

# No rank is there to notice this stall, so the monitor's thread ends the run.
ours, theirs = pty.openpty()
stalled = subprocess.run(ring.command("loop", 2, "--stall-timeout", 0.1), stderr=theirs)
os.close(theirs)
shown = b""
while b"directly" not in shown:
    shown += os.read(ours, 1 << 16)
assert stalled.returncode == 3 and b"\r[    " in shown and b"step 5 of 1000" in shown
assert b"\r\033[Kerror: timed out" in shown
assert "rank 2: timed_out after 0.1 s at step 5 in kernel flux" in ring.status(status=1)

for fault, status in [("error", 1), ("crash", -signal.SIGSEGV)]:
    call(*ring.command(fault), status=status)
    states = [state["state"] for state in values(ring.report(status=1)["states"])]
    assert states == ["stopped", "stopped", "failed", "stopped"]

# A failure before the plan is loaded replaces the older status too.
call("dagplan-run", ring.folder / "missing", "--status-dir", ring.directory, status=1)
assert "plan.json" in ring.status(status=1)

mine = ring.directory / "mine.txt"
mine.write_text("kept")
call(*ring.command("none", 0, "--outputs", ring.folder / "out", steps=3))
assert ring.status("--wait", "finished").splitlines()[1:] == ["ranks 0-3: stopped at step 3"]
ring.status("--wait", "started", status=1)
assert mine.read_text() == "kept"

(snapshot,) = ring.directory.glob("run-*/host-0.json")
snapshot.write_text(snapshot.read_text().replace('"end":4', '"end":5'))
errors = call("dagplan", "status", ring.directory, status=1).stderr
assert f"invalid_rank_map: {snapshot}: states" in errors

# A directory that cannot be written costs one warning.
shutil.rmtree(ring.directory)
Path(ring.directory).write_text("a file")
done = call(*ring.command("none", 0, "--outputs", ring.folder / "again", steps=3))
assert done.stderr.count("warning") == 1 and str(ring.directory) in done.stderr
for folder in ("out", "again"):
    assert np.load(ring.folder / folder / "rank3.npz")["halo"] == 1
