"""The namespace of `dagplan.Array`: the array API standard, and NumPy's names for the rest.

A name that is not defined here is NumPy's. Its function evaluates any lazy arguments.
"""

from collections.abc import Callable
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from dagplan.array import creation, shapes
from dagplan.array.core import Array
from dagplan.array.devices import HOST, ordinal_of
from dagplan.array.dispatch import for_namespace, in_numpy
from dagplan.array.elementwise import UFUNCS
from dagplan.gpu_arch import capabilities

__array_api_version__ = "2025.12"
ndarray = Array


class _Inspection:
    """The object that the standard's `__array_namespace_info__` returns."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def devices(self) -> tuple[str, ...]:
        return HOST, *(f"cuda:{k}" for k in range(len(capabilities())))

    def dtypes(self, *, device: Any = None, kind: Any = None) -> Any:
        ordinal_of(device or HOST)
        return np.__array_namespace_info__().dtypes(kind=kind)

    def default_dtypes(self, *, device: Any = None) -> Any:
        ordinal_of(device or HOST)
        return np.__array_namespace_info__().default_dtypes()

    def __getattr__(self, name: str) -> Any:
        return getattr(np.__array_namespace_info__(), name)


def __array_namespace_info__() -> _Inspection:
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
    axis: int = -1,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Any:
    """Sorts as the standard says. Equal elements keep their order in either direction."""
    if not descending:
        return in_numpy(function, x, axis=axis, kind="stable")
    result = shapes.flip(in_numpy(function, shapes.flip(x, axis), axis=axis, kind="stable"), axis)
    return result if function is np.sort else x.shape[axis] - 1 - result


sort, argsort = partial(_sorted, np.sort), partial(_sorted, np.argsort)


def _member(module: Any, name: str) -> Any:
    """A ufunc is returned as it is, since it hands lazy arrays over by itself."""
    if name.startswith("_") or not hasattr(module, name):
        raise AttributeError(f"neither dagplan.array nor {module.__name__} has the name '{name}'")
    member = getattr(module, name)
    is_function = callable(member) and not isinstance(member, type | np.ufunc)
    return for_namespace(member) if is_function else member


class _Submodule:
    """One of NumPy's submodules, with functions that give lazy arrays."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        return _member(np if name.startswith("_") else getattr(np, self._name), name)


class _Fourier(_Submodule):
    """The standard gives these two functions a `dtype`, which NumPy's lack."""

    def fftfreq(self, n: int, /, d: float = 1.0, *, dtype: Any = None, device: Any = None) -> Array:
        return creation.asarray(np.fft.fftfreq(n, d), dtype, device=device)

    def rfftfreq(
        self, n: int, /, d: float = 1.0, *, dtype: Any = None, device: Any = None
    ) -> Array:
        return creation.asarray(np.fft.rfftfreq(n, d), dtype, device=device)


fft, linalg = _Fourier("fft"), _Submodule("linalg")
erf = UFUNCS["erf"]
_numpy_member = cache(partial(_member, np))


def __getattr__(name: str) -> Any:
    return _numpy_member(name)
