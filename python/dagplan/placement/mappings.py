"""Defines the kinds of rule that assign the elements of a tensor to grid positions."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from dagplan import _core
from dagplan.errors import ArgumentError, Error
from dagplan.placement.arguments import integer, integers
from dagplan.placement.partition import Partition


@dataclass(frozen=True)
class Blocked:
    """Gives one block of a dimension to each position of a grid of one axis."""

    dimension: int = 0


@dataclass(frozen=True)
class Cyclic:
    """Takes each index modulo its grid extent. The last dimension goes with the last axis."""


_NUMBERS = ctypes.POINTER(ctypes.c_int64)
# This is the C API's DagplanOwnerFunction. It is called with a null context.
OwnerFunction = ctypes.CFUNCTYPE(
    ctypes.c_int,
    *(_NUMBERS, _NUMBERS, ctypes.c_size_t, _NUMBERS, ctypes.c_size_t, _NUMBERS, ctypes.c_void_p),
)

Numbers = tuple[int, ...]
# An int is the address of an OwnerFunction. A callable takes an index, the shape and the grid.
Mapping = Partition | Blocked | Cyclic | int | Callable[[Numbers, Numbers, Numbers], Sequence[int]]


class _BadAnswer(Exception):
    """Holds the Error for an answer that is not a list of coordinates."""


def _checked(function: Callable[..., Any]) -> Callable[[Numbers, Numbers, Numbers], list[int]]:
    def ask(index: Numbers, shape: Numbers, grid: Numbers) -> list[int]:
        answer = function(index, shape, grid)
        try:
            coordinates = integers(answer, "the mapping's answer", "out of range")
            if len(coordinates) != len(grid):
                raise Error(f"out of range: the mapping's answer {coordinates} is not in {grid}")
        except Error as error:
            raise _BadAnswer(error) from None
        return coordinates

    return ask


def _convert(mapping: Any) -> _core.Mapping:
    if isinstance(mapping, Partition):
        return _core.Mapping.from_partition(mapping.native())
    if isinstance(mapping, Blocked):
        return _core.Mapping.blocked(integer(mapping.dimension, "dimension", "out of range"))
    if isinstance(mapping, Cyclic):
        return _core.Mapping.cyclic()
    if isinstance(mapping, ctypes._CFuncPtr):  # type: ignore[attr-defined]
        return _core.Mapping.from_address(ctypes.cast(mapping, ctypes.c_void_p).value or 0)
    if type(mapping) is int and 0 <= mapping < 1 << 64:
        return _core.Mapping.from_address(mapping)
    if callable(mapping) and not isinstance(mapping, type):
        return _core.Mapping.from_callable(_checked(mapping))
    raise ArgumentError(f"bad argument: {mapping!r} is not a mapping")


@contextmanager
def native_mapping(mapping: Mapping) -> Iterator[_core.Mapping]:
    """Converts `mapping` for one use. An exception of a callable becomes the cause of an Error."""
    native = _convert(mapping)
    try:
        yield native
    except Error:
        failure, native.failure = native.failure, None
        if failure is None:
            raise
        if isinstance(failure, _BadAnswer):
            raise failure.args[0] from None
        if not isinstance(failure, Exception):
            raise failure from None
        raise Error(f"callback failed: the mapping raised {failure!r}") from failure
