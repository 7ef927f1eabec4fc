"""The stencil cases as plain NumPy code, which `dagplan.jit` compiles."""

from collections.abc import Callable, Iterator
from pathlib import Path

import dagplan
import dagplan.array
import numpy as np

from . import THREADS, Array, Variant, timed
from .stencils import (
    HALF_GRAVITY,
    HEAT_RATE,
    HEAT_SWEEPS,
    RADIUS,
    WATER_RATE,
    WEIGHTS,
    first_state,
)


def interior(u: Array, halo: int, shifts: tuple[int, ...] = (0, 0, 0)) -> Array:
    return u[tuple(slice(halo + s, n - halo + s) for s, n in zip(shifts, u.shape, strict=True))]


def neighbours(u: Array, halo: int, distance: int) -> Array:
    """Adds up the six points at a distance along the axes."""
    x, y, z = (
        interior(u, halo, tuple(shifts)) + interior(u, halo, tuple(-shifts))
        for shifts in distance * np.eye(3, dtype=int)
    )
    total: Array = x + y + z
    return total


def acoustic(u: Array, previous: Array, courant_squared: Array) -> list[Array]:
    here = interior(u, RADIUS)
    laplacian = 3 * WEIGHTS[0] * here
    for distance in range(1, RADIUS + 1):
        laplacian = laplacian + WEIGHTS[distance] * neighbours(u, RADIUS, distance)
    return [np.pad(2 * here - interior(previous, RADIUS) + courant_squared * laplacian, RADIUS)]


def heat(u: Array) -> list[Array]:
    for _ in range(HEAT_SWEEPS):
        u = np.pad((1 - 6 * HEAT_RATE) * interior(u, 1) + HEAT_RATE * neighbours(u, 1, 1), 1)
    return [u]


def shallow_water(*start: Array) -> list[Array]:
    def across(flux: Array, axis: int) -> Array:
        difference: Array = np.roll(flux, -1, axis) - np.roll(flux, 1, axis)
        return difference

    state = list(start)
    for rate in WATER_RATE / 2, WATER_RATE:
        h, hu, hv = state
        pressure, shear = HALF_GRAVITY * h * h, hu * hv / h
        fluxes = (hu, hv), (hu * hu / h + pressure, shear), (shear, hv * hv / h + pressure)
        outflows = [across(x, 0) + across(y, 1) for x, y in fluxes]
        state = [q - rate * outflow for q, outflow in zip(start, outflows, strict=True)]
    return state


def variants(case: str, folder: Path) -> Iterator[Variant]:
    functions: dict[str, Callable[..., list[Array]]]
    functions = {"acoustic": acoustic, "heat": heat, "shallow-water": shallow_water}
    compiled = dagplan.jit(functions[case], threads=THREADS)
    state = [dagplan.array.asarray(field) for field in first_state(case)]

    def step() -> None:
        results = compiled(*state)
        state[:] = [results[0], state[0], state[2]] if case == "acoustic" else results

    fields = 3 if case == "shallow-water" else 1
    yield Variant("the defaults", timed(step), lambda: np.array(state[:fields]))
