"""The stencil cases as Devito's equations, with several sizes of its cache blocks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from devito import Buffer, Eq, Function, Grid, Operator, TimeFunction, configuration

from . import Array, Variant
from .stencils import (
    CUBE,
    HALF_GRAVITY,
    HEAT_RATE,
    HEAT_SWEEPS,
    RADIUS,
    SQUARE,
    TOLERANCES,
    WATER_RATE,
    first_state,
)

BLOCKS = (8, 8), (16, 16), (32, 16), (64, 32), (128, 16), (128, 64)


@dataclass
class Model:
    equations: list[Any]
    fields: list[Any]
    """Each holds two time levels."""
    start: list[list[Array]]
    """Has each field's values at time 0, and at time -1 if a step reads that."""
    as_numpy: Callable[[Array], Array]
    """Gives a time level the halo that the NumPy code has."""
    sweeps: int = 1


def unit_grid(shape: tuple[int, ...], dtype: type) -> Any:
    return Grid(shape, extent=tuple(n - 1 for n in shape), dtype=dtype)


def acoustic(now: Array, previous: Array, courant_squared: Array) -> Model:
    grid = unit_grid((CUBE,) * 3, np.float32)
    # With two time levels and not three, a step overwrites the values that it has just read.
    orders = (2 * RADIUS, RADIUS, RADIUS)
    u = TimeFunction(name="u", grid=grid, space_order=orders, time_order=2, save=Buffer(2))
    c = Function(name="c", grid=grid, space_order=0)
    c.data[:] = courant_squared
    inner = (slice(RADIUS, -RADIUS),) * 3
    equation = Eq(u.forward, 2 * u - u.backward + c * u.laplace)
    return Model([equation], [u], [[now[inner], previous[inner]]], lambda a: np.pad(a, RADIUS))


def heat(now: Array) -> Model:
    u = TimeFunction(name="u", grid=unit_grid((CUBE,) * 3, np.float64), space_order=(2, 1, 1))
    equation = Eq(u.forward, u + HEAT_RATE * u.laplace)
    return Model([equation], [u], [[now[1:-1, 1:-1, 1:-1]]], lambda a: np.pad(a, 1), HEAT_SWEEPS)


def shallow_water(*now: Array) -> Model:
    # Devito has no periodic grids, so each stage copies its edges into a ring of extra points.
    grid = unit_grid((SQUARE + 2,) * 2, np.float64)
    x, y = grid.dimensions
    fields = [TimeFunction(name=f"q{n}", grid=grid) for n in range(3)]
    middle = [TimeFunction(name=f"m{n}", grid=grid, time_order=0) for n in range(3)]

    def across(flux: Any, axis: Any) -> Any:
        return flux.subs(axis, axis + axis.spacing) - flux.subs(axis, axis - axis.spacing)

    def stage(rate: float, state: list[Any], targets: list[Any]) -> Iterator[Any]:
        h, hu, hv = state
        pressure, shear = HALF_GRAVITY * h * h, hu * hv / h
        fluxes = (hu, hv), (hu * hu / h + pressure, shear), (shear, hv * hv / h + pressure)
        for target, q, (f, g) in zip(targets, fields, fluxes, strict=True):
            yield Eq(target, q - rate * (across(f, x) + across(g, y)), subdomain=grid.interior)
        for axis in x, y:
            for target in (target.indexify() for target in targets):
                yield Eq(target.subs(axis, 0), target.subs(axis, SQUARE))
                yield Eq(target.subs(axis, SQUARE + 1), target.subs(axis, 1))

    equations = [*stage(WATER_RATE / 2, fields, middle)]
    equations += stage(WATER_RATE, middle, [q.forward for q in fields])
    return Model(equations, fields, [[np.pad(q, 1, "wrap")] for q in now], lambda a: a[1:-1, 1:-1])


def variants(case: str, folder: Path) -> Iterator[Variant]:
    configuration["log-level"] = "ERROR"
    models: dict[str, Callable[..., Model]]
    models = {"acoustic": acoustic, "heat": heat, "shallow-water": shallow_water}
    model = models[case](*first_state(case))
    operator = Operator(model.equations, subs=model.fields[0].grid.spacing_map)
    time = 0

    def advance(blocks: dict[str, int], steps: int) -> float:
        nonlocal time
        first, time = time, time + steps * model.sweeps
        summary = operator.apply(time_m=first, time_M=time - 1, **blocks)
        # Devito's own timers leave out the Python of `apply`, which a long run pays only once.
        return float(sum(section.time for section in summary.values()))

    def result() -> Array:
        return np.array([model.as_numpy(np.asarray(q.data[time % 2])) for q in model.fields])

    # Devito leaves the loops of a square unblocked.
    choices = [{"x0_blk0_size": x, "y0_blk0_size": y} for x, y in BLOCKS]
    for blocks in [{}] if case == "shallow-water" else choices:
        time = 0
        for field, levels in zip(model.fields, model.start, strict=True):
            for level, values in enumerate(levels):
                field.data[level] = values
        setting = f"blocks of {tuple(blocks.values())}" if blocks else "no blocks"
        yield Variant(setting, partial(advance, blocks), result, TOLERANCES[case])
