"""Finds fields that pass writes to each other, which they would cease to do once restored."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from dagplan.array.core import Array
from dagplan.errors import Error


def _owner(array: Any) -> Any:
    """Returns the array of which this one is a view, or else itself."""
    if isinstance(array, Array):
        return array if array._base is None else array._base
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def _overlap(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.shares_memory(one, other)
    if isinstance(one, Array) and isinstance(other, Array):
        return one is other or one._base is other or other._base is one
    return False


def _version(array: Any) -> int:
    """Returns a number that changes when the array is written to."""
    return int(_owner(array)._writes) if isinstance(array, Array) else hash(array.tobytes())


class Overlaps:
    """Remembers the fields of the first state that share memory.

    That is harmless, and common, as long as the program replaces such fields or leaves them alone.
    """

    def __init__(self, leaves: Mapping[str, Any]) -> None:
        families = defaultdict(list)
        for name, leaf in leaves.items():
            if isinstance(leaf, np.ndarray | Array):
                families[id(_owner(leaf))].append(name)
        self._pairs = [
            (one, other)
            for names in families.values()
            for one, other in combinations(names, 2)
            if _overlap(leaves[one], leaves[other])
        ]
        self._first = {name: (leaves[name], _version(leaves[name])) for name in dict(self._pairs)}

    def check(self, leaves: Mapping[str, Any]) -> None:
        """Raises an Error if two of the fields are still in that memory, and it has changed."""
        self._pairs = [
            (one, other)
            for one, other in self._pairs
            if _overlap(leaves[one], self._first[one][0]) and _overlap(leaves[one], leaves[other])
        ]
        partners = dict(self._pairs)
        self._first = {name: self._first[name] for name in partners}
        for name, (array, version) in self._first.items():
            if _version(array) != version:
                raise Error(
                    f"fields '{name}' and '{partners[name]}' share memory that is written in place,"
                    " but would be restored as separate arrays; keep only the whole array in the"
                    " state, and take views of it after restore"
                )
