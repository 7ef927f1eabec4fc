"""A cache of plans that is bounded in entries and in bytes."""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")
MaxOverRanks = Callable[[list[int]], list[int]]
"""Returns the maximum of each number over the ranks that share a plan."""

_INITIAL_BYTES, _MAX_BYTES = 64 << 20, 8 << 30
# Planning a solver's operator again would cost more than holding a few of any size.
_ALWAYS_KEPT = 4
_REMEMBERED_KEYS = 4096

EVICTED = "its plan had been dropped from the cache"


@dataclass
class _Entry(Generic[T]):
    value: T
    size: int
    last_use: int


class PlanCache(Generic[T]):
    """Evicts the least recently used entry.

    The capacity starts small, since keys that never recur would fill any cache. It grows by the
    size of each evicted entry that is needed again, so a loop over many plans soon keeps them all.

    Ranks that make the same calls, and pass `largest` to `put`, evict the same entries.
    """

    def __init__(self, max_entries: int = 1024) -> None:
        self._max_entries = max_entries
        self._capacity = _INITIAL_BYTES
        self._entries: dict[Hashable, _Entry[T]] = {}
        self._clock = itertools.count()
        # Evicted keys are remembered by their hashes, oldest first, because keys may be large.
        self._evicted: dict[int, None] = {}

    def values(self) -> list[T]:
        return [entry.value for entry in self._entries.values()]

    def get(self, key: Hashable) -> T | None:
        entry = self._entries.get(key)
        if entry is None:
            return None
        entry.last_use = next(self._clock)
        return entry.value

    def has_evicted(self, key: Hashable) -> bool:
        return hash(key) in self._evicted

    def discard(self, key: Hashable) -> None:
        self._entries.pop(key, None)

    def put(self, key: Hashable, value: T, size: int, largest: MaxOverRanks = list) -> None:
        size, recurs = largest([size, self.has_evicted(key)])
        if recurs:
            self._capacity = min(self._capacity + size, _MAX_BYTES)
        self._entries[key] = _Entry(value, size, next(self._clock))
        total = sum(entry.size for entry in self._entries.values())
        while len(self._entries) > (_ALWAYS_KEPT if total > self._capacity else self._max_entries):
            oldest, entry = min(self._entries.items(), key=lambda item: item[1].last_use)
            self.discard(oldest)
            total -= entry.size
            self._evicted[hash(oldest)] = None
            if len(self._evicted) > _REMEMBERED_KEYS:
                del self._evicted[next(iter(self._evicted))]
