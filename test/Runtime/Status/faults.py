# RUN: python3 %s %t
"""However one of four processes goes wrong, the status names it and its step."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from faulty import BAD_STEP, Ring, values
from jobs import OPEN_MPI

ring = Ring(sys.argv[1])
FIRST_LINES = {
    "error": "failed at step 5 in action",
    "crash": "failed at step 5 in kernel flux: crashed with SIGSEGV",
    "loop": "timed_out after 1 s at step 5 in kernel flux",
    "kill": "last seen at step 5 in kernel flux (the likely cause)",
}

for culprit in (2, 0):
    for fault, words in FIRST_LINES.items():
        flags = ["--stall-timeout", 1] if fault == "loop" else []
        command = [*OPEN_MPI, "-n", "4", *ring.command(fault, culprit, *flags)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        text, report = ring.status(status=1), ring.report("--wait", "finished", status=1)
        context = (fault, culprit, text, done.stderr)
        first = text.splitlines()[1]
        assert first.startswith(f"rank {culprit}: ") and words in first, context
        assert report["causes"] == [[culprit, culprit + 1]], context
        assert values(report["states"])[culprit]["step"] == BAD_STEP, context
        if fault == "error":
            assert done.returncode == 1 and "out of range" in first, context
        if fault == "loop":
            others = "ranks 0-1,3 wait for rank 2" if culprit else "ranks 1-3 wait for rank 0"
            assert done.returncode == 3, context
            assert all(others in where and first in where for where in (text, done.stderr)), context
            waiter = {"in": "receive", "step": BAD_STEP, "tag": "u", "peer_offset": -1}
            assert values(report["where"])[culprit + 1] == waiter, context

# Nothing of the failed runs is left or shown.
subprocess.run([*OPEN_MPI, "-n", "4", *ring.command(steps=9)], check=True)
assert values(ring.report()["states"]) == [{"state": "stopped", "step": 9}] * 4
assert len(list(ring.directory.iterdir())) == 2

# MPICH can take one machine for two hosts.
if (Path(shutil.which("dagplan-run")).parents[1] / "lib/libdagplan-mpi-mpich.so").exists():
    os.environ["MPIR_CVAR_NUM_CLIQUES"] = "2"
    subprocess.run(["mpiexec.mpich", "-n", "4", *ring.command("error", 3)], check=False)
    assert ring.report("--wait", "finished", status=1)["causes"] == [[3, 4]]
    assert len(list(ring.directory.glob("run-*/host-*.notes"))) == 2
