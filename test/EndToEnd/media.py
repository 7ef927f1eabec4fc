# RUN: python3 %s %t
"""A large constant grid with few distinct lines is stored small, however it is read."""

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import FOLDER, check, whole


def stored_bytes():
    return (FOLDER / "plan" / "rank0.bin").stat().st_size


def medium(shape, materials, dtype="float64"):
    lines = whole((materials, shape[-1]), dtype)
    return lines[np.random.default_rng(0).integers(materials, size=shape[:-1])]


for cpu, (shape, materials, dtype) in zip(
    CPUS * 3,
    [((70, 90, 101), 300, "float64"), ((1100, 1003), 5, "float32"), ((600, 450), 9, "complex128")],
    strict=False,
):
    builder = Builder()
    x = builder.input(whole(shape, dtype))
    k = builder.constant(medium(shape, materials, dtype))
    flux = k[1:] * (x[1:] - x[:-1])
    builder.output(flux[1:] - flux[:-1])
    builder.output((k * x).roll(3, len(shape) - 1))
    check(builder, "--cpu", cpu)
    assert stored_bytes() < k.value.nbytes / 4

# Lines that differ only in the sign of a zero are distinct.
builder = Builder()
values = np.zeros((600, 1000))
values[7, 5], values[9, 3] = -0.0, 1
builder.output(builder.input(np.ones(values.shape)) / builder.constant(values))
with np.errstate(divide="ignore"):
    check(builder)
assert stored_bytes() < values.nbytes / 4
