"""Computes where the pages of a tensor would go, without allocating them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dagplan import _core
from dagplan.errors import ArgumentError
from dagplan.placement.arguments import integer, integers
from dagplan.placement.mappings import Mapping, native_mapping
from dagplan.placement.partition import Partition

HOST = -1
_MAX_POSITIONS = 1 << 16


class Grid:
    """The ordinal of a GPU, or HOST, at each position. By default, position q is GPU q.

    Places may repeat, and need not be present.
    """

    def __init__(self, shape: Sequence[int], places: Sequence[int] | None = None) -> None:
        self.shape = tuple(integers(shape, "grid"))
        if places is None:
            # The library refuses a grid that is larger, or has many axes.
            places = range(max(min(math.prod(self.shape[:8]), _MAX_POSITIONS), 0))
        self.places = tuple(integers(places, "places", "out of range"))
        self.native = _core.Grid.of(self.shape, self.places)

    def __repr__(self) -> str:
        return f"Grid({self.shape}, {self.places})"


def as_grid(grid: Grid | Sequence[int]) -> Grid:
    return grid if isinstance(grid, Grid) else Grid(grid)


class PageRun(NamedTuple):
    first_page: int
    pages: int
    position: int


@dataclass(frozen=True)
class Evaluation:
    """Each page goes to the position that owns most of its bytes, and in a tie to the lowest."""

    total_bytes: int
    page_bytes: int
    pages: int
    reserved_bytes: int
    allocations: int
    local_bytes: int
    """The bytes that lie on a page of their owner."""
    accuracy: float
    """`local_bytes` divided by `total_bytes`."""
    imbalance: float
    """The bytes of the fullest position, divided by the mean."""
    bytes_per_position: tuple[int, ...]
    bytes_per_place: dict[int, int]
    runs: list[PageRun] = field(repr=False)
    """One run for each allocation, up to 2^20 of them."""
    _native: _core.Evaluation = field(repr=False, compare=False)

    def moved_bytes(self, other: "Evaluation") -> int:
        """Counts the bytes whose position differs in another evaluation of the same tensor."""
        if not isinstance(other, Evaluation):
            raise ArgumentError(f"bad argument: {other!r} is not an Evaluation")
        return self._native.moved_bytes(other._native)


def evaluate(
    mapping: Mapping,
    itemsize: int,
    page_bytes: int | None = None,
    *,
    shape: Sequence[int] | None = None,
    grid: Grid | Sequence[int] | None = None,
) -> Evaluation:
    """Assigns the pages of a tensor. Any mapping but a Partition needs `shape` and `grid`.

    A `page_bytes` of None or 0 is the granularity of the grid's GPUs, or 2 MiB without any.
    """
    with native_mapping(mapping) as native:
        if isinstance(mapping, Partition):
            shape = mapping.shape if shape is None else shape
            grid = mapping.grid if grid is None else grid
        if shape is None or grid is None:
            raise ArgumentError("shape needed: this mapping has no shape and grid of its own")
        grid = as_grid(grid)
        result = native.evaluate(
            grid.native,
            integers(shape, "shape"),
            integer(itemsize, "itemsize"),
            integer(0 if page_bytes is None else page_bytes, "page_bytes"),
        )
    fields = result.describe(len(grid.places))
    places, per_place, runs = fields[9:]
    by_place = dict(zip(places, per_place, strict=True))
    return Evaluation(*fields[:9], by_place, list(map(PageRun._make, runs)), result)
