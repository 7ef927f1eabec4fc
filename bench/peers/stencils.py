"""The sizes, coefficients and first states of the stencil cases, which all their sides share."""

import numpy as np

from . import Array

CUBE, SQUARE = 256, 1024

# These are the weights of an eighth-order second derivative, from the centre outwards.
WEIGHTS = np.array([-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560], np.float32)
RADIUS = len(WEIGHTS) - 1

HEAT_RATE, HEAT_SWEEPS = 0.1, 4

# The rate is the time step over twice the spacing of the grid.
WATER_RATE, HALF_GRAVITY = 0.01, 4.9

TOLERANCES = {"acoustic": 1e-5, "heat": 1e-13, "shallow-water": 1e-13}


def first_state(case: str) -> list[Array]:
    """Returns random fields. Those on the cube that a stencil reads have a halo of zeros."""
    uniform = np.random.default_rng(0).uniform
    if case == "acoustic":
        u = np.pad(uniform(-1, 1, (CUBE,) * 3).astype(np.float32), RADIUS)
        courant_squared = uniform(0.05, 0.1, (CUBE,) * 3).astype(np.float32)
        return [u, 0.9 * u, courant_squared]
    if case == "heat":
        return [np.pad(uniform(0, 1, (CUBE,) * 3), 1)]
    return [mean + uniform(-0.1, 0.1, (SQUARE, SQUARE)) for mean in (1, 0, 0)]
