#!/usr/bin/env python3
"""Checks and times CUDA plans on a GPU. `prepare` needs the compiler; the rest only dagplan-run.

Values are compared with those of a CPU plan of the same graph. The roofline is the longer of two
times: the flops at the measured float64 peak, and the inputs, outputs and constants at the measured
copy bandwidth. A step is timed by the host's clock, with its launch and its wait.
"""

import argparse
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import command
import gpu_cases
import numpy as np

DEFAULT_CASES = ["wave:16:3", "maxwell:12:4", "euler:12:3", "shallow-water:2048", "n-body:4096"]


class CaseError(Exception):
    pass


def compare(found: Path, expected: Path) -> None:
    for file in sorted(expected.glob("*.npz")):
        arrays = np.load(found / file.name)
        for name, want in np.load(file).items():
            tolerance = 0.0
            if want.dtype.kind in "fc":
                digits = 1e-4 if np.finfo(want.dtype).bits == 32 else 1e-10
                tolerance = digits * float(np.abs(want[np.isfinite(want)]).max(initial=0))
            got = arrays[name]
            same = np.isclose(got, want, 0, tolerance, equal_nan=True) if tolerance else got == want
            wrong = np.count_nonzero(~same & ((got == got) | (want == want)))
            if wrong:
                raise CaseError(f"{file.stem}, {name}: {wrong} of {want.size} values differ")


class Trial:
    def __init__(self, case: Path, scratch: Path, options: argparse.Namespace) -> None:
        self.case, self.scratch, self.options = case, scratch, options
        self.description = gpu_cases.Description.load(case)
        self.inputs = gpu_cases.inputs(case, scratch)

    def run(self, plan: str, steps: int, *words: object) -> Any:
        call = [self.options.runner, self.case / plan, "--inputs", self.inputs, "--steps", steps]
        if plan != "cpu":
            gpus = self.options.gpus * (self.description.devices if plan == "paged" else 1)
            call += ["--gpus", ",".join(map(str, gpus))]
        done = subprocess.run(
            [*map(str, [*call, *words]), "--json"], capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise CaseError(f"exit {done.returncode}: {done.stderr.strip()}")
        return json.loads(done.stdout)

    def verdict(self, plan: str) -> str:
        if not (self.case / plan).exists():
            return ""
        try:
            for name in "cpu", plan:
                if not (self.scratch / name).exists():
                    self.run(name, self.description.steps, "--outputs", self.scratch / name)
            compare(self.scratch / plan, self.scratch / "cpu")
        except CaseError as error:
            return f"FAILED: {error}"
        return "right"

    def timings(self) -> list[str]:
        steps = self.options.steps
        streams = [1, 8]
        medians = [
            self.run("cuda", steps, "--gpu-streams", count)["step_seconds"]["median"]
            for count in streams
        ]
        profile = self.run("cuda", min(steps, 50), "--profile")
        if self.options.profiles:
            self.options.profiles.mkdir(parents=True, exist_ok=True)
            (self.options.profiles / f"{self.case.name}.json").write_text(json.dumps(profile))
        rank = profile["ranks"][0]
        gflops, gbytes = rank["peak_gflops"], rank["peak_gbytes_per_second"]
        bound = max(self.description.flops / gflops, self.description.least_bytes / gbytes) / 1e9
        return [
            f"{medians[1] * 1e6:.1f}",
            f"{medians[0] * 1e6:.1f}",
            f"{self.description.flops / 1e6:.0f}",
            f"{self.description.least_bytes / 1e6:.1f}",
            f"{bound / medians[1]:.0%}",
            f"{rank['gpus'][0]['name']}: {gbytes:.0f} GB/s, {gflops:.0f} GFLOP/s",
        ]


def try_case(case: Path, options: argparse.Namespace) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(case, Path(scratch), options)
        cells = [case.name, trial.verdict("cuda"), trial.verdict("paged")]
        try:
            return cells + (trial.timings() if options.steps and cells[1] == "right" else [])
        except CaseError as error:
            return [*cells, f"FAILED: {error}"]


def try_all(options: argparse.Namespace) -> None:
    cases = gpu_cases.find(options.folder)
    if not cases:
        raise SystemExit(f"{options.folder} holds no case with a plan named cuda")
    titles = ["case", "values", "values on real pages"]
    if options.steps:
        titles += ["step, us", "on one stream", "MFLOP", "MB", "roofline", "peaks"]
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
    failures = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for cells in pool.map(lambda case: try_case(case, options), cases):
            print("|", " | ".join(cells), "|", flush=True)
            failures += any(cell.startswith("FAILED") for cell in cells)
    print(f"\n{len(cases) - failures} of {len(cases)} cases are right")
    raise SystemExit(1 if failures else 0)


def prepare_all(options: argparse.Namespace) -> None:
    for name in options.cases:
        print(
            gpu_cases.prepare_named(
                name, options.folder, options.dagplan, options.gpu_arch, options.devices
            )
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(required=True, metavar="MODE")
    prepare = modes.add_parser("prepare", help="plan cases into a folder")
    values = modes.add_parser("values", help="check the values of a folder's cases")
    timing = modes.add_parser("time", help="check them, and time their steps")
    for mode in prepare, values, timing:
        mode.add_argument("folder", type=Path)

    prepare.add_argument(
        "cases",
        nargs="*",
        default=DEFAULT_CASES,
        help="problems as generate.py names them, or folders with graph/ and inputs/",
    )
    command.add_binary_option(prepare)
    prepare.add_argument("--gpu-arch", default="sm_80")
    prepare.add_argument("--devices", type=int, default=4, help="of the paged plan; 1 for none")
    prepare.set_defaults(action=prepare_all)

    runner = Path(__file__).resolve().parents[1] / "build" / "bin" / "dagplan-run"
    for mode in values, timing:
        mode.add_argument("--runner", default=runner, help="the dagplan-run to use")
        mode.add_argument(
            "--gpus", type=int, nargs="+", default=[0], help="repeated for a paged plan's devices"
        )
    values.add_argument("--jobs", type=int, default=4, help="cases at once")
    values.set_defaults(action=try_all, steps=0)
    timing.add_argument("--steps", type=int, default=200)
    timing.add_argument("--profiles", type=Path, help="a folder for each case's times by group")
    timing.set_defaults(action=try_all, jobs=1)
    options = parser.parse_args()
    options.action(options)


if __name__ == "__main__":
    main()
