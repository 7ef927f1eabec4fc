#!/usr/bin/env python3
"""Measures the Python package's overhead per step, its memory growth, and planning small graphs.

Run it with build/python on PYTHONPATH, or with the package installed.
"""

import argparse
import os
import time
from pathlib import Path
from typing import Any

import dagplan
import numpy as np


def doubling(arrays: int, size: int) -> dict[str, Any]:
    """Makes a graph that returns each input doubled, under the input's name."""
    kind = {"shape": [size], "dtype": "float64"}
    nodes: list[dict[str, Any]] = []
    for k in range(arrays):
        nodes.append({"id": f"x{k}", "op": "input", "name": f"x{k}", **kind})
        nodes.append(
            {"id": f"y{k}", "op": "map", "args": [f"x{k}"], "expr": ["*", 2, "$0"], **kind}
        )
    outputs = {f"x{k}": f"y{k}" for k in range(arrays)}
    return {"format": "dagplan.graph", "version": 1, "nodes": nodes, "outputs": outputs}


def resident_kib() -> int:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") // 1024


def measure_calls(arrays: int, size: int, steps: int) -> None:
    function = dagplan.plan(doubling(arrays, size), threads=1)
    state = {name: np.zeros(size) for name in function.inputs}
    for _ in range(1000):
        state = function(**state)
    before, start = resident_kib(), time.process_time()
    for _ in range(steps):
        state = function(**state)
    microseconds = (time.process_time() - start) / steps * 1e6
    print(
        f"{arrays} arrays of {size} in and out: {microseconds:.1f} us a call; "
        f"{resident_kib() - before:+} KiB resident after {steps} calls"
    )


def measure_plans(count: int) -> None:
    before, start = resident_kib(), time.process_time()
    functions = [dagplan.plan(doubling(1, size + 1)) for size in range(count)]
    milliseconds = (time.process_time() - start) / count * 1e3
    kib = (resident_kib() - before) / count
    print(f"{len(functions)} live functions: {milliseconds:.1f} ms and {kib:.0f} KiB each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--plans", type=int, default=500)
    arguments = parser.parse_args()
    for arrays, size in (1, 8), (5, 8), (5, 5000):
        measure_calls(arrays, size, arguments.steps)
    measure_plans(arguments.plans)


if __name__ == "__main__":
    main()
