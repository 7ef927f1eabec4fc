#!/usr/bin/env python3
"""Times dagplan beside hand-tuned codes: PyFR, Devito, and loops written in Numba.

Each side is a process of its own. A peer is timed with each of several settings, all of which must
first agree with dagplan's result, and is credited with the best. docs/performance.md says what to
install.
"""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from peers.side import Side

FLOWS = ("euler-tet", "navier-stokes-tet", "euler-hex")
STENCILS = ("acoustic", "heat", "shallow-water")
LIBRARIES = ("grudge", "mirgecom", "pyfr", "devito", "numba")


def sides_of(case: str, options: argparse.Namespace) -> dict[str, tuple[str, str]]:
    """Returns each side's interpreter and module. The others need the result of the first."""
    if case in FLOWS:
        python = options.grudge if case.startswith("euler") else options.mirgecom
        return {"dagplan": (python, "flows_dagplan"), "PyFR": (options.pyfr, "flows_pyfr")}
    return {
        "dagplan": (sys.executable, "stencils_dagplan"),
        "Devito": (options.devito, "stencils_devito"),
        "Numba": (options.numba, "stencils_numba"),
    }


def race(case: str, options: argparse.Namespace) -> dict[str, float]:
    """Returns each side's best time for a step, in seconds."""
    samples: dict[tuple[str, str], list[float]] = {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sides = {
            name: stack.enter_context(Side(python, module, case, folder))
            for name, (python, module) in sides_of(case, options).items()
        }
        # The sides take turns, so that a busy spell of the machine affects them all.
        for _ in range(options.rounds):
            for name, side in sides.items():
                for setting, seconds in side.sample().items():
                    samples.setdefault((name, setting), []).append(seconds)
    if options.verbose:
        for (name, setting), times in samples.items():
            error = sides[name].errors[setting]
            rounds = " ".join(f"{1e3 * seconds:.2f}" for seconds in times)
            print(f"{name}, {setting}: differs by {error:.0e}; {rounds} ms", file=sys.stderr)
    return {name: min(min(samples[name, s]) for s in side.errors) for name, side in sides.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cases = FLOWS + STENCILS
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--verbose", action="store_true", help="show every setting and round")
    for name in LIBRARIES:
        text = f"an interpreter that has {name}, if this one does not"
        parser.add_argument(f"--{name}", metavar="PYTHON", default=sys.executable, help=text)
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))
    if not 1 <= options.threads <= len(cores):
        parser.error(f"--threads must be from 1 to {len(cores)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    # The sides inherit these cores, and start a thread for each.
    os.sched_setaffinity(0, cores[: options.threads])

    print("| Case | dagplan, ms | Peers, ms | Best peer's time over dagplan's |\n|---|---|---|---|")
    for case in options.cases:
        peers = race(case, options)
        ours = peers.pop("dagplan")
        theirs = ", ".join(f"{name} {1e3 * seconds:.3g}" for name, seconds in peers.items())
        ratio = min(peers.values()) / ours
        print(f"| `{case}` | {1e3 * ours:.3g} | {theirs} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
