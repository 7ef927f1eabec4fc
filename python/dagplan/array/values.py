"""Converts other values to lazy arrays, and lazy arrays to NumPy's."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dagplan import _array
from dagplan._array import Handle
from dagplan.array.devices import borrow
from dagplan.arrays import as_constant, host_view
from dagplan.gpus import Value, gpu_of, on_host
from dagplan.lazy.from_pytato import from_pytato
from dagplan.lazy.planner import Planner
from dagplan.watch.activity import Activity, Kind

if TYPE_CHECKING:
    from dagplan.array.core import Array

NUMBERS = (int, float, complex, np.number, np.bool_)


def holds_lazy_array(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(holds_lazy_array, value))
    return isinstance(value, Handle)


def is_foreign_array(value: Any) -> bool:
    """Tells whether `value` is a lazy array of pytato, or a frozen array of a context."""
    return hasattr(type(value), "_mapper_method") or hasattr(type(value), "thawed")


def as_array(value: Any) -> "Array":
    """Returns one of dagplan's arrays itself, and a copy of anything else."""
    if isinstance(value, Handle):
        return value  # type: ignore[return-value]
    if isinstance(value, NUMBERS):
        return _array.convert(value, (), np.asarray(value).dtype)
    if is_foreign_array(value):
        return value.thawed() if hasattr(value, "thawed") else from_pytato([value])[0]
    if holds_lazy_array(value):
        return _array.stack([as_array(each) for each in value], 0)
    if type(value) is not np.ndarray and gpu_of(value) is not None:
        return _array.data(borrow(value, copy=True))
    with Activity(Kind.COPYING):
        own = as_constant("the array", np.array(host_view(value, "the array"), order="C"))
    return _array.data(own)


def as_term(value: Any) -> Any:
    """Does what `as_array` does, but leaves a number as it is, so that it stays weak."""
    return value if isinstance(value, (Handle, *NUMBERS)) else as_array(value)


def as_result(array: "Array") -> "Array":
    """Makes a new array without axes a scalar, as NumPy's functions do."""
    array._is_scalar = array.ndim == 0
    return array


def evaluate(arrays: Sequence["Array"]) -> list[NDArray[Any]]:
    """Returns read-only values on the host for `arrays`, which one plan computes."""
    values: list[Any] = list(map(_array.value, arrays))
    if any(value is None for value in values):
        values = Planner.evaluate_anywhere(arrays)
    return list(map(protected, values))


def protected(value: Value) -> NDArray[Any]:
    """Returns a view on the host through which the value of a node cannot be changed."""
    view = value.view() if isinstance(value, np.ndarray) else on_host(value)
    view.setflags(write=False)
    return view
