#!/usr/bin/env python3
"""Looks for programs on which dagplan is slower than NumPy, or than JAX if that is installed.

Each program of programs.py is first compared with NumPy's result. Its time is then the least CPU
time of several calls, with the process confined to one core. Run it with build/python on
PYTHONPATH, or with the package installed.
"""

import argparse
import math
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import dagplan
import numpy as np
from programs import PROGRAMS, Program

# A peer counts as faster if dagplan takes more than this many times as long.
MARGIN = 1.2
# A call is repeated until it has taken this long.
TURN_SECONDS = 0.012


def milliseconds(calls: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The calls take turns, so that a busy moment hurts all. Each turn warms the cache anew."""
    least = dict.fromkeys(calls, math.inf)
    for _ in range(rounds):
        for name, call in calls.items():
            spent = 0.0
            while spent < TURN_SECONDS:
                start = time.process_time()
                call()
                seconds = time.process_time() - start
                spent += seconds
                least[name] = min(least[name], seconds * 1e3)
    return least


def draw(program: Program) -> list[Any]:
    random = np.random.default_rng(0)
    scale = 100 if program.dtype.startswith("int") else 1
    return [random.uniform(-scale, scale, shape).astype(program.dtype) for shape in program.shapes]


def in_jax(program: Program, arrays: list[Any]) -> Callable[[], object]:
    jax = import_module("jax")
    jax.config.update("jax_enable_x64", True)
    compiled = jax.jit(partial(program.function, jax.numpy))
    placed = [jax.device_put(array) for array in arrays]
    compiled(*placed).block_until_ready()
    return lambda: compiled(*placed).block_until_ready()


def measure(program: Program, rounds: int, with_jax: bool) -> dict[str, float]:
    arrays = draw(program)
    lazy = [dagplan.array.asarray(array) for array in arrays]
    compiled = dagplan.jit(lambda *given: program.function(dagplan.array, *given), threads=1)
    expected = program.function(np, *arrays)
    tolerance = (1e-3 if program.dtype == "float32" else 1e-9) * float(np.abs(expected).max())
    error = float(np.abs(np.asarray(compiled(*lazy)) - 1.0 * expected).max())
    assert error <= tolerance, f"{program.name} is wrong by {error}"
    calls: dict[str, Callable[[], object]] = {
        "dagplan": lambda: np.asarray(compiled(*lazy)),
        # NumPy's result can keep the order in memory of a transposed operand.
        "NumPy": lambda: np.ascontiguousarray(program.function(np, *arrays)),
    }
    if with_jax:
        calls["JAX"] = in_jax(program, arrays)
    return milliseconds(calls, rounds)


def confine_to_one_core() -> None:
    """Starts the script again, because NumPy has sized its thread pool by now."""
    if len(cores := os.sched_getaffinity(0)) > 1:
        os.sched_setaffinity(0, {max(cores)})
        os.execv(sys.executable, sys.orig_argv)


def main() -> None:
    confine_to_one_core()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="time only the programs with one of these names")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-jax", action="store_true")
    options = parser.parse_args()
    with_jax = not options.no_jax and find_spec("jax") is not None
    chosen = [p for p in PROGRAMS if not options.words or any(w in p.name for w in options.words)]
    losses = 0
    for program in chosen:
        times = measure(program, options.rounds, with_jax)
        is_loss = times["dagplan"] > MARGIN * min(times.values())
        losses += is_loss
        figures = "".join(f"{name:>9} {value:7.2f}" for name, value in times.items())
        print(f"{program.name:56}{figures} ms{'  slower' * is_loss}", flush=True)
    print(f"dagplan is more than a fifth slower than a peer on {losses} of {len(chosen)} programs")


if __name__ == "__main__":
    main()
