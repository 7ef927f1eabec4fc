"""A container's settings: its attributes that are not arrays, which a traced function can read."""

import copy
import dataclasses
import inspect
import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cache, cached_property
from typing import Any

import numpy as np
import pytato as pt
from arraycontext import ArrayContext

from dagplan.context.frozen import FrozenArray

_SCALARS = (int, float, complex)
LEAVES = (pt.Array, FrozenArray, *_SCALARS)
_PLAIN_VALUES = (*_SCALARS, str, Enum, np.generic, np.ndarray)


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(f.name for f in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else ()


class _Identity:
    """Equal for one object, which it holds so that no other gets its address."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.value is self.value


def _is_hashable(setting: Any) -> bool:
    try:
        hash(setting)
    except TypeError:
        return False
    return True


def setting_key(setting: Any, entries: set[int]) -> Hashable:
    """Equal only for settings that a function cannot tell apart. `entries` are no settings."""
    kind: Any = type(setting)
    if isinstance(setting, (*_SCALARS, np.number)):
        # Equality would take 0.0 for -0.0, and find each NaN new.
        return kind, repr(setting)
    if id(setting) in entries or isinstance(setting, ArrayContext):
        return None
    if isinstance(setting, np.ndarray):
        items = setting.tobytes() if setting.dtype != object else list(setting.flat)
        return setting.shape, setting.dtype, setting_key(items, entries)
    if isinstance(setting, tuple | list | set | Mapping):
        parts = setting.items() if isinstance(setting, Mapping) else setting
        return kind, *(setting_key(part, entries) for part in parts)
    if kind.__eq__ is object.__eq__ or isinstance(setting, LEAVES):
        return _Identity(setting)
    if _is_hashable(setting):
        return kind, setting
    if fields := [getattr(setting, name) for name in _field_names(kind)]:
        return kind, setting_key(fields, entries)
    return _Identity(setting)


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


@cache
def _slot_names(kind: type) -> list[str]:
    return [name for name, _ in inspect.getmembers_static(kind, inspect.ismemberdescriptor)]


def attribute_names(container: Any) -> Sequence[str]:
    """Without caches: cached properties, and private attributes that are not plain values."""
    kind: type = type(container)
    if fields := _field_names(kind):
        return fields
    names = []
    for name in (*getattr(container, "__dict__", ()), *_slot_names(kind)):
        if name[0] == "_":
            if isinstance(getattr(container, name, None), _PLAIN_VALUES):
                names.append(name)
        elif not isinstance(getattr(kind, name, None), cached_property):
            names.append(name)
    return names
