"""NumPy's elementwise functions. Those that are not in the graph format are built from the rest."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from dagplan import _array
from dagplan.array.values import as_array, as_result, as_term
from dagplan.array.views import View, view_of

if TYPE_CHECKING:
    from dagplan.array.core import Array

Ufunc = Callable[..., "Array"]


def _primitive(name: str) -> Ufunc:
    op, arity = _array.opcodes[name]

    def unary(x: Any, /) -> Any:
        result = _array.unary(op, x)
        return _array.unary(op, as_term(x)) if result is None else result

    def binary(x1: Any, x2: Any, /) -> Any:
        result = _array.binary(op, x1, x2)
        return _array.binary(op, as_term(x1), as_term(x2)) if result is None else result

    function: Ufunc = unary if arity == 1 else binary
    function.__name__ = function.__qualname__ = name
    return function


UFUNCS: dict[str, Ufunc] = {name: _primitive(name) for name in _array.opcodes}
"""The functions, by NumPy's names."""


def _derived(function: Ufunc) -> Ufunc:
    UFUNCS[function.__name__] = function
    return function


maximum, minimum, isnan = UFUNCS["maximum"], UFUNCS["minimum"], UFUNCS["isnan"]
_real, _imag, _exp, _log1p = UFUNCS["real"], UFUNCS["imag"], UFUNCS["exp"], UFUNCS["log1p"]


def where(condition: Any, x1: Any, x2: Any, /) -> "Array":
    return _array.where(as_term(condition), as_term(x1), as_term(x2))


def _in_dtype(dtype: Any, *terms: Any) -> list["Array"]:
    return [_array.convert(each, np.shape(each), dtype) for each in map(as_term, terms)]


def _common(*terms: Any, at_least: Any = False) -> list["Array"]:
    """Converts the terms to the dtype in which they meet."""
    kinds = (getattr(each, "dtype", each) for each in map(as_term, terms))
    return _in_dtype(np.result_type(*kinds, at_least), *terms)


def _floats(*terms: Any) -> list["Array"]:
    arrays = _common(*terms)
    return _in_dtype(UFUNCS["sqrt"](arrays[0]).dtype, *arrays)


def _truth(x: Any) -> "Array":
    return _in_dtype(bool, x)[0]


@_derived
def greater(x1: Any, x2: Any, /) -> "Array":
    return UFUNCS["less"](x2, x1)


@_derived
def greater_equal(x1: Any, x2: Any, /) -> "Array":
    return UFUNCS["less_equal"](x2, x1)


@_derived
def logical_and(x1: Any, x2: Any, /) -> "Array":
    return _truth(x1) & _truth(x2)


@_derived
def logical_or(x1: Any, x2: Any, /) -> "Array":
    return _truth(x1) | _truth(x2)


@_derived
def logical_xor(x1: Any, x2: Any, /) -> "Array":
    return _truth(x1) ^ _truth(x2)


@_derived
def logical_not(x: Any, /) -> "Array":
    return ~_truth(x)


@_derived
def positive(x: Any, /) -> "Array":
    x = as_array(x)
    if x.dtype == bool:
        raise TypeError("'positive' is not defined for bool")
    return as_result(_array.copy(x))


@_derived
def square(x: Any, /) -> "Array":
    return as_array(x) ** 2


@_derived
def reciprocal(x: Any, /) -> "Array":
    (x,) = _common(x, at_least=np.int8)
    return 1 / x if x.dtype.kind in "fc" else as_result(where(abs(x) == 1, x, 0))  # type: ignore[no-any-return]


@_derived
def fabs(x: Any, /) -> "Array":
    return (
        UFUNCS["copysign"](x, 1.0)
        if np.result_type(getattr(x, "dtype", x)).kind == "f"
        else abs(*_floats(x))
    )


@_derived
def float_power(x1: Any, x2: Any, /) -> "Array":
    return UFUNCS["power"](*_common(x1, x2, at_least=np.float64))


@_derived
def fmax(x1: Any, x2: Any, /) -> "Array":
    a, b = _common(x1, x2)
    return as_result(where(isnan(a), b, where(isnan(b), a, maximum(a, b))))


@_derived
def fmin(x1: Any, x2: Any, /) -> "Array":
    a, b = _common(x1, x2)
    return as_result(where(isnan(a), b, where(isnan(b), a, minimum(a, b))))


@_derived
def heaviside(x1: Any, x2: Any, /) -> "Array":
    a, b = _floats(x1, x2)
    return as_result(where(a == 0, b, maximum(UFUNCS["sign"](a), 0)))


@_derived
def deg2rad(x: Any, /) -> "Array":
    return _floats(x)[0] * (np.pi / 180)


@_derived
def rad2deg(x: Any, /) -> "Array":
    return _floats(x)[0] * (180 / np.pi)


@_derived
def logaddexp(x1: Any, x2: Any, /) -> "Array":
    a, b = _floats(x1, x2)
    # Equal infinities have no difference.
    return maximum(a, b) + _log1p(_exp(where(a == b, 0, -abs(a - b))))


@_derived
def logaddexp2(x1: Any, x2: Any, /) -> "Array":
    a, b = _floats(x1, x2)
    return maximum(a, b) + _log1p(UFUNCS["exp2"](where(a == b, 0, -abs(a - b)))) / float(np.log(2))


UFUNCS |= {"radians": deg2rad, "degrees": rad2deg}


def real(x: Any, /) -> "Array":
    x = as_array(x)
    if x.dtype.kind != "c":
        return x
    put = lambda parent, value: UFUNCS["complex"](value, _imag(parent))  # noqa: E731
    return _part(View(x, _real, put, _every_other))


def imag(x: Any, /) -> "Array":
    x = as_array(x)
    put = lambda parent, value: UFUNCS["complex"](_real(parent), value)  # noqa: E731
    return _part(View(x, _imag, put if x.dtype.kind == "c" else None, _every_other))


def _part(view: View) -> "Array":
    part = view_of(view)
    part._is_scalar = view.parent._is_scalar
    return part


def _every_other(layout: Any) -> Any:
    return np.lib.stride_tricks.as_strided(layout, strides=[2 * n for n in layout.strides])


def angle(z: Any, /, deg: bool = False) -> "Array":
    z = as_array(z)
    radians = UFUNCS["arctan2"](_imag(z), _real(z))
    return rad2deg(radians) if deg else radians


def clip(x: Any, /, min: Any = None, max: Any = None) -> "Array":
    result = as_result(_array.copy(as_array(x)))
    if result.dtype.kind in "iu":
        # A bound that the dtype cannot hold has no effect.
        limits = np.iinfo(result.dtype)
        min = None if type(min) is int and min <= limits.min else min
        max = None if type(max) is int and max >= limits.max else max
    result = result if min is None else maximum(result, min)
    return result if max is None else minimum(result, max)


def round(x: Any, /, decimals: int = 0) -> "Array":
    x = as_array(x)
    if x.dtype.kind in "iu" and decimals >= 0:
        return as_result(_array.copy(x))
    if decimals == 0:
        return UFUNCS["rint"](x)
    if x.dtype.kind == "c":
        return UFUNCS["complex"](round(_real(x), decimals), round(_imag(x), decimals))
    scale = 10.0 ** abs(decimals)
    result = (
        UFUNCS["rint"](x * scale) / scale if decimals > 0 else UFUNCS["rint"](x / scale) * scale
    )
    return as_result(_in_dtype(x.dtype, result)[0])


def sinc(x: Any, /) -> "Array":
    y = np.pi * as_array(x)
    return as_result(where(y == 0, 1, UFUNCS["sin"](y) / y))


def nan_to_num(x: Any, /, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> "Array":
    x = as_array(x)
    replace = lambda part: nan_to_num(part, nan=nan, posinf=posinf, neginf=neginf)  # noqa: E731
    if x.dtype.kind == "c":
        return UFUNCS["complex"](replace(_real(x)), replace(_imag(x)))
    if x.dtype.kind != "f":
        return as_result(_array.copy(x))
    limits = np.finfo(x.dtype)
    high, low = limits.max if posinf is None else posinf, limits.min if neginf is None else neginf
    nan, high, low = _in_dtype(x.dtype, nan, high, low)
    return as_result(where(isnan(x), nan, where(x == np.inf, high, where(x == -np.inf, low, x))))


def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> "Array":
    x, y = as_term(a), _common(b, at_least=1.0)[0] if np.ndim(b) or hasattr(b, "dtype") else b
    is_near = UFUNCS["less_equal"](abs(UFUNCS["subtract"](x, y)), atol + rtol * abs(y))
    result = (is_near & UFUNCS["isfinite"](y)) | UFUNCS["equal"](x, y)
    return result | (isnan(x) & isnan(y)) if equal_nan else result
