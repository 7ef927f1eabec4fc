# RUN: python3 %s %t
"""The rounding noise of a folded operator costs no work, and hides no true entry and no NaN."""

from functools import reduce

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import arguments, check, execute, plan

ROWS = 150
random = np.random.default_rng(0)


def operators(n):
    """Returns the inverse mass matrix and the stiffness matrices of a cube with n nodes a side."""
    mass = np.eye(n) + random.uniform(0, 0.2, (n, n))
    derivative = random.uniform(1, 2, (n, n))
    stiffness = [
        reduce(np.kron, [mass @ derivative if k == axis else mass for k in range(3)])
        for axis in range(3)
    ]
    return reduce(np.kron, [np.linalg.inv(mass)] * 3), np.stack(stiffness)


def divergence(inverse_mass, stiffness, flux):
    builder = Builder()
    weak = builder.einsum("rij,rej->ei", builder.constant(stiffness), builder.input(flux))
    builder.output(builder.einsum("ij,ej->ei", builder.constant(inverse_mass), weak), "y")
    return builder


for k, n in enumerate([3] if arguments.gpus else [3, 4, 5, 6]):
    inverse_mass, stiffness = operators(n)
    flux = random.uniform(-1, 1, (3, ROWS, n**3))
    cpu = [] if arguments.gpus else ["--cpu", CPUS[k % len(CPUS)]]
    report = check(divergence(inverse_mass, stiffness, flux), *cpu, tolerance=1e-13)
    # Each result has 3 n terms of the 3 n^3, and the rest of the work looks for NaN.
    assert report["flops"] <= ROWS * n**3 * (5 * 3 * n + 20), (n, report["flops"])

inverse_mass, stiffness = operators(3)
flux = random.uniform(-1, 1, (3, ROWS, 27))
flux[1, 5, 7], flux[2, 40, 0] = np.nan, np.inf
plan(divergence(inverse_mass, stiffness, flux))
is_finite = np.isfinite(execute()["y"])
assert not is_finite[[5, 40]].any() and is_finite.sum() == (ROWS - 2) * 27

# An entry that is tiny beside its neighbours, but not from cancellation, is kept.
tiny = np.stack([np.eye(27)] * 3)
tiny[0, 3, 20] = 1e-200
flux = np.zeros((3, ROWS, 27))
flux[0, :, 20] = 1e200
plan(divergence(2 * np.eye(27), tiny, flux))
np.testing.assert_allclose(execute()["y"][:, 3], 2, rtol=1e-15)

# Operators that were rounded to single precision are as sparse.
flux = random.uniform(-1, 1, (3, ROWS, 27))
singles = (x.astype("float32") for x in (inverse_mass, stiffness, flux))
assert check(divergence(*singles), tolerance=1e-5)["flops"] <= ROWS * 27 * (5 * 3 * 3 + 20)

# Small entries that come from cancellation add up, so single precision must keep them.
rotation = np.linalg.qr(random.normal(size=(64, 64)))[0]
nearly_inverse = rotation.T @ (np.eye(64) + 3e-6)
singles = (x.astype("float32") for x in (rotation, nearly_inverse[None], np.ones((1, ROWS, 64))))
check(divergence(*singles), tolerance=1e-5)
