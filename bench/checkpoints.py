#!/usr/bin/env python3
"""Times a save beside a plain write and fsync, and a background save's pause beside a memcpy."""

import argparse
import json
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from command import add_binary_option, call

MIN_SPEED, MAX_PAUSE = 0.8, 2.0


def write_graph(path: Path, states: int, elements: int) -> None:
    array = {"shape": [elements], "dtype": "float64"}
    names = [f"u{k}" for k in range(states)]
    nodes = [{"id": name, "op": "input", "name": name, **array} for name in names]
    expr = ["+", "$0", ["/", "i0", 7]]
    nodes += [{"id": f"{n}+", "op": "map", "args": [n], "expr": expr, **array} for n in names]
    graph = {
        "format": "dagplan.graph",
        "version": 1,
        "nodes": nodes,
        "outputs": {f"{name}+": f"{name}+" for name in names},
        "states": [
            {"input": name, "output": f"{name}+", "init": "zeros", "contents": "value"}
            for name in names
        ],
    }
    path.write_text(json.dumps(graph))


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(options: argparse.Namespace, work: Path) -> dict[str, float]:
    elements = (options.mebibytes << 17) // options.states
    write_graph(work / "graph.json", options.states, elements)
    source = np.arange(elements * options.states) / 7
    target = source.copy()
    for name, budget in [("pausing", 1), ("background", source.nbytes)]:
        words = [work / "graph.json", "-o", work / name, "--checkpoint-budget", budget]
        call(options.dagplan, "plan", *words)

    def write_plainly() -> None:
        with (work / "out" / "plain").open("wb") as file:
            file.write(source.data)
            file.flush()
            os.fsync(file.fileno())

    def pause_of(plan: str) -> float:
        words = ["--steps", 2, "--checkpoint", work / "out", "--checkpoint-every", 2]
        report = call(options.dagplan, "run", work / plan, *words).report["checkpoints"]
        if (report["saves"], report["background_saves"]) != (1, plan == "background"):
            raise SystemExit(f"the plan '{plan}' did not save as it should: {report}")
        return float(report["pause_seconds"])

    contenders: dict[str, Callable[[], float]] = {
        "write and fsync": lambda: timed(write_plainly),
        "save": lambda: pause_of("pausing"),
        "memcpy": lambda: timed(lambda: np.copyto(target, source)),
        "background pause": lambda: pause_of("background"),
    }
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(options.rounds):
        for name, contender in contenders.items():
            (work / "out").mkdir()
            os.sync()
            samples[name].append(contender())
            shutil.rmtree(work / "out")
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument("--mebibytes", type=int, default=256, help="of all states together")
    parser.add_argument("--states", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--folder", default=".", help="on the disk to measure")
    options = parser.parse_args()
    if min(options.mebibytes, options.states, options.rounds) < 1:
        parser.error("the size, the states and the rounds must be at least 1")
    with tempfile.TemporaryDirectory(dir=options.folder) as work:
        seconds = measure(options, Path(work))

    for name, median in seconds.items():
        print(f"{name:>16}: {1e3 * median:8.1f} ms, {options.mebibytes / median:8.0f} MiB/s")
    speed = seconds["write and fsync"] / seconds["save"]
    pause = seconds["background pause"] / seconds["memcpy"]
    print(f"a save has {speed:.0%} of the speed of a plain write (goal: {MIN_SPEED:.0%} or more)")
    print(f"a background save pauses for {pause:.2f} memcpys (goal: {MAX_PAUSE:g} or fewer)")
    raise SystemExit(speed < MIN_SPEED or pause > MAX_PAUSE)


if __name__ == "__main__":
    main()
