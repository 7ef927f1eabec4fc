#!/usr/bin/env python3
"""Measures what `check="finite"` costs a step in which it finds nothing.

A case is a folder with a `graph` of one rank. Its inputs come from `inputs/rank0.npz`, or are
drawn from the ranges that the field "generate" of its `case.json` gives. The plan is loaded with
and without the check, and the two take turns on one thread. They are timed in CPU time, so that
other work on the machine disturbs the ratio little.
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import dagplan
import numpy as np


def inputs_of(case: Path, function: dagplan.Function) -> dict[str, Any]:
    archive, description = case / "inputs" / "rank0.npz", case / "case.json"
    inputs = dict(np.load(archive)) if archive.exists() else {}
    ranges = json.loads(description.read_text()).get("generate", {}) if description.exists() else {}
    rng = np.random.default_rng(0)
    for name, (low, high) in ranges.items():
        spec = function.inputs[name]
        inputs[name] = rng.uniform(low, high, spec.shape).astype(spec.dtype)
    return inputs


def seconds_per_step(function: dagplan.Function, inputs: dict[str, Any], steps: int) -> float:
    """A run also copies its states in and out, so the time of a run of one step is taken off."""
    seconds = []
    for count in (1, 1 + steps):
        start = time.thread_time()
        function.run(inputs, steps=count)
        seconds.append(time.thread_time() - start)
    return (seconds[1] - seconds[0]) / steps


def measure(case: Path, rounds: int, steps: int) -> str:
    with tempfile.TemporaryDirectory() as name:
        plain = dagplan.plan(case / "graph", keep=name, threads=1)
        checked = dagplan.load(name, check="finite", threads=1)
    inputs = inputs_of(case, plain)
    pairs = [
        (seconds_per_step(plain, inputs, steps), seconds_per_step(checked, inputs, steps))
        for _ in range(1 + rounds)
    ][1:]
    low, middle, high = statistics.quantiles(100 * (on / off - 1) for off, on in pairs)
    step = 1e3 * statistics.median(off for off, _ in pairs)
    return f"{case.name:32} {step:9.3f} {middle:+8.1f}%   {low:+.1f}% to {high:+.1f}%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+", help="the folders of the cases")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--steps", type=int, default=8, help="timed in each round")
    args = parser.parse_args()
    print(f"{'case':32} {'step, ms':>9} {'check':>9}   middle half of the rounds")
    for case in args.cases:
        print(measure(case, args.rounds, args.steps), flush=True)


if __name__ == "__main__":
    main()
