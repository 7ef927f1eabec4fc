"""Runs a side in a process of its own, which checks its variants and then times them on request."""

import importlib
import math
import os
import statistics
import subprocess
import sys
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Self

import numpy as np

from . import Variant

# The second step shows whether the first left a whole state behind, halos included.
CHECKED_STEPS = 2
BATCHES, BATCH_SECONDS = 5, 0.03

# malloc keeps what is freed and uses huge pages, so that no side pays for page faults in a step.
MALLOC = {"mmap_max": 0, "trim_threshold": 2**40, "arena_max": 1, "hugetlb": 1}
ENVIRONMENT = {
    "DEVITO_LANGUAGE": "openmp",
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{key}={value}" for key, value in MALLOC.items()),
    "OMP_PROC_BIND": "true",
    "OPENBLAS_NUM_THREADS": "1",
}


class Side:
    def __init__(self, python: str, module: str, case: str, folder: Path) -> None:
        self.title = f"{module} on {case}"
        self.pipe, theirs = Pipe()
        # Unlike `-m`, this needs no change of directory, which would break relative paths.
        start = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r}); "
        start += f"from {__name__} import serve; serve(*sys.argv[1:])"
        with theirs:
            self.process = subprocess.Popen(
                [python, "-Wignore", "-c", start, module, case, folder, str(theirs.fileno())],
                env=os.environ | ENVIRONMENT,
                pass_fds=[theirs.fileno()],
            )
        self.errors = self.receive()

    def receive(self) -> dict[str, float]:
        try:
            return dict(self.pipe.recv())
        except EOFError:
            raise SystemExit(f"{self.title} ended with {self.process.wait()}") from None

    def sample(self) -> dict[str, float]:
        """Returns the seconds of a step with each setting."""
        self.pipe.send(True)
        return self.receive()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.pipe.send(False)
        self.process.wait()


def check(variant: Variant, reference: Path) -> float:
    """Returns the distance from the reference, which is the first result of a case."""
    variant.advance(CHECKED_STEPS)
    result = variant.result()
    if not reference.exists():
        np.save(reference, result)
    pairs = zip(result, np.load(reference, mmap_mode="r"), strict=True)
    error = float(np.max([abs(got - want).max() / abs(want).max() for got, want in pairs]))
    if not error <= variant.tolerance:
        sys.exit(f"the result with {variant.setting} differs from dagplan's by {error:.1e}")
    return error


def median_step(variant: Variant) -> float:
    steps = math.ceil(BATCH_SECONDS / variant.advance(1))
    return statistics.median(variant.advance(steps) / steps for _ in range(BATCHES))


def serve(module: str, case: str, folder: str, descriptor: str) -> None:
    pipe = Connection(int(descriptor))
    variants, errors = [], {}
    for variant in importlib.import_module(f"{__package__}.{module}").variants(case, Path(folder)):
        errors[variant.setting] = check(variant, Path(folder, "reference.npy"))
        variants.append(variant)
    pipe.send(errors)
    while pipe.recv():
        pipe.send({variant.setting: median_step(variant) for variant in variants})
