"""The functions that combine the elements along axes: sums, extremes, scans and products."""

import json
import math
import string
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from dagplan import _array
from dagplan.array.elementwise import UFUNCS, isclose, real
from dagplan.array.shapes import (
    Axes,
    along,
    axes_of,
    axis_of,
    broadcast_to,
    concat,
    diagonal,
    moveaxis,
    reshape,
)
from dagplan.array.values import as_array, as_result
from dagplan.array.views import View, view_of

if TYPE_CHECKING:
    from dagplan.array.core import Array

_MAX_CUMPROD_EXTENT = 256
_Reduction = Callable[..., "Array"]


def _converted(x: Any, dtype: Any) -> "Array":
    array = as_array(x)
    if dtype is None or array.dtype == dtype:
        return array
    return as_result(_array.convert(array, array.shape, dtype))


def _keeping(result: "Array", x: "Array", axes: Sequence[int], keepdims: bool) -> "Array":
    shape = [1 if k in axes else n for k, n in enumerate(x.shape)]
    return as_result(_array.reshape(result, shape) if keepdims else result)


def _reduction(name: str) -> _Reduction:
    def reduce(
        x: Any, /, axis: Axes | None = None, dtype: Any = None, *, keepdims: bool = False
    ) -> "Array":
        array = _converted(x, dtype)
        axes = axes_of(axis, array.ndim)
        return _keeping(_converted(_array.reduce(name, array, axes), dtype), array, axes, keepdims)

    reduce.__name__ = reduce.__qualname__ = name
    return reduce


def _reduction_without_dtype(name: str) -> _Reduction:
    """NumPy's function has `out` for its third parameter, which must not pass for a dtype."""
    general = _reduction(name)

    def reduce(x: Any, /, axis: Axes | None = None, *, keepdims: bool = False) -> "Array":
        return general(x, axis, keepdims=keepdims)

    reduce.__name__ = reduce.__qualname__ = name
    return reduce


sum: _Reduction = _reduction("sum")
prod: _Reduction = _reduction("prod")
min: _Reduction = _reduction_without_dtype("min")
max: _Reduction = _reduction_without_dtype("max")
all: _Reduction = _reduction_without_dtype("all")
any: _Reduction = _reduction_without_dtype("any")


def count_nonzero(x: Any, /, axis: Axes | None = None, *, keepdims: bool = False) -> "Array":
    return sum(_converted(x, bool), axis, keepdims=keepdims)


def _count(x: "Array", axis: Axes | None) -> int:
    return math.prod(x.shape[k] for k in axes_of(axis, x.ndim))


def mean(
    x: Any, /, axis: Axes | None = None, dtype: Any = None, *, keepdims: bool = False
) -> "Array":
    x = as_array(x)
    total = sum(x, axis, dtype or (None if x.dtype.kind in "fc" else float), keepdims=keepdims)
    return _converted(total / _count(x, axis), dtype)


def var(
    x: Any,
    /,
    axis: Axes | None = None,
    *,
    correction: float = 0,
    ddof: float = 0,
    keepdims: bool = False,
) -> "Array":
    x = as_array(x)
    deviation = x - mean(x, axis, keepdims=True)
    squares = sum(real(deviation * UFUNCS["conjugate"](deviation)), axis, keepdims=keepdims)
    freedom = float(_count(x, axis) - (correction or ddof))
    return squares / (freedom if freedom > 0 else 0.0)


def std(
    x: Any,
    /,
    axis: Axes | None = None,
    *,
    correction: float = 0,
    ddof: float = 0,
    keepdims: bool = False,
) -> "Array":
    return UFUNCS["sqrt"](var(x, axis, correction=correction, ddof=ddof, keepdims=keepdims))


def _position(x: Any, axis: int | None, keepdims: bool, is_max: bool) -> "Array":
    x = as_array(x)
    found = _array.arg_extreme(x if axis is not None else reshape(x, x.size), axis or 0, is_max)
    return _keeping(found, x, axes_of(axis, x.ndim), keepdims)


def argmin(x: Any, /, axis: int | None = None, *, keepdims: bool = False) -> "Array":
    return _position(x, axis, keepdims, is_max=False)


def argmax(x: Any, /, axis: int | None = None, *, keepdims: bool = False) -> "Array":
    return _position(x, axis, keepdims, is_max=True)


def cumsum(x: Any, /, axis: int | None = None, dtype: Any = None) -> "Array":
    x = _converted(x, dtype)
    return _converted(
        _array.cumsum(x if axis is not None else reshape(x, x.size), axis or 0), dtype
    )


def cumprod(x: Any, /, axis: int | None = None, dtype: Any = None) -> "Array":
    """Computes each product from its first factor on, as another order could overflow.

    The work grows with the square of the extent, so a long axis is left to NumPy.
    """
    x = as_array(x) if axis is not None else reshape(x, np.size(x))
    k, result_type = axis_of(axis or 0, x.ndim), prod(x, dtype=dtype).dtype
    if x.shape[k] > _MAX_CUMPROD_EXTENT:
        raise NotImplementedError(f"the axis has over {_MAX_CUMPROD_EXTENT} elements")
    factor = ["at", 0, *("r0" if each == k else f"i{each}" for each in range(x.ndim))]
    product = json.dumps(["reduce", "prod", [["r0", 0, ["+", f"i{k}", 1]]], factor])
    factors = [_converted(x, result_type)]
    return _array.operation("map", f'"expr":{product}', x.shape, result_type, factors)


def _cumulative(scan: Callable[..., "Array"], first: int) -> Callable[..., "Array"]:
    def cumulate(
        x: Any, /, *, axis: int | None = None, dtype: Any = None, include_initial: bool = False
    ) -> "Array":
        if axis is None and np.ndim(x) > 1:
            raise ValueError("an array of several axes needs the argument axis")
        result = scan(x, axis, dtype)
        if not include_initial:
            return result
        k = axis_of(axis or 0, result.ndim)
        shape = [1 if each == k else n for each, n in enumerate(result.shape)]
        return concat([_array.convert(first, shape, result.dtype), result], k)

    return cumulate


cumulative_sum, cumulative_prod = _cumulative(cumsum, 0), _cumulative(cumprod, 1)


def diff(x: Any, /, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> "Array":
    x = as_array(x)
    k = axis_of(axis, x.ndim)
    if n < 0:
        raise ValueError("the order of a difference cannot be negative")
    if n > 0 and (prepend is not None or append is not None):
        edge = [1 if each == k else extent for each, extent in enumerate(x.shape)]
        parts = (each for each in (prepend, x, append) if each is not None)
        x = concat([each if np.ndim(each) else broadcast_to(each, edge) for each in parts], k)
    subtract = UFUNCS["not_equal" if x.dtype == bool else "subtract"]
    result: Array = x
    for _ in range(n):
        result = subtract(result[along(k, slice(1, None))], result[along(k, slice(-1))])
    return result


def einsum(subscripts: str, /, *operands: Any, optimize: Any = None) -> "Array":
    """The planner chooses the order of contraction, so `optimize` has no effect."""
    if not isinstance(subscripts, str):
        raise NotImplementedError("the subscripts must be a string")
    arrays = list(map(as_array, operands))
    result = _array.einsum(subscripts, arrays)
    given, arrow, kept = subscripts.partition("->")
    letters = [each for each in given if each.isalpha()]
    sums = set(letters) - set(kept) if arrow else len(set(letters)) < len(letters)
    if len(arrays) > 1 or sums or result.ndim == 0:
        return result
    # NumPy gives a view here. This one is read-only, so that a write to it is not lost.
    restride = partial(np.einsum, subscripts)
    return view_of(View(arrays[0], lambda a: _array.einsum(subscripts, [a]), None, restride))


def _check_extents(a: Sequence[int], b: Sequence[int]) -> None:
    """An einsum would broadcast an extent of 1, which these products must not do."""
    if list(a) != list(b):
        raise ValueError(f"a product cannot sum over axes of the extents {list(a)} and {list(b)}")


def matmul(x1: Any, x2: Any, /) -> "Array":
    a, b = as_array(x1), as_array(x2)
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError("a factor of a matrix product has no axes")
    rows, columns = "i" * (a.ndim > 1), "k" * (b.ndim > 1)
    _check_extents(a.shape[-1:], b.shape[-2:][:1])
    return einsum(f"...{rows}j,...j{columns}->...{rows}{columns}", a, b)


def tensordot(x1: Any, x2: Any, /, axes: Any = 2) -> "Array":
    a, b = as_array(x1), as_array(x2)
    pairs = (range(-axes, 0), range(axes)) if isinstance(axes, int | np.integer) else axes
    left, right = axes_of(pairs[0], a.ndim), axes_of(pairs[1], b.ndim)
    _check_extents([a.shape[k] for k in left], [b.shape[k] for k in right])
    first, second = string.ascii_letters[: a.ndim], list(string.ascii_letters[a.ndim :][: b.ndim])
    for i, j in zip(left, right, strict=True):
        second[j] = first[i]
    kept = "".join(
        letter for letter in (*first, *second) if (letter in first) != (letter in second)
    )
    return einsum(f"{first},{''.join(second)}->{kept}", a, b)


def dot(a: Any, b: Any) -> "Array":
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return as_array(a) * as_array(b)
    return tensordot(a, b, (-1, -2 if np.ndim(b) > 1 else -1))


def _conjugated(x: Any) -> "Array":
    return as_array(x).conj()


def vdot(a: Any, b: Any, /) -> "Array":
    return dot(_conjugated(reshape(a, np.size(a))), reshape(b, np.size(b)))


def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> "Array":
    a, b = moveaxis(x1, axis, -1), moveaxis(x2, axis, -1)
    _check_extents(a.shape[-1:], b.shape[-1:])
    return einsum("...i,...i->...", _conjugated(a), b)


def outer(a: Any, b: Any) -> "Array":
    return reshape(a, (np.size(a), 1)) * reshape(b, np.size(b))


def array_equal(a1: Any, a2: Any) -> "Array":
    if np.shape(a1) != np.shape(a2):
        return as_result(as_array(False))
    return all(UFUNCS["equal"](a1, a2))


def allclose(
    a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False
) -> "Array":
    return all(isclose(a, b, rtol, atol, equal_nan))


def trace(x: Any, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None) -> "Array":
    return sum(diagonal(x, offset, axis1, axis2), -1, dtype)


def norm(x: Any, ord: Any = None, axis: Axes | None = None, keepdims: bool = False) -> "Array":
    """Has the default norm, and the norms 1, 2 and infinity of vectors."""
    x = as_array(x)
    x = x if x.dtype.kind in "fc" else _converted(x, float)
    count = len(axes_of(axis, x.ndim))
    if (ord is None and (axis is None or count in (1, 2))) or (ord == 2 and count == 1):
        return UFUNCS["sqrt"](sum(real(x * x.conj()), axis, keepdims=keepdims))
    if count != 1 or ord not in (1, np.inf) or x.size == 0:
        raise NotImplementedError(f"there is no lazy norm {ord} over {count} axes")
    return (sum if ord == 1 else max)(abs(x), axis, keepdims=keepdims)
