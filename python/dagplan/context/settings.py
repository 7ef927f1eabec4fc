"""A container's settings: its attributes that are not arrays, which a traced function can read."""

import array
import copy
import ctypes
import dataclasses
import gc
import inspect
import itertools
import logging
import operator
import sys
import weakref
from collections import deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property, lru_cache
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pytato as pt
from arraycontext import ArrayContext

from dagplan.context.frozen import FrozenArray
from dagplan.export.exporter import reachable

_SCALARS = (int, float, complex)
LEAVES = (pt.Array, FrozenArray, *_SCALARS)
_PLAIN_VALUES = (*_SCALARS, str, Enum, np.generic, np.ndarray, tuple, list, dict, set)
# What changes within these is no setting of a computation.
_OPAQUE = (*LEAVES, Enum, logging.Logger)
# These lead on to whole programs, so only their own plain values count.
_NAMESPACES = (type, ModuleType, FunctionType)

_serial_numbers: dict[int, int] = {}
_counter = itertools.count()


@lru_cache(maxsize=1024)
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(f.name for f in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else ()


def _serial_number(value: object) -> int:
    """A later object can get a dead one's address, and a cache would take it for a recurrence."""
    if id(value) not in _serial_numbers:
        try:
            weakref.finalize(value, _serial_numbers.pop, id(value), None)
        except TypeError:
            return id(value)
        _serial_numbers.setdefault(id(value), next(_counter))
    return _serial_numbers[id(value)]


class _Identity:
    """Equal for one object, which it holds so that no other gets its address."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return _serial_number(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.value is self.value


class _Equality:
    """Equal as its object is, but with the hash that this had at first, since it may change."""

    def __init__(self, value: object) -> None:
        self.value, self._hash = value, hash(value)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Equality) and (self.value,) == (other.value,)


def _is_hashable(setting: Any) -> bool:
    try:
        hash(setting)
    except (TypeError, ValueError):
        return False
    return True


def _plain_values(namespace: Any) -> dict[str, Any]:
    """Those of a class include what it inherits."""
    scopes = namespace.__mro__[-2::-1] if isinstance(namespace, type) else [namespace]
    public = (item for scope in scopes for item in vars(scope).items() if item[0][:1] != "_")
    return {name: value for name, value in public if isinstance(value, _PLAIN_VALUES)}


def _attributes(holder: Any) -> list[tuple[str, Any]]:
    if isinstance(holder, _NAMESPACES):
        return list(_plain_values(holder).items())
    if isinstance(holder, weakref.ref):
        return [("referent", holder())]
    kind: type = type(holder)
    names = dict.fromkeys([*_field_names(kind), *_state_names(holder), *_plain_values(kind)])
    return [(name, getattr(holder, name, None)) for name in names]


class _KeyMaker:
    def __init__(self, entries: set[int]) -> None:
        self._entries = entries
        # The collections that enclose the current one, and all objects so far.
        self._seen: dict[int, Any] = {}
        # Objects may be linked to any depth, so their attributes wait here instead of recursing.
        self._objects: list[Any] = []

    def whole_key_of(self, setting: Any) -> Hashable:
        keys = [self.key_of(setting)]
        for holder in self._objects:
            keys.append(self._attributes_of(holder))
        return tuple(keys)

    def key_of(self, setting: Any) -> Hashable:
        kind: Any = type(setting)
        if setting is None or kind is str or kind is bytes:
            return kind, setting
        if isinstance(setting, (*_SCALARS, np.number)):
            # Equality would take 0.0 for -0.0, and find each NaN new.
            return kind, repr(setting)
        if id(setting) in self._entries or isinstance(setting, ArrayContext):
            return None
        if isinstance(setting, _OPAQUE) or id(setting) in self._seen:
            return _Identity(setting)
        self._seen[id(setting)] = setting
        key = self._content_of(setting)
        if key is None:
            # Results hold the very object, and a function may use it as a key.
            self._objects.append(setting)
            return _Identity(setting)
        del self._seen[id(setting)]
        return key

    def _attributes_of(self, holder: Any) -> Hashable:
        return tuple((name, self.key_of(value)) for name, value in _attributes(holder))

    def _content_of(self, setting: Any) -> Hashable | None:
        """None for an object that counts by its identity."""
        kind: Any = type(setting)
        if isinstance(setting, np.ndarray | np.void):
            items = setting.tobytes() if setting.dtype != object else list(setting.flat)
            return setting.shape, setting.dtype, self.key_of(items)
        if isinstance(setting, tuple | list | set | frozenset | Mapping):
            parts = setting.items() if isinstance(setting, Mapping) else setting
            # A subclass that refuses changes has a hash, and may well cache that in an attribute.
            is_open = isinstance(setting, list | dict) and kind.__hash__ is None
            own = self._attributes_of(setting) if is_open and kind not in (list, dict) else None
            return kind, *map(self.key_of, parts), own
        if isinstance(setting, deque | bytearray | memoryview | array.array | ctypes.Structure):
            items = list(setting) if isinstance(setting, deque) else bytes(setting)
            return _Identity(setting), self.key_of(items)
        if kind.__eq__ is object.__eq__:
            return None
        if _is_hashable(setting):
            return kind, _Equality(setting), self._attributes_of(setting)
        return (kind, self._attributes_of(setting)) if _field_names(kind) else None


def setting_key(setting: Any, entries: set[int]) -> Hashable:
    """Equal only for settings that a function cannot tell apart. `entries` are no settings."""
    return _KeyMaker(entries).whole_key_of(setting)


def _array_bytes(holder: Any) -> int:
    """The data that a lazy or frozen array keeps alive, or that those in a closure do."""
    held = [holder]
    if isinstance(holder, FunctionType):
        held = [*gc.get_referents(*holder.__closure__ or ()), *(holder.__defaults__ or ())]
    found = (each.data if isinstance(each, FrozenArray) else each for each in reachable(held))
    return sum(each.nbytes for each in found if isinstance(each, np.ndarray))


def key_bytes(key: Any) -> int:
    """The memory that a key holds, which includes a copy of each NumPy array among the settings."""
    if type(key) is tuple:
        return sys.getsizeof(key) + sum(map(key_bytes, key))
    return sys.getsizeof(key) + (_array_bytes(key.value) if type(key) is _Identity else 0)


def _snapshot(setting: Any) -> Any:
    """Copies what `setting_key` compares by content. What cannot change is given back."""
    kind: Any = type(setting)
    # Subclasses that refuse changes have a hash.
    if isinstance(setting, set | np.ndarray | list | dict) and kind.__hash__ is None:
        own: Any = copy.copy(setting)
        for place in _places(own):
            own[place] = _snapshot(own[place])
        return own
    if isinstance(setting, tuple):
        parts = list(map(_snapshot, setting))
        return setting if all(map(operator.is_, parts, setting)) else tuple.__new__(kind, parts)
    if kind.__eq__ is object.__eq__ or isinstance(setting, LEAVES) or _is_hashable(setting):
        return setting
    fields = _field_names(kind)
    return with_own_settings(copy.copy(setting), fields) if fields else setting


def _places(collection: Any) -> Iterable[Any]:
    """Where a collection may hold something that can change."""
    if isinstance(collection, np.ndarray):
        return np.ndindex(collection.shape) if collection.dtype == object else ()
    if isinstance(collection, list):
        return range(len(collection))
    return () if isinstance(collection, set) else list(collection)


def with_own_settings(holder: Any, names: Iterable[str]) -> Any:
    """A copy of `holder` with its own settings. If none can change, `holder` itself."""
    own = holder
    for name in names:
        setting = getattr(holder, name, None)
        if (snapshot := _snapshot(setting)) is not setting:
            own = copy.copy(holder) if own is holder else own
            object.__setattr__(own, name, snapshot)
    return own


@lru_cache(maxsize=1024)
def _slot_names(kind: type) -> list[str]:
    return [name for name, _ in inspect.getmembers_static(kind, inspect.ismemberdescriptor)]


@lru_cache(maxsize=4096)
def _is_state(kind: type, name: str) -> bool:
    """Caches are not, and nor is a container's context."""
    is_cache = name.startswith("_memoize") or isinstance(getattr(kind, name, None), cached_property)
    return not is_cache and name not in ("_array_context", "_hash_value")


def _state_names(holder: Any) -> list[str]:
    kind: type = type(holder)
    names = (*getattr(holder, "__dict__", ()), *_slot_names(kind))
    return [name for name in names if _is_state(kind, name)]


def attribute_names(container: Any) -> Sequence[str]:
    kind: type = type(container)
    return _field_names(kind) or _state_names(container)
