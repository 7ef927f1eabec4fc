# RUN: rm -rf %t && mkdir %t && cd %t && python3 %s
"""What `keep` saves is enough to run a compiled function's call with the command alone."""

from pathlib import Path

import dagplan
import numpy as np
from checks import refused
from graphs import call

rng = np.random.default_rng(0)
weights = rng.random((5, 5))


@dagplan.jit(keep="kept")
def gather(u, rows, dt):
    return (np.exp(u) @ weights)[rows] * dt


u, rows = rng.random((7, 5)).T.copy().T, np.array([6, 0, 2])
first = np.asarray(gather(u, rows, 0.25))
gather(2 * u, rows, 0.5)
replay = Path("kept/replay/0-gather")
for source in replay / "graph", "kept/0-gather":
    call("dagplan", "run", source, "--inputs", replay / "inputs", "--outputs", "out")
    np.testing.assert_array_equal(np.load("out/rank0.npz")["0"], first)
assert "replay.py:" in call("dagplan", "explain", replay / "graph").stdout
call("dagplan", "plan", replay / "graph", "--target", "cuda", "-o", "gpu")

with refused("out of"):
    gather(u, rows + 1, 0.5)
failed = call("dagplan", "run", replay / "graph", "--inputs", replay / "failed-inputs", status=1)
assert "out of" in failed.stderr and "replay.py:" in failed.stderr, failed.stderr

Path("file").touch()
with refused("keep cannot write"):
    dagplan.jit(lambda x: x + 1, keep="file")(u)
