"""The functions that rearrange, join and repeat arrays."""

import operator
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from dagplan import _array
from dagplan.array.indexing import positions
from dagplan.array.values import as_array, as_result, as_term, evaluate
from dagplan.array.views import View, is_contiguous, reshapes_in_place, view_of
from dagplan.errors import ArgumentError

if TYPE_CHECKING:
    from dagplan.array.core import Array

Axes = int | Sequence[int]


def integers(value: Any) -> tuple[int, ...]:
    """Reads a shape or some axes, which may be a single integer."""
    is_sequence = isinstance(value, Sequence) or np.ndim(value) > 0
    return tuple(map(operator.index, value)) if is_sequence else (operator.index(value),)


def axis_of(axis: int, ndim: int) -> int:
    if not -ndim <= axis < ndim:
        raise np.exceptions.AxisError(axis, ndim)
    return operator.index(axis) % ndim


def axes_of(axes: Axes | None, ndim: int) -> tuple[int, ...]:
    found = tuple(range(ndim)) if axes is None else tuple(axis_of(k, ndim) for k in integers(axes))
    if len(set(found)) < len(found):
        raise ValueError(f"an axis is repeated in {axes}")
    return found


def along(axis: int, index: Any) -> tuple[Any, ...]:
    """Returns the subscript that applies `index` to one axis, which is not negative."""
    return (*(slice(None),) * axis, index)


def _rearranged(view: View) -> "Array":
    """A scalar stays one unless it gains an axis."""
    array = view_of(view)
    return as_result(array) if view.parent._is_scalar else array


def reshape(x: Any, /, shape: Any, order: Any = "C", *, copy: bool | None = None) -> "Array":
    x = as_array(x)
    if order == "F":
        return permute_dims(reshape(permute_dims(x), integers(shape)[::-1], copy=copy))
    if order not in ("C", "A", None):
        raise ValueError(f"order must be 'C', 'F' or 'A', not {order!r}")
    if order == "A" and x._view is not None:
        raise ValueError("a lazy view has no order in memory, so give the order 'C' or 'F'")
    result = _array.reshape(x, integers(shape))
    new, old = result.shape, x.shape
    if copy or not reshapes_in_place(x, new):
        if copy is False:
            raise ValueError("the array cannot be reshaped without a copy")
        return result
    take, put = (lambda a: _array.reshape(a, new)), (lambda _, value: _array.reshape(value, old))
    return _rearranged(View(x, take, put, lambda layout: layout.reshape(new)))


def ravel(x: Any, /, order: str = "C") -> "Array":
    x = as_array(x)
    # NumPy's result is a view only if the elements are contiguous, and not merely evenly spaced.
    flat = reshape(x, -1, "A" if order == "K" else order)
    return flat if flat._view is None or is_contiguous(flat) else _array.copy(flat)


def permute_dims(x: Any, /, axes: Sequence[int] | None = None) -> "Array":
    x = as_array(x)
    order = tuple(range(x.ndim))[::-1] if axes is None else axes_of(axes, x.ndim)
    back = sorted(range(len(order)), key=order.__getitem__)
    take, put = (lambda a: _array.transpose(a, order)), (lambda _, v: _array.transpose(v, back))
    return _rearranged(View(x, take, put, lambda layout: layout.transpose(order)))


def moveaxis(x: Any, source: Axes, destination: Axes, /) -> "Array":
    x = as_array(x)
    moved = dict(zip(axes_of(destination, x.ndim), axes_of(source, x.ndim), strict=True))
    others = (axis for axis in range(x.ndim) if axis not in moved.values())
    return permute_dims(x, [moved[k] if k in moved else next(others) for k in range(x.ndim)])


def swapaxes(x: Any, axis1: int, axis2: int) -> "Array":
    order = list(range(np.ndim(x)))
    order[axis1], order[axis2] = order[axis2], order[axis1]
    return permute_dims(x, order)


def matrix_transpose(x: Any, /) -> "Array":
    if np.ndim(x) < 2:
        raise ValueError("a matrix has at least two axes")
    return swapaxes(x, -1, -2)


def expand_dims(x: Any, /, axis: Axes = 0) -> "Array":
    x = as_array(x)
    ndim = x.ndim + len(integers(axis))
    new, extents = axes_of(axis, ndim), iter(x.shape)
    return reshape(x, [1 if k in new else next(extents) for k in range(ndim)])


def squeeze(x: Any, /, axis: Axes | None = None) -> "Array":
    x = as_array(x)
    dropped = [k for k in axes_of(axis, x.ndim) if axis is not None or x.shape[k] == 1]
    if any(x.shape[k] != 1 for k in dropped):
        raise ValueError(f"an axis {axis} of the shape {x.shape} does not have the extent 1")
    return reshape(x, [n for k, n in enumerate(x.shape) if k not in dropped])


def broadcast_to(x: Any, /, shape: Any) -> "Array":
    x, shape = as_array(x), integers(shape)
    restride = partial(np.broadcast_to, shape=shape)
    return view_of(View(x, lambda a: _array.convert(a, shape, a.dtype), None, restride))


def broadcast_arrays(*arrays: Any) -> tuple["Array", ...]:
    shape = np.broadcast_shapes(*map(np.shape, arrays))
    return tuple(broadcast_to(each, shape) for each in arrays)


def concat(arrays: Sequence[Any], /, axis: int | None = 0) -> "Array":
    if axis is None:
        return _array.concatenate([reshape(each, -1) for each in arrays], 0)
    return _array.concatenate(list(map(as_array, arrays)), axis)


def stack(arrays: Sequence[Any], /, axis: int = 0) -> "Array":
    return _array.stack(list(map(as_array, arrays)), axis)


def _at_least(ndim: int, x: Any) -> "Array":
    array = as_array(x)
    return array if array.ndim >= ndim else expand_dims(array, range(ndim - array.ndim))


def atleast_1d(x: Any, /) -> "Array":
    return _at_least(1, x)


def atleast_2d(x: Any, /) -> "Array":
    return _at_least(2, x)


def hstack(arrays: Sequence[Any], /) -> "Array":
    parts = list(map(atleast_1d, arrays))
    return concat(parts, 1 if parts and parts[0].ndim > 1 else 0)


def vstack(arrays: Sequence[Any], /) -> "Array":
    return concat(list(map(atleast_2d, arrays)))


def split(x: Any, indices_or_sections: Any, /, axis: int = 0) -> list["Array"]:
    x = as_array(x)
    k, cuts = axis_of(axis, x.ndim), integers(indices_or_sections)
    if np.ndim(indices_or_sections) == 0:
        if cuts[0] <= 0 or x.shape[k] % cuts[0]:
            raise ValueError(f"an extent of {x.shape[k]} has no {cuts[0]} equal parts")
        cuts = tuple(x.shape[k] // cuts[0] * part for part in range(1, cuts[0]))
    return [x[along(k, slice(*ends))] for ends in pairwise((0, *cuts, None))]


def diagonal(x: Any, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> "Array":
    last = moveaxis(x, (axis1, axis2), (-2, -1))
    corner = last[..., max(-offset, 0) :, max(offset, 0) :]
    count = min(corner.shape[-2:])
    restride = partial(np.diagonal, axis1=-2, axis2=-1)
    return view_of(
        View(corner, lambda a: a[..., positions(count), positions(count)], None, restride)
    )


def unstack(x: Any, /, *, axis: int = 0) -> tuple["Array", ...]:
    return tuple(moveaxis(x, axis, 0))


def flip(x: Any, /, axis: Axes | None = None) -> "Array":
    array = as_array(x)
    flipped = axes_of(axis, array.ndim)
    return array[tuple(slice(None, None, -1 if k in flipped else 1) for k in range(array.ndim))]


def roll(x: Any, /, shift: Axes, axis: Axes | None = None) -> "Array":
    x = as_array(x)
    if axis is None:
        return _array.reshape(roll(_array.reshape(x, (x.size,)), shift, 0), x.shape)
    result = _array.copy(x)
    for count, each in np.broadcast(np.array(integers(shift), object), integers(axis)):
        k = axis_of(each, x.ndim)
        result = _array.roll(result, count % max(x.shape[k], 1), k)
    return result


def repeat(x: Any, repeats: Any, /, axis: int | None = None) -> "Array":
    array = as_array(x) if axis is not None else reshape(x, -1)
    k = axis_of(axis or 0, array.ndim)
    if isinstance(repeats, int | np.integer) and repeats >= 0:
        return array[along(k, positions(array.shape[k] * int(repeats)) // max(int(repeats), 1))]
    counts = evaluate([as_array(repeats)])[0].astype(np.int64)
    return array[along(k, np.repeat(np.arange(array.shape[k]), counts))]


def tile(x: Any, repetitions: Any, /) -> "Array":
    x, counts = as_array(x), integers(repetitions)
    shape = (1,) * (len(counts) - x.ndim) + x.shape
    pairs = list(zip((1,) * (x.ndim - len(counts)) + counts, shape, strict=True))
    spread = _array.reshape(x, [n for extent in shape for n in (1, extent)])
    tiled = _array.convert(spread, [n for pair in pairs for n in pair], x.dtype)
    return _array.reshape(tiled, [count * extent for count, extent in pairs])


def take(x: Any, indices: Any, /, axis: int | None = None) -> "Array":
    x = as_array(x) if axis is not None else reshape(x, -1)
    indices = as_array(indices)
    # Bools are the positions 0 and 1 here, and not a mask.
    if indices.dtype == bool or indices.size == 0:
        indices = indices.astype(np.int64)
    return as_result(_array.copy(x[along(axis_of(axis or 0, x.ndim), indices)]))


def take_along_axis(x: Any, indices: Any, /, axis: int | None = -1) -> "Array":
    array, indices = as_array(x) if axis is not None else reshape(x, -1), as_array(indices)
    if indices.ndim != array.ndim or indices.dtype.kind not in "iu":
        raise ArgumentError("the indices must be integers, with as many axes as the array")
    last = array.ndim - 1
    index = [positions(n)[(..., *(None,) * (last - k))] for k, n in enumerate(array.shape)]
    index[axis_of(axis or 0, array.ndim)] = indices
    return array[tuple(index)]


def meshgrid(*arrays: Any, indexing: str = "xy") -> tuple["Array", ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError("indexing must be 'xy' or 'ij'")
    count = len(arrays)
    axes = [1, 0, *range(2, count)] if indexing == "xy" and count > 1 else range(count)
    shapes = (
        [np.size(a) if k == axis else 1 for k in range(count)]
        for a, axis in zip(arrays, axes, strict=True)
    )
    return tuple(map(_array.copy, broadcast_arrays(*map(reshape, arrays, shapes))))


def pad(x: Any, /, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> "Array":
    """Supports the modes "constant", "edge", "wrap", "reflect" and "symmetric"."""
    x = as_array(x)
    widths = np.broadcast_to(pad_width, (x.ndim, 2)).tolist()
    if mode not in ("constant", "edge", "wrap", "reflect", "symmetric") or np.ndim(constant_values):
        raise NotImplementedError(f"only one value or the array's own can pad it, not {mode!r}")
    if mode != "constant":
        own: Any = mode
        result = _array.copy(x)
        for k, (before, after) in enumerate(widths):
            table = np.pad(np.arange(x.shape[k]), (before, after), own)
            if mode in ("edge", "wrap"):
                result = result[along(k, table)]
                continue
            # The planner finds no shift in a mirrored table, and would gather the interior too.
            low, high = table[:before], table[len(table) - after :]
            result = concat([result[along(k, low)], result, result[along(k, high)]], k)
        return result
    if np.min(widths, initial=0) < 0:
        raise ValueError("a width cannot be negative")
    spans = [(before, n, after) for (before, after), n in zip(widths, x.shape, strict=True)]
    padded = _array.convert(as_term(constant_values), [sum(span) for span in spans], x.dtype)
    return _array.assign(padded, [slice(before, before + n) for before, n, _ in spans], x)
