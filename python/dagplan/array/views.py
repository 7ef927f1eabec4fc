"""Carries writes between an array and its views, in both directions.

A view has a node of its own. After a write to its base it selects its elements again, and a write
to the view becomes a write to the array that it was taken from.
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from dagplan import _array
from dagplan._array import Handle

if TYPE_CHECKING:
    from dagplan.array.core import Array


class View(NamedTuple):
    """Says how a view is taken from `parent`, which may be a view itself."""

    parent: "Array"
    take: Callable[["Array"], "Array"]
    put: Callable[["Array", "Array"], "Array"] | None
    """Returns the parent with new values for the view. A read-only view has none."""
    restride: Callable[[Any], Any]
    """Takes the same view of a NumPy array."""
    key: object = None
    """The very object with which the parent was indexed."""

    def select(self) -> "Array":
        return self.take(self.parent)


def view_of(view: View) -> "Array":
    array = view.take(view.parent)
    # A scalar never changes, so NumPy gives a copy of it.
    if not view.parent._is_scalar:
        _array.make_view(array, view.parent, view)
    return array


def store(array: Any, value: "Array") -> None:
    """Overwrites all of `array` with `value`, which has its shape and dtype."""
    while (view := array._view) is not None:
        if view.put is None:
            raise ValueError("assignment destination is read-only")
        array, value = view.parent, view.put(view.parent, value)
    _array.write(array, value)


def _layout(array: Any) -> Any:
    """Returns a NumPy array with the strides that `array` would have. It must never be read."""
    views = []
    while array._view is not None:
        views.append(array._view)
        array = array._view.parent
    strides = [prod(array.shape[axis + 1 :]) for axis in range(array.ndim)]
    layout = as_strided(np.empty(1, np.uint8), array.shape, strides, writeable=False)
    for view in reversed(views):
        layout = view.restride(layout)
    return layout


def reshapes_in_place(array: "Array", shape: Sequence[int]) -> bool:
    """Tells whether NumPy would give a view, and not a copy, of this shape in C order."""
    if array._view is None or array.size == 0:
        return True
    layout = _layout(array)
    axes = [(n, stride) for n, stride in zip(layout.shape, layout.strides, strict=True) if n > 1]
    # Neighbouring axes must be contiguous unless the new shape also has a boundary between them.
    boundaries = {prod(shape[:k]) for k in range(len(shape))}
    size = 1
    for (extent, stride), (next_extent, next_stride) in zip(axes, axes[1:], strict=False):
        size *= extent
        if size not in boundaries and stride != next_extent * next_stride:
            return False
    return True


def may_share_elements(a: Any, b: Any) -> bool:
    if isinstance(a, Handle) and isinstance(b, Handle):
        return (a if a._base is None else a._base) is (b if b._base is None else b._base)
    both_numpy = isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
    return both_numpy and np.shares_memory(a, b)


def is_contiguous(array: "Array") -> bool:
    return bool(_layout(array).flags.c_contiguous)
