"""Solver steps of any size, for the benchmarks, the examples and the tests."""

from collections.abc import Callable

from graphs import Builder

from .euler import euler
from .maxwell import maxwell
from .particles import n_body
from .stencil import shallow_water
from .wave import wave

# Each takes a length: the cubes along a mesh's edge, a grid's side, or the number of bodies.
# The discontinuous Galerkin solvers also take an order.
PROBLEMS: dict[str, Callable[..., Builder]] = {
    "wave": wave,
    "maxwell": maxwell,
    "euler": euler,
    "shallow-water": shallow_water,
    "n-body": n_body,
}


def make(name: str) -> Builder:
    """Builds the problem that a name such as `wave:8:3` or `n-body:2048` stands for."""
    kind, *numbers = name.split(":")
    if kind not in PROBLEMS or not numbers or not all(map(str.isdigit, numbers)):
        raise ValueError(f"{name} is not KIND:LENGTH[:ORDER], with a kind of {', '.join(PROBLEMS)}")
    return PROBLEMS[kind](*map(int, numbers))
