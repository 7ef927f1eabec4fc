# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""Saves show in the status and the profile, and SIGUSR1 ends a run well whenever it comes."""

import json
import os
import re
import sys
from pathlib import Path

from graphs import call
from jobs import OPEN_MPI

os.chdir(sys.argv[1])
Path("saving.py").write_text("""
import os, signal, sys
import dagplan, numpy as np
from mpi4py import MPI

class Late:
    def __del__(self, kill=os.kill, own=os.getpid(), number=int(signal.SIGUSR1)):
        kill(own, number)

world, late = MPI.COMM_WORLD, Late()
sys.modules["outlives_the_signal_handlers"] = late
if world.rank == 1 and sys.argv[1] == "stop":
    signal.raise_signal(signal.SIGUSR1)
with dagplan.Checkpointer(comm=world) as saver:
    state = saver.restore({"u": np.ones(1 << 22 if sys.argv[1] == "stop" else 1)})
    while not saver.stopped:
        saver.after_step(state)
raise dagplan.Stopped(saver.step)
""")


def run(name, *flags, settings=(), status=0):
    flags = "--checkpoint", name, "--status-dir", f"{name}-status", *flags
    launch = *OPEN_MPI, "--timeout", 200, "-n", 2, "env", *settings, sys.executable
    return call(*launch, "-m", "dagplan", *flags, "saving.py", name, status=status).stderr


table = run("stop", "--profile", "run.html")
assert float(re.search(r"([\d.]+) s  copies", table)[1]) > 0 and Path("run.html").exists(), table
assert (
    json.loads(call("dagplan-run", "status", "stop-status", "--json").stdout)["outcome"]
    == "finished"
)
assert Path("stop/step-1").exists()

# The disk of rank 1 hangs in a save.
library = Path(call("which", "dagplan-run").stdout).parents[1] / "lib/libdagplan-test-faults.so"
fault = {"FOLDER": Path("hang").resolve(), "MATCH": "u.npy", "AT": 0, "KIND": "hang", "RANK": 1}
settings = [f"LD_PRELOAD={library} {os.environ.get('LD_PRELOAD', '')}"]
settings += [f"FAULT_{name}={value}" for name, value in fault.items()]
report = run("hang", "--checkpoint-every", 2, "--stall-timeout", 3, settings=settings, status=3)
assert re.search("rank 1: timed_out .* saving a checkpoint.* phase write", report), report
assert "rank 0 waits for rank 1" in report, report
