#!/usr/bin/env python3
"""Plans graphs for CUDA, and shows the registers and spills that ptxas gives their kernels."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import command

_HOME = os.environ.get("CUDA_HOME")
PTXAS = Path(
    f"{_HOME}/bin/ptxas" if _HOME else shutil.which("ptxas") or "/usr/local/cuda/bin/ptxas"
)


@dataclass
class Usage:
    """Of one thread. The stack holds the spills and the local arrays."""

    registers: int
    stack_bytes: int
    spill_bytes: int


def assemble(path: Path, arch: str) -> Usage:
    words = [str(PTXAS), "-v", "-arch", arch, str(path), "-o", str(path.with_suffix(".cubin"))]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"ptxas refuses {path.name}:\n{done.stderr}")

    def most(unit: str) -> int:
        return max(map(int, re.findall(rf"(\d+) {unit}", done.stderr)))

    return Usage(most("registers"), most("bytes stack frame"), most("bytes spill stores"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    command.add_binary_option(parser)
    parser.add_argument("graphs", nargs="+", type=Path, help="folders of graph files")
    parser.add_argument("--gpu-arch", default="sm_90")
    arguments = parser.parse_args()
    if not PTXAS.exists():
        parser.error(f"{PTXAS} is missing; set CUDA_HOME to the folder of a CUDA Toolkit")

    print(f"{'':34}{'registers':>15}{'':10}{'most bytes of':>18}")
    print(
        f"{'graph':26}{'kernels':>8}{'median':>8}{'most':>7}{'spilling':>10}{'spills':>9}{'stack':>9}"
    )
    for graph in arguments.graphs:
        with tempfile.TemporaryDirectory() as name:
            plan, arch = Path(name, "plan"), arguments.gpu_arch
            target = ["--target", "cuda", "--gpu-arch", arch]
            command.call(arguments.dagplan, "plan", graph, "-o", plan, *target)
            usages = [assemble(path, arch) for path in plan.glob("*.ptx")]
        registers = [usage.registers for usage in usages] or [0]
        spills = [usage.spill_bytes for usage in usages if usage.spill_bytes]
        stack = max((usage.stack_bytes for usage in usages), default=0)
        label = graph.parent.name if graph.name == "graph" else graph.name
        print(
            f"{label:26}{len(usages):8}{statistics.median_high(registers):8}{max(registers):7}"
            f"{len(spills):10}{max(spills, default=0):9}{stack:9}",
            flush=True,
        )


if __name__ == "__main__":
    main()
