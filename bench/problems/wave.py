"""Sound in a box with hard walls: p_t + div v = 0 and v_t + grad p = 0."""

from typing import Any

import numpy as np
from graphs import Arrays, Builder
from numpy.typing import NDArray

from .galerkin import Fields, Space, dot
from .stepping import runge_kutta


def standing_wave(nodes: NDArray[Any], time: float) -> Arrays:
    """Returns an exact solution at the given nodes and time."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.pi * nodes), np.sin(np.pi * nodes)
    phase = np.sqrt(3) * np.pi * time
    speed = np.sin(phase) / np.sqrt(3)
    return {
        "p": np.cos(phase) * cx * cy * cz,
        "vx": speed * sx * cy * cz,
        "vy": speed * cx * sy * cz,
        "vz": speed * cx * cy * sz,
    }


def upwind_flux(inner: Fields, outer: Fields, normal: Fields) -> Fields:
    leaving = inner[0] + dot(inner[1:], normal)
    entering = outer[0] - dot(outer[1:], normal)
    pressure = 0.5 * (leaving + entering)
    return [0.5 * (leaving - entering), *(pressure * n for n in normal)]


def wave(cubes: int, order: int = 3) -> Builder:
    builder = Builder()
    space = Space(builder, cubes, order)

    def rates(fields: Fields) -> Fields:
        p = fields[0]
        flux = [fields[1:], (p, None, None), (None, p, None), (None, None, p)]
        return space.rates(fields, flux, upwind_flux, lambda q, _: [q[0], *(-v for v in q[1:])])

    start = standing_wave(space.mesh.nodes, 0)
    fields = [builder.input(value, name) for name, value in start.items()]
    runge_kutta(builder, fields, rates, space.stable_step)
    return builder
