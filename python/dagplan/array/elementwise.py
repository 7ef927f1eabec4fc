"""NumPy's elementwise functions. Those that are not in the graph format are built from the rest."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from dagplan import _array
from dagplan._array import Handle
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


def weak_or_dtype(term: Any) -> Any:
    """Returns what stands for a term in `numpy.result_type`. A traced Python scalar is weak."""
    if isinstance(term, Handle) and _array.is_weak(term):
        return term.dtype.type(0).item()
    return getattr(term, "dtype", term)


def _common(*terms: Any, at_least: Any = False) -> list["Array"]:
    """Converts the terms to the dtype in which they meet."""
    kinds = map(weak_or_dtype, map(as_term, terms))
    return _in_dtype(np.result_type(*kinds, at_least), *terms)


def _floats(*terms: Any) -> list["Array"]:
    """Converts one or two terms to the dtype in which a function of real floats takes them."""
    return _in_dtype(UFUNCS["hypot"](terms[0], terms[-1]).dtype, *terms)


def _number(x: Any) -> "Array":
    """NumPy computes with bools as int8 where a function has no meaning for them."""
    array = as_array(x)
    return _in_dtype(np.int8, array)[0] if array.dtype == bool else array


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
    return _number(x) ** 2


@_derived
def reciprocal(x: Any, /) -> "Array":
    a = _number(x)
    return 1 / a if a.dtype.kind in "fc" else as_result(where(abs(a) == 1, a, 0))


@_derived
def fabs(x: Any, /) -> "Array":
    return abs(_floats(x)[0])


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
    z = as_array(x)
    return _part(View(z, _real, _with_real, _every_other)) if z.dtype.kind == "c" else z


def imag(x: Any, /) -> "Array":
    z = as_array(x)
    return _part(View(z, _imag, _with_imag if z.dtype.kind == "c" else None, _every_other))


def _with_real(z: "Array", part: "Array") -> "Array":
    return UFUNCS["complex"](part, _imag(z))


def _with_imag(z: "Array", part: "Array") -> "Array":
    return UFUNCS["complex"](_real(z), part)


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


def clip(
    x: Any, /, min: Any = None, max: Any = None, *, a_min: Any = None, a_max: Any = None
) -> "Array":
    min, max = a_min if min is None else min, a_max if max is None else max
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
    replace = partial(nan_to_num, nan=nan, posinf=posinf, neginf=neginf)
    if x.dtype.kind == "c":
        return UFUNCS["complex"](replace(_real(x)), replace(_imag(x)))
    if x.dtype.kind != "f":
        return as_result(_array.copy(x))
    limits = np.finfo(x.dtype)
    high, low = limits.max if posinf is None else posinf, limits.min if neginf is None else neginf
    nan, high, low = _in_dtype(x.dtype, nan, high, low)
    return as_result(where(isnan(x), nan, where(x == np.inf, high, where(x == -np.inf, low, x))))


def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> "Array":
    x, y = as_term(a), as_term(b)
    y = _common(y, at_least=1.0)[0] if isinstance(weak_or_dtype(y), np.dtype) else y
    is_near = UFUNCS["less_equal"](abs(UFUNCS["subtract"](x, y)), atol + rtol * abs(y))
    result = (is_near & UFUNCS["isfinite"](y)) | UFUNCS["equal"](x, y)
    return result | (isnan(x) & isnan(y)) if equal_nan else result
