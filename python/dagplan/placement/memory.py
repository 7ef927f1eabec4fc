"""Allocates memory behind one pointer, on one place or spread over a grid."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from dagplan import _core
from dagplan.errors import ArgumentError, Error
from dagplan.placement.arguments import integer, integers
from dagplan.placement.evaluation import HOST, Grid, as_grid
from dagplan.placement.mappings import Mapping, native_mapping


class Memory:
    """An uninitialized allocation, freed by `free`, at the end of a `with`, or when dropped."""

    def __init__(self, native: _core.Memory, nbytes: int) -> None:
        self._native = native
        self.nbytes = nbytes

    @property
    def pointer(self) -> int:
        """The address of the memory, or 0 once it is freed."""
        return self._native.pointer()

    def write(self, data: Any, offset: int = 0) -> None:
        """Copies the bytes of a host buffer, such as an array, in C order."""
        try:
            view = memoryview(data)
        except TypeError as error:
            raise ArgumentError(f"bad argument: {type(data).__name__} is no buffer") from error
        dense = np.frombuffer(view if view.c_contiguous else view.tobytes(), np.uint8)
        self._native.write(integer(offset, "offset", "out of range"), dense)

    def read(self, offset: int = 0, nbytes: int | None = None) -> bytearray:
        """Copies bytes to the host, by default up to the end of the memory."""
        offset = integer(offset, "offset", "out of range")
        count = self.nbytes - offset if nbytes is None else integer(nbytes, "nbytes")
        if not 0 <= count <= self.nbytes:
            raise Error(f"out of range: {count} bytes from {offset} on, of {self.nbytes}")
        data = bytearray(count)
        self._native.read(offset, np.frombuffer(data, np.uint8))
        return data

    def free(self) -> None:
        """Waits for the GPUs' pending work, and then frees the memory."""
        self._native.free()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.free()


class Place:
    """Somewhere to allocate: `Place(1)` is GPU 1, and `Place(grid, mapping)` is composite."""

    def __init__(
        self, where: int | Grid | Sequence[int] = HOST, mapping: Mapping | None = None
    ) -> None:
        self._ordinary: _core.OrdinaryPlace | None = None
        if mapping is None:
            self._ordinary = _core.OrdinaryPlace.of(integer(where, "a place", "out of range"))
            return
        if isinstance(where, int):
            raise ArgumentError("bad argument: a mapping needs a grid, not one place")
        self._grid, self._mapping = as_grid(where), mapping
        with native_mapping(mapping) as native:
            native.check(self._grid.native)

    def allocate(
        self, shape: Sequence[int] | int, itemsize: int | None = None, page_bytes: int | None = None
    ) -> Memory:
        """Allocates a tensor of `shape`. An ordinary place also takes a bare count of bytes.

        A composite place uses exactly the page runs that `evaluate` gives.
        """
        is_count = hasattr(shape, "__index__") and getattr(shape, "ndim", 0) == 0
        if is_count == (itemsize is not None) or (is_count and self._ordinary is None):
            raise ArgumentError(
                "shape needed: give a shape with an itemsize, or a byte count alone on an "
                "ordinary place"
            )
        extents = integers([shape] if is_count else shape, "shape")
        size = 1 if is_count else integer(itemsize, "itemsize")
        if self._ordinary is not None:
            memory = self._ordinary.allocate(extents, size)
        else:
            page = integer(0 if page_bytes is None else page_bytes, "page_bytes")
            with native_mapping(self._mapping) as native:
                memory = native.allocate(self._grid.native, extents, size, page)
        return Memory(memory, math.prod(extents) * size)
