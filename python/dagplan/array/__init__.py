"""The namespace of `dagplan.Array`: the array API standard, and NumPy's names for the rest.

A name that is not defined here is NumPy's. Its function evaluates any lazy arguments.
"""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from dagplan.array import dispatch, reductions
from dagplan.array.core import Array
from dagplan.array.dispatch import eager, in_numpy
from dagplan.array.elementwise import UFUNCS

__array_api_version__ = "2024.12"
ndarray = Array


class _Inspection:
    """The object that the standard's `__array_namespace_info__` returns."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def __getattr__(self, name: str) -> Any:
        return getattr(np.__array_namespace_info__(), name)


def __array_namespace_info__() -> _Inspection:  # noqa: N807
    return _Inspection()


def finfo(kind: Any, /) -> Any:
    limits = np.finfo(kind.dtype if isinstance(kind, Array) else kind)
    numbers = {
        name: float(getattr(limits, name))
        for name in ("eps", "max", "min", "smallest_normal", "tiny")
    }
    return SimpleNamespace(bits=limits.bits, dtype=limits.dtype, **numbers)


def iinfo(kind: Any, /) -> Any:
    return np.iinfo(kind.dtype if isinstance(kind, Array) else kind)


def _sorted(
    function: Callable[..., Any],
    x: Any,
    /,
    *,
    axis: int = -1,
    descending: bool = False,
    stable: bool = True,
) -> Any:
    """Sorts as the standard says. Equal elements keep their order in either direction."""
    if not descending:
        return in_numpy(function, x, axis=axis, kind="stable")
    flip = dispatch.FUNCTIONS["flip"]
    result = flip(in_numpy(function, flip(x, axis), axis=axis, kind="stable"), axis)
    return result if function is np.sort else x.shape[axis] - 1 - result


sort, argsort = partial(_sorted, np.sort), partial(_sorted, np.argsort)


class _Eager:
    """One of NumPy's submodules, with functions that give lazy arrays."""

    def __init__(self, name: str, **lazy: Any) -> None:
        self._name = name
        vars(self).update(lazy)

    def __getattr__(self, name: str) -> Any:
        member = getattr(getattr(np, self._name), name)
        return eager(member) if callable(member) and not isinstance(member, type) else member


fft = _Eager("fft")
linalg = _Eager(
    "linalg",
    matrix_transpose=dispatch.FUNCTIONS["matrix_transpose"],
    **{name: getattr(reductions, name) for name in ("matmul", "outer", "tensordot", "vecdot")},
)


def __getattr__(name: str) -> Any:
    member = np.__dict__.get(name) if name not in UFUNCS else None
    if name in dispatch.FUNCTIONS and not isinstance(member, np.ufunc):
        return dispatch.FUNCTIONS[name]
    if name == "erf":
        return UFUNCS[name]
    if name.startswith("_") or not hasattr(np, name):
        raise AttributeError(f"module 'dagplan.array' has no attribute '{name}'")
    member = getattr(np, name)
    is_function = callable(member) and not isinstance(member, type | np.ufunc)
    return eager(member) if is_function and name not in dispatch.OF_DTYPES else member
