"""Steps a wave from Python on a GPU, and compares it with NumPy's.

The bundle has no planner. A run on the stand-in driver fills the cache of plans beforehand.
"""

import hashlib
import re
import sys
import time
from contextlib import nullcontext
from importlib.util import find_spec
from typing import Any

import dagplan
import dagplan.array as xp
import numpy as np
from dagplan.lazy import disk

ROWS, NODES = 300, 12
MATRIX = np.cos(np.arange(NODES * NODES)).reshape(NODES, NODES) / NODES
START = np.sin(np.arange(ROWS * NODES) / 7).reshape(ROWS, NODES)


def advance(u: Any, v: Any, dt: Any) -> tuple[Any, Any]:
    force = np.roll(u, 1, 0) + np.roll(u, -1, 0) - 2 * u - np.sin(u @ MATRIX) @ MATRIX.T
    v = v + dt * force
    return u + dt * v, v


def simulate(step: Any, start: Any, steps: int) -> tuple[Any, list[float], float]:
    """Returns the last state, the energies that a solver would log, and the time of a step."""
    u, v, energies, times = start, start, [], []
    for number in range(steps):
        times.append(time.perf_counter())
        u, v = step(u, v, 0.05 + 0.01 * (number % 3))
        if number % 10 == 1:
            energies.append(float(np.sum(v * v)))
    # This waits for the steps that are still queued.
    last = np.asarray(u)
    settled = steps // 2
    return last, energies, (time.perf_counter() - times[settled]) / (steps - settled)


def portable_key(graph_text: str, *_: object) -> str:
    """The cache's own key also covers the planner, the processor and the path of this file."""
    return hashlib.sha256(re.sub(r'"loc":"[^"]*"', "", graph_text).encode()).hexdigest()


def cached_step(arch: str) -> Any:
    vars(disk)["_key"] = portable_key
    if not find_spec("dagplan._planner"):
        # A cached plan that does not load would be made again, which would hide the reason.
        vars(disk)["suppress"] = lambda *_: nullcontext()
    return dagplan.jit(advance, target="cuda", gpu_arch=arch, gpus=[0])


def main(arch: str, steps: str) -> None:
    found, energies, seconds = simulate(cached_step(arch), xp.asarray(START), int(steps))
    expected, expected_energies, _ = simulate(advance, START, int(steps))
    np.testing.assert_allclose(energies, expected_energies, 1e-9)
    np.testing.assert_allclose(found, expected, 0, 1e-9)
    print(f"{seconds * 1e6:.0f} us a step")


if __name__ == "__main__":
    main(*sys.argv[1:])
