"""The stencil cases as explicitly fused and blocked loops, which Numba compiles.

The loops on the cube index flat arrays. Their strides are then constants, so one register addresses
a whole stencil. Their indices are unsigned, so Numba adds no test for negative ones.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

from . import THREADS, Array, Variant, timed
from .stencils import (
    CUBE,
    HALF_GRAVITY,
    HEAT_RATE,
    HEAT_SWEEPS,
    RADIUS,
    SQUARE,
    TOLERANCES,
    WATER_RATE,
    WEIGHTS,
    first_state,
)

Function = TypeVar("Function", bound=Callable[..., object])


def serial(function: Function) -> Function:
    return cast(Function, numba.njit(function, fastmath=True, error_model="numpy"))


def parallel(function: Function) -> Function:
    return cast(Function, numba.njit(function, parallel=True))


SIDE = CUBE + 2 * RADIUS
CENTRE = 3 * WEIGHTS[0]


@serial
def neighbours(flat: Array, point: int, offset: int) -> Any:
    return flat[np.uint64(point - offset)] + flat[np.uint64(point + offset)]


@serial
def acoustic_strip(u: Array, previous: Array, courant_squared: Array, first: int, end: int) -> None:
    """Overwrites some rows of each plane of the previous state with the next state."""
    u, previous = u.ravel(), previous.ravel()
    for i in range(CUBE):
        for j in range(first, end):
            for k in range(CUBE):
                point = ((i + RADIUS) * SIDE + j + RADIUS) * SIDE + k + RADIUS
                at = np.uint64(point)
                laplacian = CENTRE * u[at]
                for d in range(1, RADIUS + 1):
                    in_plane = neighbours(u, point, d) + neighbours(u, point, d * SIDE)
                    laplacian += WEIGHTS[d] * (in_plane + neighbours(u, point, d * SIDE * SIDE))
                previous[at] = u[at] + u[at] - previous[at] + courant_squared[i, j, k] * laplacian


@parallel
def acoustic(u: Array, previous: Array, courant_squared: Array, rows: int) -> None:
    for strip in numba.prange(CUBE // rows):
        acoustic_strip(u, previous, courant_squared, strip * rows, (strip + 1) * rows)


@serial
def heat_plane(below: Array, here: Array, above: Array, out: Array, first: int, end: int) -> None:
    below, here, above, out = below.ravel(), here.ravel(), above.ravel(), out.ravel()
    for j in range(max(first, 1), end):
        for k in range(CUBE):
            point = j * (CUBE + 2) + 1 + k
            at = np.uint64(point)
            total = below[at] + above[at]
            for offset in -(CUBE + 2), CUBE + 2, -1, 1:
                total += here[np.uint64(point + offset)]
            out[at] = (1 - 6 * HEAT_RATE) * here[at] + HEAT_RATE * total


@serial
def heat_strip(u: Array, out: Array, first: int, end: int) -> None:
    """Does all sweeps for some rows of each plane, with each sweep one plane behind the last.

    The latest three planes of a sweep stay in the cache. An early sweep also computes the rows
    beyond the strip that the later ones need.
    """
    low, high = max(first - HEAT_SWEEPS, 0), min(end + HEAT_SWEEPS, CUBE + 2)
    recent = np.zeros((HEAT_SWEEPS - 1, 3, high - low, CUBE + 2))

    def plane(sweeps: int, i: int) -> Array:
        if sweeps == 0 or i == 0 or i == CUBE + 1:
            return u[i, low:high]
        return out[i, low:high] if sweeps == HEAT_SWEEPS else recent[sweeps - 1, i % 3, :]

    for front in range(1, CUBE + HEAT_SWEEPS):
        for done in range(max(front - CUBE, 0), min(front, HEAT_SWEEPS)):
            i, rim = front - done, HEAT_SWEEPS - 1 - done
            below, here, above = plane(done, i - 1), plane(done, i), plane(done, i + 1)
            stop = min(end + rim, CUBE + 1)
            heat_plane(below, here, above, plane(done + 1, i), first - rim - low, stop - low)


@parallel
def heat(u: Array, out: Array, rows: int) -> None:
    for strip in numba.prange(CUBE // rows):
        heat_strip(u, out, 1 + strip * rows, 1 + (strip + 1) * rows)


# A row has five distinct fluxes, each with a periodic halo that fills a cache line at either end.
HALO = 8
FLUX_ROWS = (3, 5, SQUARE + 2 * HALO)
X_FLUX, Y_FLUX = (0, 1, 2), (3, 2, 4)


@serial
def store_fluxes(row: Array, fluxes: Array, i: int) -> None:
    out = fluxes[i % 3]
    for j in range(SQUARE):
        h, hu, hv = row[0, j], row[1, j], row[2, j]
        inverse, pressure = 1 / h, HALF_GRAVITY * h * h
        out[0, HALO + j] = hu
        out[1, HALO + j] = hu * inverse * hu + pressure
        out[2, HALO + j] = hu * inverse * hv
        out[3, HALO + j] = hv
        out[4, HALO + j] = hv * inverse * hv + pressure
    for n in Y_FLUX:
        out[n, HALO - 1], out[n, HALO + SQUARE] = out[n, HALO + SQUARE - 1], out[n, HALO]


@serial
def apply_fluxes(row: Array, rate: float, fluxes: Array, i: int, out: Array) -> None:
    below, here, above = fluxes[(i - 1) % 3], fluxes[i % 3], fluxes[(i + 1) % 3]
    for field in range(3):
        x, y = X_FLUX[field], Y_FLUX[field]
        for j in range(HALO, HALO + SQUARE):
            outflow = above[x, j] - below[x, j] + here[y, j + 1] - here[y, j - 1]
            out[field, j - HALO] = row[field, j - HALO] - rate * outflow


@serial
def shallow_water_strip(q: Array, out: Array, first: int, end: int) -> None:
    """Does both stages for some rows, and keeps only three rows of each stage's fluxes."""
    early, late, middle = np.empty(FLUX_ROWS), np.empty(FLUX_ROWS), np.empty((3, SQUARE))
    for i in range(first - 4, end):
        store_fluxes(q[(i + 2) % SQUARE], early, i + 2)
        if i >= first - 2:
            apply_fluxes(q[(i + 1) % SQUARE], WATER_RATE / 2, early, i + 1, middle)
            store_fluxes(middle, late, i + 1)
        if i >= first:
            apply_fluxes(q[i], WATER_RATE, late, i, out[i])


@parallel
def shallow_water(q: Array, out: Array, rows: int) -> None:
    for strip in numba.prange(-(-SQUARE // rows)):
        shallow_water_strip(q, out, strip * rows, min((strip + 1) * rows, SQUARE))


def variants(case: str, folder: Path) -> Iterator[Variant]:
    kernels: dict[str, Callable[..., None]]
    kernels = {"acoustic": acoustic, "heat": heat, "shallow-water": shallow_water}
    start, choices = first_state(case), [16, 32, 64, 128]
    if case == "shallow-water":
        start, choices = [np.stack(start, axis=1)], [-(-SQUARE // THREADS)]
    if case != "acoustic":
        start.append(np.zeros_like(start[0]))
    state = [field.copy() for field in start]

    def step(rows: int) -> None:
        kernels[case](*state, rows)
        state[0], state[1] = state[1], state[0]

    def result() -> Array:
        return state[0].swapaxes(0, 1) if case == "shallow-water" else state[0][None]

    for rows in choices:
        for field, value in zip(state, start, strict=True):
            field[...] = value
        advance = timed(partial(step, rows))
        yield Variant(f"strips of {rows} rows", advance, result, TOLERANCES[case])
