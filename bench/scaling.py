#!/usr/bin/env python3
"""Shows how the time and peak memory of a cold `dagplan plan` grow with 10 times the nodes.

It needs GNU time, because a child of this process would count Python's memory as its own.
"""

import argparse
import tempfile
from pathlib import Path

import command
from problems.synthetic import FORMS


def measure(binary: str, form: str, nodes: int, repeats: int) -> tuple[float, float]:
    """Returns the CPU seconds and the MiB of the fastest of several runs."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        FORMS[form](nodes).graph.save(folder / "graph")
        timed = ["time", "--format=%U %S %M", f"--output={folder / 'usage'}", binary]
        runs = []
        for _ in range(repeats):
            command.call(*timed, "plan", folder / "graph", "-o", folder / "plan", "--no-cache")
            user, system, kibibytes = map(float, (folder / "usage").read_text().split())
            runs.append((user + system, kibibytes / 1024))
        return min(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    command.add_binary_option(parser)
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--nodes", nargs="+", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    print(f"{'form':10}{'nodes':>10}{'CPU s':>9}{'MiB':>8}   growth of time, memory")
    for form in arguments.forms:
        before = None
        for nodes in arguments.nodes:
            seconds, memory = measure(arguments.dagplan, form, nodes, arguments.repeats)
            growth = f"   {seconds / before[0]:.1f}x, {memory / before[1]:.1f}x" if before else ""
            print(f"{form:10}{nodes:10}{seconds:9.2f}{memory:8.0f}{growth}", flush=True)
            before = seconds, memory


if __name__ == "__main__":
    main()
