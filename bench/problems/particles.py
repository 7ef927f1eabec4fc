"""Gravity between all pairs of bodies, by the symplectic Euler method."""

import numpy as np
from graphs import Builder


def n_body(bodies: int) -> Builder:
    builder = Builder()
    random = np.random.default_rng(0)
    position = builder.input(random.normal(size=(bodies, 3)), "position")
    velocity = builder.input(0.1 * random.normal(size=(bodies, 3)), "velocity")
    mass = builder.input(random.uniform(0.5, 1.5, bodies) / bodies, "mass")
    dt, softening = 1e-3, 0.05

    offsets = position.reshape(1, bodies, 3) - position.reshape(bodies, 1, 3)
    squares = builder.einsum("ijx,ijx->ij", offsets, offsets) + softening**2
    pulls = mass / (squares * builder.elementwise("sqrt", squares))
    kicked = velocity + dt * builder.einsum("ij,ijx->ix", pulls, offsets)
    builder.state(velocity, kicked)
    builder.state(position, position + dt * kicked)
    return builder
