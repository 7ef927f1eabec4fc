"""NumPy's indexing, for reading and for writing."""

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from dagplan import _array
from dagplan._array import Handle
from dagplan.array.values import NUMBERS, as_array, as_result, as_term, evaluate, holds_lazy_array
from dagplan.array.views import View, store, view_of
from dagplan.errors import ArgumentError

if TYPE_CHECKING:
    from dagplan.array.core import Array

_ALL = slice(None)


def _entry(entry: Any) -> Any:
    """Returns None, an ellipsis, a slice, an int or an array, none of which a write can change."""
    if entry is None or entry is Ellipsis or type(entry) is int:
        return entry
    if type(entry) is slice:
        return slice(
            *(n if n is None else operator.index(n) for n in (entry.start, entry.stop, entry.step))
        )
    if isinstance(entry, int | np.integer) and not isinstance(entry, bool):
        return int(entry)
    if isinstance(entry, list | tuple) and not entry:
        entry = np.zeros(0, int)
    try:
        array = _array.copy(as_array(entry))
    except ArgumentError:
        array = None
    if array is None or array.dtype.kind not in "biu":
        raise IndexError("an index must be an integer, a slice, None, ..., or integers or bools")
    array._is_scalar = isinstance(entry, Handle) and entry._is_scalar
    return array


def _is_mask(entry: Any) -> bool:
    return isinstance(entry, Handle) and entry.dtype.kind == "b"


def _axes_taken(entry: Any) -> int:
    return entry.ndim if _is_mask(entry) else int(entry is not None and entry is not Ellipsis)


class _Index:
    """An index with one entry for each axis of `shape`, which has the new axes inserted."""

    def __init__(self, array: "Array", key: Any) -> None:
        self.given = list(map(_entry, key if type(key) is tuple else (key,)))
        arrays = [entry for entry in self.given if isinstance(entry, Handle)]
        self.has_arrays = bool(arrays)
        # An array without axes selects as an integer does, but NumPy then gives a copy.
        are_integers = all(entry.ndim == 0 and not _is_mask(entry) for entry in arrays)
        self.is_view = are_integers and all(entry._is_scalar for entry in arrays)
        ellipses = sum(entry is Ellipsis for entry in self.given)
        self._rest = array.ndim - sum(map(_axes_taken, self.given))
        are_positions = all(isinstance(entry, int | Handle) for entry in self.given)
        self.is_element = are_integers and are_positions and self._rest == 0
        if self._rest < 0 or ellipses > 1:
            raise IndexError(f"too many indices for an array of shape {array.shape}")
        self.given += [] if ellipses else [Ellipsis]
        self._extents = array.shape
        self.shape: list[int] = []
        self.entries: list[Any] = []
        self._spacer: int | None = None

    def resolve(self) -> None:
        """Fills in `shape` and `entries`. It evaluates masks, since they decide the shape."""
        extents = iter(self._extents)
        for k, entry in enumerate(self.given):
            is_inner = 0 < k < len(self.given) - 1
            if entry is Ellipsis and self._rest == 0 and self.has_arrays and is_inner:
                # Even an empty ellipsis separates index arrays, so it gets an axis for a while.
                self._spacer = sum(type(each) is slice for each in self.entries)
                self._add([1], [_ALL])
            elif entry is Ellipsis:
                self._add([next(extents) for _ in range(self._rest)], [_ALL] * self._rest)
            elif entry is None:
                self._add([1], [_ALL])
            elif _is_mask(entry):
                own = [next(extents) for _ in entry.shape]
                if any(n not in (0, m) for n, m in zip(entry.shape, own, strict=True)):
                    raise IndexError(f"a mask of shape {entry.shape} cannot index axes of {own}")
                mask = evaluate([entry])[0] if entry.size else np.zeros(entry.shape, bool)
                positions = np.nonzero(np.atleast_1d(mask))
                self._add(own or [1], list(map(as_array, positions)))
            else:
                self._add([next(extents)], [entry])

    def _add(self, extents: list[int], entries: list[Any]) -> None:
        self.shape += extents
        self.entries += entries

    def take(self, array: "Array") -> "Array":
        try:
            result = _array.index(_array.reshape(array, self.shape), self.entries)
        except ArgumentError as error:
            raise (ValueError if "step" in str(error) else IndexError)(str(error)) from None
        if self._spacer is None:
            return result
        slices = sum(type(each) is slice for each in self.entries)
        advanced = [k for k, each in enumerate(self.entries) if type(each) is not slice]
        is_adjacent = advanced[-1] - advanced[0] == len(advanced) - 1
        comes_first = is_adjacent and self._spacer < advanced[0]
        axis = self._spacer + (0 if comes_first else result.ndim - slices)
        return _array.reshape(result, result.shape[:axis] + result.shape[axis + 1 :])

    def put(self, array: "Array", value: Any, adds: bool = False) -> "Array":
        """Returns `array` with `value` in place of the selected elements, or added to them."""
        if not self.has_arrays and not adds:
            value = _fitted(value, self.take(array))
            return _array.reshape(
                _array.assign(_array.reshape(array, self.shape), self.entries, value), array.shape
            )
        value = _fitted(value, self.take(array), broadcasts=True)
        first, *others = self.entries or [None]
        if isinstance(first, Handle) and all(type(e) is slice and e == _ALL for e in others):
            rows = _array.reshape(value, (first.size, *self.shape[1:]))
            target = _array.reshape(array, self.shape)
        else:
            first = self.take(_array.reshape(positions(array.size), array.shape))
            rows, target = (
                _array.reshape(value, (value.size,)),
                _array.reshape(array, (array.size,)),
            )
        return _array.reshape(
            _array.scatter(target, _array.reshape(first, (first.size,)), rows, adds), array.shape
        )

    def restride(self, layout: Any) -> Any:
        return layout[tuple(0 if isinstance(each, Handle) else each for each in self.given)]


def positions(count: int) -> "Array":
    """Returns the integers from 0 up to `count`."""
    return _array.operation("map", '"expr":"i0"', (count,), np.int64, [])


def _fitted(value: Any, like: "Array", *, broadcasts: bool = False) -> "Array":
    """Converts the right side of an assignment to `like`, whose dtype it takes."""
    if isinstance(value, list | tuple) and not holds_lazy_array(value):
        value = np.array(value, like.dtype)
    value = as_term(value)
    if isinstance(value, NUMBERS):
        # NumPy refuses a number that the dtype cannot hold, such as a NaN for integers.
        scalar = np.empty((), like.dtype)
        scalar[()] = value
        return _array.convert(scalar[()], like.shape if broadcasts else (), like.dtype)
    extra = max(value.ndim - like.ndim, 0)
    if extra and set(value.shape[:extra]) == {1}:
        value = _array.reshape(value, value.shape[extra:])
    is_ready = value.dtype == like.dtype and value.shape == like.shape
    return value if is_ready else _array.convert(value, like.shape, like.dtype)


def _element_of(array: "Array", value: Any, entries: list[Any]) -> "Array":
    if isinstance(value, np.ndarray):
        return _array.data(np.array(value[tuple(entries)]))
    # The element stays on its GPU. Its position is data, so that one plan serves all positions.
    position = np.ravel_multi_index(tuple(entries), array.shape, mode="wrap") if entries else 0
    return _array.index(_array.reshape(array, (array.size,)), [_array.data(np.array(position))])


def get_item(array: "Array", key: Any) -> "Array":
    index = _Index(array, key)
    index.resolve()
    if index.is_element:
        element = index.take(array)
        # Reading one element of a known array is not worth a plan of its own.
        if not index.has_arrays and (value := _array.value(array)) is not None:
            element = _element_of(array, value, index.entries)
        return as_result(element)
    if not index.is_view:
        return index.take(array)
    return view_of(View(array, index.take, index.put, index.restride, key))


def set_item(array: "Array", key: Any, value: Any) -> None:
    if array._is_scalar:
        raise TypeError("a scalar does not support item assignment")
    # In `a[i] += b` the view has already written to `a`.
    view = value._view if isinstance(value, Handle) else None
    if view is not None and view.parent is array and view.key is key and _is_immutable(key):
        return
    index = _Index(array, key)
    first = index.given[0]
    if len(index.given) == 2 and _is_mask(first) and first.size and np.size(value) == 1:
        # One value for a mask needs no positions, so the mask stays lazy.
        if first.shape != array.shape[: first.ndim]:
            raise IndexError(f"a mask of shape {first.shape} cannot index the shape {array.shape}")
        mask = _array.reshape(first, first.shape + (1,) * (array.ndim - first.ndim))
        element = _fitted(value, _array.convert(0, (), array.dtype))
        return store(array, _array.where(mask, element, array))
    index.resolve()
    store(array, index.put(array, value))


def _is_immutable(key: Any) -> bool:
    parts = key if type(key) is tuple else (key,)
    bounds = [
        n for each in parts if type(each) is slice for n in (each.start, each.stop, each.step)
    ]
    return key is not None and not any(
        isinstance(each, Handle | np.ndarray) for each in (*parts, *bounds)
    )


def add_at(array: "Array", key: Any, value: Any) -> None:
    """Does what `numpy.add.at` does: it adds once for each time that a position occurs."""
    index = _Index(array, key)
    index.resolve()
    value = as_term(value)
    if np.result_type(array.dtype, getattr(value, "dtype", value)) != array.dtype:
        raise ArgumentError(f"convert the values to {array.dtype} before adding them in place")
    store(array, index.put(array, value, adds=True))
