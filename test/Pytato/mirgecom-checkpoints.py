# REQUIRES: python-package, mirgecom
# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""A mirgecom driver is killed, stopped, and resumed on other numbers of ranks."""

import os
import random
import shutil
import signal
import sys
from pathlib import Path

import dagplan
import numpy as np
from graphs import call
from jobs import OPEN_MPI

DRIVER = Path(__file__).resolve().parent / "Inputs" / "pulse.py"
os.chdir(sys.argv[1])


def run(ranks, folder, *words, status=0):
    """Returns the driver's results, or None if it has written none."""
    flags = ["--checkpoint", folder, "--checkpoint-every", 2, "--checkpoint-budget", 1 << 20]
    Path("out.npz").unlink(missing_ok=True)
    start = [*OPEN_MPI, "-n", ranks, sys.executable, "-m", "dagplan"]
    start += [*flags, "--resume"] if folder else []
    call(*start, DRIVER, "out.npz", *words, status=status)
    return dict(np.load("out.npz")) if Path("out.npz").exists() else None


def last_step(folder):
    return dagplan.checkpoints.inspect(folder)[-1]["step"]


unbroken = run(2, None)
chance = random.Random(0)
for step in 6, 14:
    kill = ["--signal", "SIGKILL", step + chance.randrange(3), chance.random() / 20]
    assert run(2, "killed", *kill, status=128 + signal.SIGKILL) is None
assert 10 < last_step("killed") < unbroken["steps"]
resumed = run(2, "killed")
assert all(resumed[name].tobytes() == value.tobytes() for name, value in unbroken.items())
assert last_step("killed") == unbroken["steps"]

assert run(3, "three", "--own", "--signal", "SIGUSR1", 10, 0) is None
assert 10 < last_step("three") < unbroken["steps"] - 5
for ranks, words in (2, ["--own"]), (1, []):
    resumed = run(ranks, str(shutil.copytree("three", f"on{ranks}")), *words)
    assert resumed["steps"] == unbroken["steps"]
    np.testing.assert_allclose(resumed["fields"], unbroken["fields"], rtol=1e-12, atol=1e-12)
