"""Explains why a compiled function needs another plan, by comparing the arguments of its calls."""

import reprlib
from collections import deque
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from dagplan.watch.activity import Subject

_REMEMBERED_CALLS = 8
_NAMED_CHANGES = 3
_planned: set[Subject] = set()


def _kind_of(value: object) -> str:
    name = type(value).__name__
    return f"{'an' if name.startswith(tuple('aeioAEIO')) else 'a'} {name}"


class Trait(NamedTuple):
    """One thing about an argument on which a plan depends. It keeps no argument alive."""

    digest: int
    text: str
    is_leaf: bool = False

    @classmethod
    def of_leaf(cls, leaf: Any, kind: Hashable) -> Self:
        if isinstance(leaf, np.generic) or not hasattr(leaf, "shape"):
            return cls(hash(kind), "None" if leaf is None else _kind_of(leaf), True)
        return cls(hash(kind), f"{leaf.dtype}{list(leaf.shape)}", True)

    @classmethod
    def of_container(cls, container: object, keys: Iterable[Hashable]) -> Self:
        own = tuple(keys)
        return cls(hash((type(container), own)), f"{_kind_of(container)} of {len(own)}")

    @classmethod
    def of_setting(cls, value: object, key: Hashable) -> Self:
        # The text of any other object might evaluate the arrays that it holds.
        is_plain = value is None or isinstance(value, int | float | complex | str | np.generic)
        return cls(hash(key), reprlib.repr(value) if is_plain else _kind_of(value))


def _changes(old: dict[str, Trait], new: dict[str, Trait]) -> list[str]:
    changes = []
    for path, trait in new.items():
        if path in old and old[path].digest != trait.digest:
            before = old[path].text
            how = "" if before == trait.text else f" from {before} to {trait.text}"
            changes.append(f"{path} changed{how}")
    # A container that has other entries has changed itself, so only whole arguments count here.
    for path in sorted(old.keys() ^ new.keys()):
        if "." not in path:
            changes.append(f"{path} is {'also given' if path in new else 'left out'}")
    return changes


class History:
    """Has the traits of the last calls for which one function was planned."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._calls = deque[dict[str, Trait]](maxlen=_REMEMBERED_CALLS)

    def compare(self, traits: dict[str, Trait]) -> str:
        """Records a call, and says how it differs from the most similar earlier one."""
        changes = min((_changes(old, traits) for old in self._calls), key=len, default=None)
        self._calls.appendleft(traits)
        was_planned = self._subject in _planned
        _planned.add(self._subject)
        if changes is None:
            return "it was compiled anew, as another function" if was_planned else "first call"
        more = len(changes) - _NAMED_CHANGES
        named = "; ".join(changes[:_NAMED_CHANGES]) + (f"; and {more} more" if more > 0 else "")
        return named or "an earlier call with such arguments got no plan"
