"""Takes array containers apart and puts them together, cheaply enough for every step."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from arraycontext import NotAnArrayContainerError, deserialize_container, serialize_container

from dagplan.array.core import Array
from dagplan.context.settings import LEAVES, attribute_names, setting_key, with_own_settings


def group_arrays(value: Any) -> tuple[Array, ...] | None:
    """Returns the arrays of a plain `DOFArray` of dagplan's arrays, or None for anything else.

    Nearly every container ends in these, so it pays to bypass arraycontext's dispatch for them.
    """
    kind = getattr(sys.modules.get("meshmode.dof_array"), "DOFArray", None)
    if type(value) is not kind or len(value.__dict__) != 2:
        return None
    for array in value._data:
        if type(array) is not Array:
            return None
    return value._data  # type: ignore[no-any-return]


def with_group_arrays(like: Any, arrays: Iterable[Any]) -> Any:
    """Returns a `DOFArray` of the same context, without the checks of its constructor."""
    new = object.__new__(type(like))
    new._array_context, new._data = like._array_context, tuple(arrays)
    return new


def entries_of(value: Any) -> Any:
    """Returns the keys and entries of a container, or None for anything else."""
    if isinstance(value, LEAVES):
        return None
    try:
        return list(serialize_container(value))
    except NotAnArrayContainerError:
        return None


def _is_only_storage(settings: list[tuple[str, Any]], entries: list[tuple[Any, Any]]) -> bool:
    """Tells whether the only setting is the tuple of the entries, as in a `DOFArray`.

    Making a key for that tuple would add no information, and would double the cost of a call.
    """
    (_, first), *others = settings
    if others or type(first) is not tuple:
        return False
    return list(map(id, first)) == [id(entry) for _, entry in entries]


def flatten(value: Any, leaves: list[Any]) -> Hashable:
    """Appends the leaves of `value`, and returns a key for all else that a function can read."""
    if (arrays := group_arrays(value)) is not None:
        leaves += arrays
        kind: Any = type(value)
        return kind, len(arrays)
    if type(value) is np.ndarray and value.dtype.hasobject:
        return np.ndarray, value.shape, *[flatten(entry, leaves) for entry in value.flat]
    entries = entries_of(value)
    if entries is None:
        leaves.append(value)
        return None
    parts = {key: flatten(entry, leaves) for key, entry in entries}
    kind = type(value)
    names = attribute_names(value)
    settings = [(name, getattr(value, name, None)) for name in names if name not in parts]
    if settings and not _is_only_storage(settings, entries):
        # An entry that is not itself an attribute is nested in one, whose key must skip it.
        within = {id(entry) for key, entry in entries if key not in names}
        return kind, *parts.items(), setting_key(settings, within)
    if settings and all(part is None for part in parts.values()):
        # A `DOFArray` has one key, whether its arrays are frozen or not.
        return kind, len(parts)
    return kind, *parts.items()


def builder(
    value: Any, leaves: list[Any], *, isolated: bool = False
) -> Callable[[Iterator[Any]], Any]:
    """Appends the leaves of `value`, and returns a function that rebuilds it from other leaves.

    An `isolated` builder shares no mutable setting with `value` or with the containers it builds.
    """
    if (arrays := group_arrays(value)) is not None:
        leaves += arrays
        return lambda new: with_group_arrays(value, islice(new, len(arrays)))
    entries = entries_of(value)
    if entries is None:
        leaves.append(value)
        return next
    parts = [(key, builder(entry, leaves, isolated=isolated)) for key, entry in entries]
    if isolated:
        keys = dict(entries)
        names = [name for name in attribute_names(value) if name not in keys]
        if (kept := with_own_settings(value, names)) is not value:
            return lambda new: _rebuilt(with_own_settings(kept, names), parts, new)
    return lambda new: _rebuilt(value, parts, new)


def _rebuilt(template: Any, parts: list[tuple[Any, Any]], new: Iterator[Any]) -> Any:
    return deserialize_container(template, [(key, build(new)) for key, build in parts])
