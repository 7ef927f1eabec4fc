#!/usr/bin/env python3
"""Times dagplan and XLA on the same graphs, once both agree with NumPy. Needs JAX.

Both compile from cold and may use every core. XLA's compile time does not count Python's tracing;
dagplan's is the whole process. XLA gets the graph's constants once embedded and once as arguments,
and is credited with the better of each figure.
"""

import argparse
import math
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import command
import graphs
import jax  # type: ignore[import-not-found, unused-ignore]
import numpy as np
import problems

DEFAULT_CASES = [
    "wave:2:3",
    "wave:10:3",
    "maxwell:7:4",
    "euler:8:2",
    "shallow-water:1024",
    "n-body:2048",
]


@dataclass
class Figures:
    compile_seconds: float = math.inf
    scratch_bytes: float = math.inf
    step_seconds: float = math.inf


class Case:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.graph = graphs.Graph.load(folder / "graph")
        self.inputs = dict(np.load(folder / "inputs" / "rank0.npz"))
        self.expected = graphs.evaluate(self.graph, self.inputs)

    def check(self, who: str, outputs: graphs.Arrays) -> None:
        for name, expected in self.expected.items():
            is_inexact = expected.dtype.kind in "fc"
            digits = np.sqrt(np.finfo(expected.dtype).eps) if is_inexact else 0
            slack = digits * float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
            np.testing.assert_allclose(outputs[name], expected, 0, slack, err_msg=f"{who}: {name}")


class XlaProgram:
    def __init__(self, case: Case, passed: graphs.Arrays, figures: Figures) -> None:
        def step(inputs: graphs.Arrays, constants: graphs.Arrays) -> graphs.Arrays:
            graph = replace(case.graph, constants=case.graph.constants | constants)
            return graphs.evaluate(graph, inputs, xp=jax.numpy)

        self.arguments = jax.device_put((case.inputs, passed))
        traced = jax.jit(step).lower(*self.arguments)
        start = time.perf_counter()
        self.program = traced.compile()
        figures.compile_seconds = min(figures.compile_seconds, time.perf_counter() - start)
        memory = self.program.memory_analysis()
        assert memory is not None
        figures.scratch_bytes = min(figures.scratch_bytes, memory.temp_size_in_bytes)
        case.check("XLA", self.program(*self.arguments))

    def median_step(self, steps: int) -> float:
        seconds = []
        for _ in range(steps):
            start = time.perf_counter()
            for output in self.program(*self.arguments).values():
                output.block_until_ready()
            seconds.append(time.perf_counter() - start)
        return statistics.median(seconds)


def race(case: Case, scratch: Path, options: argparse.Namespace) -> tuple[Figures, Figures, float]:
    """Returns XLA's figures, dagplan's, and dagplan's speedup from one thread to two."""
    plan = scratch / "plan"
    planned = command.call(options.dagplan, "plan", case.folder / "graph", "-o", plan, "--no-cache")
    ours = Figures(planned.seconds, planned.report["ranks"][0]["arena_bytes"])
    run = [options.dagplan, "run", plan, "--inputs", case.folder / "inputs"]
    command.call(*run, "--outputs", scratch / "outputs")
    case.check("dagplan", dict(np.load(scratch / "outputs" / "rank0.npz")))

    def median_step(*words: object) -> float:
        report = command.call(*run, "--steps", options.steps, *words).report
        return float(report["step_seconds"]["median"])

    theirs = Figures()
    ways = [{}, case.graph.constants] if case.graph.constants else [{}]
    programs = [XlaProgram(case, passed, theirs) for passed in ways]
    one = two = math.inf
    # The sides take turns, so that a busy spell of the machine affects them all.
    for _ in range(options.rounds):
        for program in programs:
            theirs.step_seconds = min(theirs.step_seconds, program.median_step(options.steps))
        ours.step_seconds = min(ours.step_seconds, median_step())
        one = min(one, median_step("--threads", 1))
        two = min(two, median_step("--threads", 2))
    return theirs, ours, one / two


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases",
        nargs="*",
        default=DEFAULT_CASES,
        help="problems as generate.py names them, or folders with graph/ and inputs/rank0.npz",
    )
    command.add_binary_option(parser)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=9, help="timed in each round")
    options = parser.parse_args()
    configure: Callable[[str, object], None] = jax.config.update
    configure("jax_enable_x64", True)
    configure("jax_enable_compilation_cache", False)
    configure("jax_platforms", "cpu")

    print("Each cell is XLA / dagplan.\n")
    print("| case | nodes | step, ms | compile, s | scratch, MiB | 2 threads against 1 |")
    print("|---|---|---|---|---|---|")
    units = {"step_seconds": 1e-3, "compile_seconds": 1, "scratch_bytes": 2**20}
    ratios: dict[str, list[float]] = {figure: [] for figure in units}
    for name in options.cases:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(name)
            if not folder.is_dir():
                folder = Path(scratch)
                problems.make(name).save(folder)
            case = Case(folder)
            theirs, ours, speedup = race(case, Path(scratch), options)
        cells = [name, str(len(case.graph.nodes))]
        for figure, unit in units.items():
            a, b = getattr(theirs, figure), getattr(ours, figure)
            cells.append(f"{a / unit:.4g} / {b / unit:.4g}")
            # A side that needs no scratch memory at all gives no ratio.
            if a and b:
                ratios[figure].append(a / b)
        print("|", " | ".join(cells), f"| {speedup:.2f}x |", flush=True)
    for title, summary in ("geometric mean", statistics.geometric_mean), ("worst", min):
        cells = [f"{summary(values):.2f}x" if values else "" for values in ratios.values()]
        print(f"| {title} | |", " | ".join(cells), "| |")


if __name__ == "__main__":
    main()
