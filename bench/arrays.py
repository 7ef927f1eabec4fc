#!/usr/bin/env python3
"""Measures what lazy arrays cost in Python, on arrays so small that the arithmetic is negligible.

Run it with build/python on PYTHONPATH, or with the package installed. The last measurement is made
only if meshmode is installed.
"""

import argparse
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import dagplan
import numpy as np
from dagplan.array import asarray


def microseconds(action: Callable[[], object], count: int) -> float:
    """Returns the CPU time of one call, in the best of five rounds."""
    action()
    rounds = []
    for _ in range(5):
        start = time.process_time()
        for _ in range(count):
            action()
        rounds.append(time.process_time() - start)
    return min(rounds) / count * 1e6


def four_operations(u: Any, v: Any) -> Any:
    return (u * v + u) * 0.5 - v


def combine(a: Any, b: Any, c: Any, d: Any) -> Any:
    return a * b + c * d


def measure_context(values: Any, count: int) -> None:
    actx = dagplan.DagplanArrayContext(threads=1)
    dof_array = import_module("meshmode.dof_array").DOFArray
    fields = [dof_array(actx, (actx.from_numpy(values + k),)) for k in range(4)]
    compiled = actx.compile(combine)
    print(f"a call with four DOFArrays: {microseconds(lambda: compiled(*fields), count):.1f} us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    count = parser.parse_args().count

    values = np.ones((2, 4))
    lazy = [asarray(values + k) for k in range(4)]
    ours = microseconds(lambda: four_operations(lazy[0], lazy[1]), count) / 4
    numpys = microseconds(lambda: four_operations(values, values), count) / 4
    print(f"one operation: {ours:.2f} us on a lazy array, {numpys:.2f} us in NumPy")

    compiled = dagplan.jit(combine, threads=1)
    print(f"a jit call with four arrays: {microseconds(lambda: compiled(*lazy), count):.1f} us")
    if find_spec("meshmode") is not None:
        measure_context(values, count)


if __name__ == "__main__":
    main()
