#!/usr/bin/env python3
"""Measures runs and plans of several ranks, each as a ratio within one run.

speedup   two processes of one thread, against both ranks in one such process
overlap   how much of a delay in every message each partition waits for
planning  a ring of 4,096 ranks against one of 512
"""

import argparse
import json
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import ring

ROUNDS, STEPS = 5, 101
TWO_PROCESSES = ["mpiexec", "-n", "2"]


def report_of(*command: object) -> Any:
    words = [*map(str, command), "--json"]
    return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)


@dataclass
class Bench:
    dagplan: Path
    scratch: Path
    graph: Path
    inputs: Path

    def plan(self, partition: str) -> Path:
        folder = self.scratch / partition
        report_of(self.dagplan, "plan", self.graph, "-o", folder, "--partition", partition)
        return folder

    def run(self, plan: Path, launcher: list[str], *flags: object) -> Any:
        options = ["--inputs", self.inputs, "--threads", 1, *flags]
        return report_of(*launcher, self.dagplan, "run", plan, *options)

    def step_seconds(self, *variants: tuple[Path, list[str], float]) -> list[float]:
        """Checks that the variants' results agree, and returns the best median step of each."""
        for number, (plan, launcher, _) in enumerate(variants):
            self.run(plan, launcher, "--outputs", self.scratch / f"out{number}")
            for file in (self.scratch / "out0").iterdir():
                found = np.load(self.scratch / f"out{number}" / file.name)
                for name, first in np.load(file).items():
                    tolerance = 1e-10 * np.abs(first).max(initial=0)
                    np.testing.assert_allclose(found[name], first, rtol=0, atol=tolerance)
        rounds = [
            [
                self.run(plan, launcher, "--steps", STEPS, "--message-delay", delay)
                for plan, launcher, delay in variants
            ]
            for _ in range(ROUNDS)
        ]
        return [
            min(r["step_seconds"]["median"] for r in each) for each in zip(*rounds, strict=True)
        ]

    def speedup(self) -> None:
        plan = self.plan("overlap")
        one, two = self.step_seconds((plan, [], 0), (plan, TWO_PROCESSES, 0))
        print(f"one process {one * 1e3:.2f} ms, two {two * 1e3:.2f} ms: {one / two:.2f}x")

    def overlap(self) -> None:
        plans = [self.plan("pytato"), self.plan("overlap")]
        report = self.run(plans[0], TWO_PROCESSES, "--steps", STEPS)
        messages = report["ranks"][0]["sent"]["count"] / STEPS
        delay = report["step_seconds"]["min"] / messages / 4
        print(f"each of {messages:.0f} messages a step is delayed by {delay * 1e3:.2f} ms")
        times = self.step_seconds(*((p, TWO_PROCESSES, d) for p in plans for d in (0, delay)))
        for plan, plain, delayed in zip(plans, times[::2], times[1::2], strict=True):
            print(f"{plan.name:8} {plain * 1e3:.2f} ms, delayed {delayed * 1e3:.2f} ms")
        hidden = 1 - (times[3] - times[2]) / (times[1] - times[0])
        print(f"overlap hides {hidden:.0%} of what pytato waits for")

    def planning(self) -> None:
        def cpu_seconds() -> float:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            return usage.ru_utime + usage.ru_stime

        costs = []
        for ranks in (512, 4096):
            graph, plan = self.scratch / f"ring{ranks}", self.scratch / f"plan{ranks}"
            ring.write_graph(graph, ranks, elements=1000, stages=4)
            start = cpu_seconds()
            report = report_of(self.dagplan, "plan", graph, "-o", plan, "--no-cache")
            costs.append(cpu_seconds() - start)
            print(f"{ranks} ranks: {costs[-1]:.2f} s of CPU, {report['distinct_kernels']} kernels")
        print(f"8 times the ranks cost {costs[1] / costs[0]:.1f} times as much")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dagplan", type=Path)
    parser.add_argument("measure", choices=["speedup", "overlap", "planning"])
    parser.add_argument("--graph", type=Path, help="of two ranks; by default a generated ring")
    parser.add_argument("--inputs", type=Path, help="the folder of that graph's inputs")
    args = parser.parse_args()
    if bool(args.graph) != bool(args.inputs):
        parser.error("--graph and --inputs go together")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        graph, inputs = args.graph or scratch / "graph", args.inputs or scratch / "inputs"
        if not args.graph:
            ring.write_graph(graph, ranks=2, elements=10_000, stages=4)
            ring.write_inputs(inputs, ranks=2, elements=10_000)
        getattr(Bench(args.dagplan, scratch, graph, inputs), args.measure)()


if __name__ == "__main__":
    main()
