#!/usr/bin/env python3
"""Times steps under the default arithmetic, beside `--math fast` and perhaps another build."""

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import command
import numpy as np
from graphs import Builder

# Each function's arguments are drawn from this range.
FUNCTIONS = {
    "exp": (-20, 20),
    "log": (0.01, 100),
    "log10": (0.01, 100),
    "**": (0.1, 4),
    "sin": (-20, 20),
    "tan": (-20, 20),
    "tanh": (-4, 4),
    "sinh": (-4, 4),
    "asin": (-1, 1),
    "atan": (-4, 4),
    "atan2": (-4, 4),
}
# Arrays of this size stay in the L2 cache.
ELEMENTS = 16384


def function_cases(folder: Path) -> Iterator[Path]:
    random = np.random.default_rng(0)
    for dtype in "float64", "float32":
        for head, (lo, hi) in FUNCTIONS.items():
            builder = Builder()
            count = 2 if head in ("**", "atan2") else 1
            arguments = map(builder.input, random.uniform(lo, hi, (count, ELEMENTS)).astype(dtype))
            builder.output(builder.elementwise(head, *arguments))
            case = folder / f"{head}-{dtype}"
            builder.save(case)
            yield case


def step_seconds(program: str, plan: Path, case: Path, steps: int, threads: int) -> float:
    words = ["--inputs", case / "inputs", "--steps", steps, "--threads", threads]
    return float(command.call(program, "run", plan, *words).report["step_seconds"]["median"])


def race(case: Path, arguments: argparse.Namespace, folder: Path) -> list[float]:
    """Returns the best step time of each variant. The variants take turns, to share any noise."""
    sides = [(arguments.dagplan, []), (arguments.dagplan, ["--math", "fast"])]
    sides += [(arguments.baseline, [])] * bool(arguments.baseline)
    runs = [(program, folder / f"plan{k}") for k, (program, _) in enumerate(sides)]
    for (program, plan), (_, flags) in zip(runs, sides, strict=True):
        command.call(program, "plan", case / "graph", "-o", plan, "--cpu", arguments.cpu, *flags)
    steps = max(5, int(0.2 / step_seconds(*runs[0], case, 5, arguments.threads)))
    rounds = [
        [step_seconds(*run, case, steps, arguments.threads) for run in runs]
        for _ in range(arguments.rounds)
    ]
    return list(map(min, zip(*rounds, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    command.add_binary_option(parser)
    parser.add_argument(
        "cases", type=Path, nargs="*", help="with graph/ and inputs/; by default, library functions"
    )
    parser.add_argument("--baseline", help="another build of the command")
    parser.add_argument("--cpu", default="native")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()

    print(f"{'case':32} exact, ms   exact / fast", "  exact / baseline" * bool(arguments.baseline))
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        for case in arguments.cases or function_cases(Path(name)):
            exact, *others = race(case, arguments, Path(name))
            ratios.append([exact / other for other in others])
            print(f"{case.name:32} {exact * 1e3:9.4f}", *(f"{r:14.2f}" for r in ratios[-1]))
    means = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"{'geometric mean':42}", *(f"{mean:14.2f}" for mean in means))


if __name__ == "__main__":
    main()
