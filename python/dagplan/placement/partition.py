"""Describes which grid position owns each element, by a spec or by strides."""

from collections.abc import Sequence
from typing import Any, Self

from dagplan import _core
from dagplan.errors import ArgumentError, Error
from dagplan.placement.arguments import integer, integers, items

Entry = None | str | tuple[str] | tuple[str, int] | tuple[str, int, int]
_NO_AXIS = -1


def _entry_text(entry: Any) -> str:
    if entry is None or isinstance(entry, str):
        return "whole" if entry is None else entry
    name, *numbers = items(entry, "an entry of the spec") or [None]
    if not isinstance(name, str) or not name.isidentifier():
        raise Error(f"malformed spec: an entry starts with the name of a policy, not {name!r}")
    arguments = ",".join(map(str, integers(numbers, "an entry of the spec")))
    return f"{name}({arguments})" if numbers else name


def _leaves(mode: Any, name: str) -> list[list[int]]:
    leaves = []
    for leaf in items(mode, name):
        numbers = items(leaf, f"a leaf of {name}")
        if len(numbers) not in (2, 3):
            raise Error(f"bad leaf: a leaf of {name} has {len(numbers)} numbers")
        axis = numbers[2] if len(numbers) == 3 and numbers[2] is not None else _NO_AXIS
        leaves.append(integers([*numbers[:2], axis], name))
    return leaves


class Partition:
    """Gives each element of a tensor one position of a grid."""

    _native: _core.Partition | None = None

    def __init__(self, *arguments: object, **keywords: object) -> None:
        self.native()

    @classmethod
    def _of(cls, native: _core.Partition) -> Self:
        partition = object.__new__(cls)
        partition._native = native
        return partition

    @classmethod
    def from_spec(
        cls, shape: Sequence[int], grid: Sequence[int], spec: str | Sequence[Entry]
    ) -> Self:
        """Parses a `spec` such as `"blocked(0),whole"` or `[("blocked", 0), None]`."""
        text = spec if isinstance(spec, str) else ",".join(map(_entry_text, items(spec, "spec")))
        encoded = text.replace("\0", "?").encode(errors="replace")
        return cls._of(
            _core.Partition.from_spec(integers(shape, "shape"), integers(grid, "grid"), encoded)
        )

    @classmethod
    def from_leaves(
        cls,
        shape: Sequence[int],
        padded_shape: Sequence[int],
        grid: Sequence[int],
        place_mode: Sequence[tuple[int, int, int]],
        local_mode: Sequence[tuple[int, int]],
    ) -> Self:
        """A leaf is an extent and a stride, and in the place mode a grid axis."""
        return cls._of(
            _core.Partition.from_leaves(
                integers(shape, "shape"),
                integers(padded_shape, "padded_shape"),
                integers(grid, "grid"),
                _leaves(place_mode, "place_mode"),
                _leaves(local_mode, "local_mode"),
            )
        )

    def native(self) -> _core.Partition:
        if self._native is None:
            raise ArgumentError("bad argument: make a Partition with from_spec or from_leaves")
        return self._native

    @property
    def shape(self) -> tuple[int, ...]:
        return self.native().describe()[0]

    @property
    def padded_shape(self) -> tuple[int, ...]:
        return self.native().describe()[1]

    @property
    def grid(self) -> tuple[int, ...]:
        return self.native().describe()[2]

    @property
    def place_mode(self) -> list[tuple[int, int, int]]:
        return self.native().describe()[3]

    @property
    def local_mode(self) -> list[tuple[int, int]]:
        return [leaf[:2] for leaf in self.native().describe()[4]]

    def offset(self, position: int) -> int:
        """Returns the offset of a position's first element, in elements of the padded tensor."""
        return self.native().offset(integer(position, "position", "out of range"))

    def owner(self, index: Sequence[int]) -> int:
        """Returns the grid position of an element."""
        return self.native().owner(integers(index, "index", "out of range"))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_leaves, self.native().describe()

    def __repr__(self) -> str:
        if self._native is None:
            return super().__repr__()
        leaves = self.shape, self.padded_shape, self.grid, self.place_mode, self.local_mode
        return f"Partition.from_leaves{leaves}"
