"""Light in a conducting box: E_t = curl H and H_t = -curl E."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from graphs import Array, Arrays, Builder
from numpy.typing import NDArray

from .galerkin import Fields, Space
from .stepping import runge_kutta


def cavity_mode(nodes: NDArray[Any], time: float) -> Arrays:
    """Returns an exact solution at the given nodes and time."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.pi * nodes), np.sin(np.pi * nodes)
    phase = np.sqrt(3) * np.pi * time
    amplitudes = np.array([1, 2, -3])
    e = np.cos(phase) * amplitudes
    h = -np.sin(phase) / np.sqrt(3) * np.cross([1, 1, 1], amplitudes)
    return {
        "ex": e[0] * cx * sy * sz,
        "ey": e[1] * sx * cy * sz,
        "ez": e[2] * sx * sy * cz,
        "hx": h[0] * sx * cy * cz,
        "hy": h[1] * cx * sy * cz,
        "hz": h[2] * cx * cy * sz,
    }


def cross(a: Fields, b: Fields) -> Fields:
    return [a[k - 2] * b[k - 1] - a[k - 1] * b[k - 2] for k in range(3)]


def upwind_flux(inner: Fields, outer: Fields, normal: Fields) -> Fields:
    mean = [0.5 * (a + b) for a, b in zip(inner, outer, strict=True)]
    jump = [0.5 * (a - b) for a, b in zip(inner, outer, strict=True)]
    e = [m - j for m, j in zip(mean[:3], cross(normal, jump[3:]), strict=True)]
    h = [m + j for m, j in zip(mean[3:], cross(normal, jump[:3]), strict=True)]
    return [*cross(h, normal), *cross(normal, e)]


def curl_as_flux(v: Fields) -> list[Sequence[Array | None]]:
    return [(None, v[2], -v[1]), (-v[2], None, v[0]), (v[1], -v[0], None)]


def maxwell(cubes: int, order: int = 3) -> Builder:
    builder = Builder()
    space = Space(builder, cubes, order)

    def rates(fields: Fields) -> Fields:
        flux = curl_as_flux([-h for h in fields[3:]]) + curl_as_flux(fields[:3])
        return space.rates(fields, flux, upwind_flux, lambda q, _: [*(-e for e in q[:3]), *q[3:]])

    start = cavity_mode(space.mesh.nodes, 0)
    fields = [builder.input(value, name) for name, value in start.items()]
    runge_kutta(builder, fields, rates, space.stable_step)
    return builder
