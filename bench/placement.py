"""Times the exact evaluation of 1 TiB tensors, as whole runs of `dagplan place`."""

import argparse
import json
import resource
import subprocess

# Each case is a shape, a grid and a spec. Elements have 8 bytes, and pages 2 MiB.
CASES = [
    ("131072,1048576", "8", "blocked(0),whole"),
    ("137438953472", "8", "cyclic(0)"),
    ("34359738368,4", "4", "whole,cyclic(0)"),
    ("370727,370729", "2,4", "cyclic(0),block_cyclic(1,3)"),
    ("607,613,599,617", "2,2,2,2", "cyclic(0),blocked(1),block_cyclic(2,5),cyclic(3)"),
    ("370727,370729", "8,8", "cyclic(0),cyclic(1)"),
]


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dagplan", nargs="?", default="build/bin/dagplan-run")
    program = parser.parse_args().dagplan
    print("| shape | grid | spec | runs | CPU time |\n|---|---|---|---|---|")
    for shape, grid, spec in CASES:
        words = [f"--shape={shape}", f"--grid={grid}", f"--spec={spec}", "--itemsize=8", "--json"]
        start = child_seconds()
        text = subprocess.check_output([program, "place", *words, f"--page-bytes={2 << 20}"])
        seconds = child_seconds() - start
        runs = json.loads(text)["allocations"]
        print(f"| {shape} | {grid} | `{spec}` | {runs:,} | {seconds:.2f} s |")


if __name__ == "__main__":
    main()
