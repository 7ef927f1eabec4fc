"""A cache of plans that is bounded in entries and in bytes."""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")
Agree = Callable[[list[int]], list[int]]
"""Gives the largest of each number over the ranks that share a plan."""

_FIRST_BYTES, _MOST_BYTES = 64 << 20, 8 << 30
# Planning a solver's operator again would cost more than holding a few of any size.
_ALWAYS_KEPT = 4
_REMEMBERED_KEYS = 4096


@dataclass
class _Entry(Generic[T]):
    value: T
    size: int
    last_use: int


class PlanCache(Generic[T]):
    """Drops the entry that was used longest ago.

    Its room starts small, since keys that never recur would fill any. It grows by the size of
    each dropped entry that is needed again, so a loop over many plans soon keeps them all.

    Ranks that make the same calls, and `agree` on each new entry, drop the same ones.
    """

    def __init__(self, most_entries: int = 1024) -> None:
        self._most_entries = most_entries
        self._room = _FIRST_BYTES
        self._entries: dict[Hashable, _Entry[T]] = {}
        self._clock = itertools.count()
        # The hashes of dropped keys, oldest first. The keys themselves may be large.
        self._dropped: dict[int, None] = {}

    def values(self) -> list[T]:
        return [entry.value for entry in self._entries.values()]

    def get(self, key: Hashable) -> T | None:
        entry = self._entries.get(key)
        if entry is None:
            return None
        entry.last_use = next(self._clock)
        return entry.value

    def discard(self, key: Hashable) -> None:
        self._entries.pop(key, None)

    def put(self, key: Hashable, value: T, size: int, agree: Agree = list) -> None:
        size, recurs = agree([size, hash(key) in self._dropped])
        if recurs:
            self._room = min(self._room + size, _MOST_BYTES)
        self._entries[key] = _Entry(value, size, next(self._clock))
        total = sum(entry.size for entry in self._entries.values())
        while len(self._entries) > (_ALWAYS_KEPT if total > self._room else self._most_entries):
            oldest, entry = min(self._entries.items(), key=lambda item: item[1].last_use)
            self.discard(oldest)
            total -= entry.size
            self._dropped[hash(oldest)] = None
            if len(self._dropped) > _REMEMBERED_KEYS:
                del self._dropped[next(iter(self._dropped))]
