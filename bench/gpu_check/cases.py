"""Describes a case of the bundle, and compares its outputs with the CPU's.

Whole outputs would not fit in the bundle, so it holds a digest of each. A digest has a weighted sum
for each run of elements, so that every element counts, as it would not in a sample.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_SUMS = 1024


class CheckError(Exception):
    pass


def uniform(seed: list[int], shape: Any, low: float, high: float) -> NDArray[np.float64]:
    """Draws from the raw bits, which NumPy keeps the same in all its versions."""
    bits = np.random.PCG64(seed).random_raw(int(np.prod(shape)))
    return np.reshape((bits >> np.uint64(11)) * 2.0**-53 * (high - low) + low, shape)


def run_length(array: NDArray[Any]) -> int:
    return max(-(-array.size // MAX_SUMS), 1)


def digest(array: NDArray[Any], scale: float) -> NDArray[Any]:
    """Floats are divided by `scale`, and those that are not finite count as three large numbers."""
    length = run_length(array)
    # Unequal weights notice two elements that have changed places.
    weights: Any = uniform([0], length, 1, 2)
    if array.dtype.kind in "fc":
        parts = [array.real, array.imag] if array.dtype.kind == "c" else [array]
        values: Any = np.stack(parts).astype(np.float64)
        values /= scale
        np.nan_to_num(values, copy=False, nan=1e3, posinf=2e3, neginf=-3e3)
    else:
        values = array.astype(np.uint64)[np.newaxis]
        weights = (weights * 2**52).astype(np.uint64) | np.uint64(1)
    rows = np.pad(values.reshape(len(values), array.size), [(0, 0), (0, -array.size % length)])
    return np.asarray(rows.reshape(len(rows), rows.shape[1] // length, length) @ weights)


@dataclass
class Output:
    rank: int
    name: str
    type: str
    scale: float
    """The largest finite magnitude, to which the tolerance is relative."""
    tolerance: float

    def compare(self, array: NDArray[Any], expected: NDArray[Any]) -> None:
        where = f"rank {self.rank}, output {self.name!r}"
        if type_of(array) != self.type:
            raise CheckError(f"{where} is {type_of(array)}, not {self.type}")
        found, length = digest(array, self.scale), run_length(array)
        is_wrong, amount = found != expected, ""
        if array.dtype.kind in "fc":
            errors = np.abs(found - expected)
            # Rounding errors are independent, so they add up as the root of their number.
            is_wrong = ~(errors <= 2 * self.tolerance * length**0.5)
            amount = f", by up to {errors.max(initial=0):.1e} of the largest value"
        if len(runs := np.flatnonzero(is_wrong.any(axis=0))):
            raise CheckError(
                f"{where} ({self.type}) is wrong in {len(runs)} of {found.shape[1]} runs of"
                f" {length} elements, first in that from element {runs[0] * length}{amount}"
            )


def type_of(array: NDArray[Any]) -> str:
    return f"{array.dtype}{list(array.shape)}"


@dataclass
class Case:
    """A folder with `plan`, `digests.npz` and `inputs`, and for a benchmark also `graph`."""

    name: str
    role: str
    """One of "first", "values" and "benchmark", which decides when and how it is checked."""
    steps: int
    devices: int = 1
    flops: int = 0
    least_bytes: int = 0
    """The bytes of the inputs, outputs and constants, which a step must move."""
    drawn: list[dict[str, Any]] = field(default_factory=list)
    """For each rank, the shape and the two bounds of each input, if those are random."""
    outputs: list[Output] = field(default_factory=list)

    @staticmethod
    def load(folder: Path) -> "Case":
        fields = json.loads((folder / "case.json").read_text())
        return Case(**fields | {"outputs": [Output(**each) for each in fields["outputs"]]})

    def save(self, folder: Path) -> None:
        (folder / "case.json").write_text(json.dumps(asdict(self)))

    def inputs(self, folder: Path, scratch: Path) -> Path:
        """Returns the folder of the inputs, which is `scratch` if they have to be drawn."""
        for rank, ranges in enumerate(self.drawn):
            arrays: dict[str, Any] = {
                name: uniform([rank, k], *bounds) for k, (name, bounds) in enumerate(ranges.items())
            }
            np.savez(scratch / f"rank{rank}.npz", **arrays)
        return scratch if self.drawn else folder / "inputs"

    def compare(self, folder: Path, outputs: Path) -> None:
        """Raises a CheckError unless the folder `outputs` holds the values that the CPU gave."""
        with np.load(folder / "digests.npz") as digests:
            for k, output in enumerate(self.outputs):
                with np.load(outputs / f"rank{output.rank}.npz") as arrays:
                    output.compare(arrays[output.name], digests[f"arr_{k}"])
