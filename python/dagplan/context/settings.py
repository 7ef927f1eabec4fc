"""Makes cache keys and copies of a container's settings.

A setting is an attribute that is not an array. A traced function can read it, so a plan holds only
for the settings with which it was traced.
"""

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

from dagplan import _array
from dagplan.array.core import Array
from dagplan.context.frozen import FrozenArray
from dagplan.export.exporter import reachable
from dagplan.gpus import GpuArray

_SCALARS = (int, float, complex)
LEAVES = (Array, pt.Array, FrozenArray, *_SCALARS)
_PLAIN_VALUES = (*_SCALARS, str, Enum, np.generic, np.ndarray, tuple, list, dict, set)
# Objects of these types are compared by identity, since their insides affect no computation.
_OPAQUE = (*LEAVES, Enum, logging.Logger)
# Following all attributes of these would reach the whole program, so only plain values count.
_NAMESPACES = (type, ModuleType, FunctionType)

_serial_numbers: dict[int, int] = {}
_counter = itertools.count()


@lru_cache(maxsize=1024)
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(f.name for f in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else ()


def _serial_number(value: object) -> int:
    """Numbers an object. Unlike its address, the number is never reused for another object."""
    if id(value) not in _serial_numbers:
        try:
            weakref.finalize(value, _serial_numbers.pop, id(value), None)
        except TypeError:
            return id(value)
        _serial_numbers.setdefault(id(value), next(_counter))
    return _serial_numbers[id(value)]


class _Identity:
    """A key that compares an object by identity. It holds the object, to keep its address taken."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return _serial_number(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.value is self.value


class _Equality:
    """A key that compares an object by equality. It keeps the first hash, which may go stale."""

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
    """Returns the public attributes that are plain values, including those a class inherits."""
    scopes = namespace.__mro__[-2::-1] if isinstance(namespace, type) else [namespace]
    public = (item for scope in scopes for item in vars(scope).items() if item[0][:1] != "_")
    return {name: value for name, value in public if isinstance(value, _PLAIN_VALUES)}


def _attributes(holder: Any) -> list[tuple[str, Any]]:
    if isinstance(holder, _NAMESPACES):
        return list(_plain_values(holder).items())
    if isinstance(holder, weakref.ref):
        return [("referent", holder())]
    kind: type = type(holder)
    names = dict.fromkeys([*_field_names(kind), *_setting_names(holder), *_plain_values(kind)])
    return [(name, getattr(holder, name, None)) for name in names]


class _KeyMaker:
    def __init__(self, entries: set[int]) -> None:
        self._entries = entries
        # This holds the collections that enclose the current one, and all objects met so far.
        self._seen: dict[int, Any] = {}
        # Objects may be linked to any depth, so this worklist takes the place of recursion.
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
            # Comparing numbers would equate 0.0 with -0.0, and would never match a NaN.
            return kind, repr(setting)
        if id(setting) in self._entries or isinstance(setting, ArrayContext):
            return None
        if isinstance(setting, Array):
            # A write changes the array, but not its identity.
            return _Identity(setting), (setting if setting._base is None else setting._base)._writes
        if isinstance(setting, _OPAQUE) or id(setting) in self._seen:
            return _Identity(setting)
        self._seen[id(setting)] = setting
        key = self._content_of(setting)
        if key is None:
            # Identity matters, because results hold this object and a function may use it as a key.
            self._objects.append(setting)
            return _Identity(setting)
        del self._seen[id(setting)]
        return key

    def _attributes_of(self, holder: Any) -> Hashable:
        return tuple((name, self.key_of(value)) for name, value in _attributes(holder))

    def _content_of(self, setting: Any) -> Hashable | None:
        """Returns a key for the content, or None for an object that is compared by identity."""
        kind: Any = type(setting)
        if isinstance(setting, np.ndarray | np.void):
            items = setting.tobytes() if setting.dtype != object else list(setting.flat)
            return setting.shape, setting.dtype, self.key_of(items)
        if isinstance(setting, tuple | list | set | frozenset | Mapping):
            parts = setting.items() if isinstance(setting, Mapping) else setting
            # An immutable subclass may cache its hash in an attribute, so those are skipped.
            is_mutable = isinstance(setting, list | dict) and kind.__hash__ is None
            own = self._attributes_of(setting) if is_mutable and kind not in (list, dict) else None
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
    """Returns a key that is equal only for settings that a function cannot tell apart.

    `entries` has the ids of the container's entries, which are skipped.
    """
    return _KeyMaker(entries).whole_key_of(setting)


def _array_bytes(holder: Any) -> int:
    """Counts the bytes that a lazy or frozen array keeps alive, or that a closure's arrays do."""
    held = [holder]
    if isinstance(holder, FunctionType):
        held = [*gc.get_referents(*holder.__closure__ or ()), *(holder.__defaults__ or ())]
    found = (each.data if isinstance(each, FrozenArray) else each for each in reachable(held))
    lazy = _array.Graph([each for each in held if isinstance(each, Array)], False).data()
    return sum(each.nbytes for each in (*found, *lazy) if isinstance(each, np.ndarray | GpuArray))


def key_bytes(key: Any) -> int:
    """Counts the memory of a key, which includes a copy of each NumPy array among the settings."""
    if type(key) is tuple:
        return sys.getsizeof(key) + sum(map(key_bytes, key))
    return sys.getsizeof(key) + (_array_bytes(key.value) if type(key) is _Identity else 0)


def _snapshot(setting: Any) -> Any:
    """Copies what `setting_key` compares by content. An immutable value is not copied."""
    kind: Any = type(setting)
    # A hashable subclass is taken to be immutable.
    if isinstance(setting, set | np.ndarray | list | dict) and kind.__hash__ is None:
        own: Any = copy.copy(setting)
        for index in _indices(own):
            own[index] = _snapshot(own[index])
        return own
    if isinstance(setting, tuple):
        parts = list(map(_snapshot, setting))
        return setting if all(map(operator.is_, parts, setting)) else tuple.__new__(kind, parts)
    if kind.__eq__ is object.__eq__ or isinstance(setting, LEAVES) or _is_hashable(setting):
        return setting
    fields = _field_names(kind)
    return with_own_settings(copy.copy(setting), fields) if fields else setting


def _indices(collection: Any) -> Iterable[Any]:
    """Returns the indices or keys at which a collection may hold a mutable value."""
    if isinstance(collection, np.ndarray):
        return np.ndindex(collection.shape) if collection.dtype == object else ()
    if isinstance(collection, list):
        return range(len(collection))
    return () if isinstance(collection, set) else list(collection)


def with_own_settings(holder: Any, names: Iterable[str]) -> Any:
    """Returns a copy of `holder` with copied settings, or `holder` if none is mutable."""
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
def _is_setting(kind: type, name: str) -> bool:
    """Tells whether an attribute is a setting. Caches and the container's context are not."""
    is_cache = name.startswith("_memoize") or isinstance(getattr(kind, name, None), cached_property)
    return not is_cache and name not in ("_array_context", "_hash_value")


def _setting_names(holder: Any) -> list[str]:
    kind: type = type(holder)
    names = (*getattr(holder, "__dict__", ()), *_slot_names(kind))
    return [name for name in names if _is_setting(kind, name)]


def attribute_names(container: Any) -> Sequence[str]:
    kind: type = type(container)
    return _field_names(kind) or _setting_names(container)
