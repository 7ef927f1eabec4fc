"""The checks of a bundle, in the order in which they run."""

import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .cases import Case, CheckError
from .programs import Programs

NO_GPU = "cannot use the GPU"


class SkippedError(Exception):
    pass


@dataclass
class Check:
    name: str
    run: Callable[[], str]
    """Returns what it found, or raises an exception."""
    state: str = "not run"
    text: str = ""
    seconds: float = 0


@dataclass
class Checks:
    root: Path
    scratch: Path
    programs: Programs
    gpus: list[int]
    steps: int
    figures: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What was measured, by the name of the benchmark."""

    def batches(self) -> list[list[Check]]:
        """The checks of one batch may run at the same time. A timing has the GPU to itself."""
        cases = {folder: Case.load(folder) for folder in sorted((self.root / "cases").iterdir())}

        def each(role: str, title: str, method: Callable[[Path, Case], str]) -> list[Check]:
            return [
                Check(f"{title} {case.name}", partial(method, folder, case))
                for folder, case in cases.items()
                if case.role == role
            ]

        def sanitized(tool: str) -> list[Check]:
            return each("first", f"{tool} of", partial(self.sanitize, tool))

        exchanges = [
            Check(f"DLPack with {name}", partial(self.exchange, name))
            for name in ("cupy", "torch", "jax")
        ]
        return [
            [*each("first", "values of", self.values), Check("Python time loop", self.time_loop)],
            each("values", "values of", self.values)
            + each("benchmark", "values of", self.values)
            + exchanges,
            *([check] for check in each("benchmark", "time of", self.time)),
            sanitized("memcheck"),
            *([check] for check in each("benchmark", "JAX on", self.time_jax)),
            sanitized("racecheck") + sanitized("synccheck"),
        ]

    def command(self, folder: Path, case: Case, inputs: Path) -> list[object]:
        gpus = ",".join(map(str, self.gpus * case.devices))
        runner = self.root / "dagplan" / "bin" / "dagplan-run"
        return [runner, folder / "plan", "--inputs", inputs, "--gpus", gpus, "--mpi", "none"]

    def values(self, folder: Path, case: Case, *launcher: str) -> str:
        with TemporaryDirectory(dir=self.scratch) as name:
            run = self.command(folder, case, case.inputs(folder, Path(name)))
            outputs = Path(name, "outputs")
            self.programs.run(*launcher, *run, "--steps", case.steps, "--outputs", outputs)
            case.compare(folder, outputs)
        return ""

    def sanitize(self, tool: str, folder: Path, case: Case) -> str:
        beside = "/usr/local/cuda/bin/compute-sanitizer"
        if not (program := shutil.which("compute-sanitizer") or shutil.which(beside)):
            raise SkippedError("compute-sanitizer is not installed")
        # The runtime tries some calls of the driver that may fail, and checks all itself.
        words = ["--tool", tool, "--error-exitcode", "9", "--report-api-errors", "no"]
        try:
            return self.values(folder, case, program, *words)
        except CheckError as error:
            if "Device not supported" in str(error):
                raise SkippedError("compute-sanitizer does not support this device") from error
            raise

    def python(self, module: str, *words: object) -> str:
        """The module sees one GPU, since JAX would take memory on all that it sees."""
        gpu, visible = self.gpus[0], os.environ.get("CUDA_VISIBLE_DEVICES")
        # A cluster's modules often put NumPy itself on the caller's path.
        path = filter(None, [str(self.root), os.environ.get("PYTHONPATH")])
        return self.programs.run(
            *(sys.executable, "-P", "-m", f"gpu_check.{module}", *words),
            PYTHONPATH=os.pathsep.join(path),
            CUDA_VISIBLE_DEVICES=(
                str(gpu) if visible is None else "".join(visible.split(",")[gpu : gpu + 1])
            ),
            DAGPLAN_CACHE=str(self.root / "cache"),
            JAX_ENABLE_X64="true",
            XLA_PYTHON_CLIENT_PREALLOCATE="false",
        ).strip()

    def with_package(self, module: str, *words: object) -> str:
        """Runs a module that imports dagplan, and gives it the architecture of the cached plans."""
        (core,) = (self.root / "dagplan").glob("_core.*.so")
        if f".{sys.implementation.cache_tag}-" not in core.name:
            raise CheckError(f"the bundle has {core.name}, which is for another Python")
        return self.python(module, (self.root / "arch.txt").read_text(), *words)

    def time_loop(self) -> str:
        return self.with_package("time_loop", self.steps)

    def exchange(self, library: str) -> str:
        if not find_spec(library):
            raise SkippedError(f"{library} is not installed")
        if NO_GPU in (text := self.with_package("exchange", library)):
            raise SkippedError(text)
        return ""

    def time(self, folder: Path, case: Case) -> str:
        with TemporaryDirectory(dir=self.scratch) as name:
            run = [*self.command(folder, case, case.inputs(folder, Path(name))), "--json"]

            def report(steps: int, *words: object) -> Any:
                return json.loads(self.programs.run(*run, "--steps", steps, *words))

            seconds = report(self.steps, "--outputs", Path(name, "last"))["step_seconds"]["median"]
            with np.load(Path(name, "last", "rank0.npz")) as last:
                is_finite = all(np.isfinite(array).all() for array in last.values())
            profile = report(min(self.steps, 20), "--profile")
        rank = profile["ranks"][0]
        gflops, gbytes = rank["peak_gflops"], rank["peak_gbytes_per_second"]
        roofline = max(case.flops / gflops, case.least_bytes / gbytes) / 1e9 / seconds
        self.figures[case.name] = {"seconds": seconds, "roofline": roofline, "profile": profile}
        return (
            f"{seconds * 1e6:.1f} us a step, {roofline:.0%} of the roofline, for"
            f" {case.flops / 1e6:.0f} MFLOP and {case.least_bytes / 1e6:.1f} MB;"
            f" {rank['gpus'][0]['name']} peaks at {gflops:.0f} GFLOP/s and {gbytes:.0f} GB/s"
            + ("" if is_finite else "; the values did not stay finite, which can change the time")
        )

    def time_jax(self, folder: Path, case: Case) -> str:
        if not find_spec("jax"):
            raise SkippedError("JAX is not installed")
        with TemporaryDirectory(dir=self.scratch) as name:
            inputs, outputs = case.inputs(folder, Path(name)), Path(name, "outputs")
            outputs.mkdir()
            try:
                found = self.python("xla", folder, inputs, outputs, self.steps)
            except CheckError as error:
                # That is no fault of dagplan's.
                raise SkippedError(f"JAX failed: {error}") from error
        seconds, device = json.loads(found.splitlines()[-1])
        text = f"{seconds * 1e6:.1f} us a step on {device}"
        if ours := self.figures.get(case.name):
            ours["jax_seconds"] = seconds
            text += f"; dagplan is {seconds / ours['seconds']:.2f} times as fast"
        return text
