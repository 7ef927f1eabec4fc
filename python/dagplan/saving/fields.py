"""Names the arrays and scalars in a container, and builds the container again with new values."""

import copy
import dataclasses
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagplan import _array
from dagplan.array.core import Array
from dagplan.array.values import NUMBERS, as_array, is_foreign_array
from dagplan.arrays import DTYPES, ArraySpec, as_constant, host_view, read_only
from dagplan.errors import ArgumentError, Error, check_name

Evaluate = Callable[[list[Any]], list[Any]]
_Build = Callable[[Mapping[str, NDArray[Any]]], Any]

# These are part of a container's structure, and are not saved.
_LABELS = (type(None), str, bytes, Enum, np.dtype)


def _is_leaf(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return not value.dtype.hasobject
    return isinstance(value, (Array, *NUMBERS)) or is_foreign_array(value)


def _is_function(value: Any) -> bool:
    """Any other object that can be called may hold arrays that change."""
    is_wrapper = callable(value) and hasattr(value, "__wrapped__")
    return is_wrapper or inspect.isroutine(value) or isinstance(value, type | partial | np.ufunc)


def _is_array_container(value: Any) -> bool:
    """A program that has such a container has imported arraycontext."""
    library = sys.modules.get("arraycontext")
    return library is not None and bool(library.is_array_container_type(type(value)))


def _is_cache(value: Any, name: str) -> bool:
    is_cached = isinstance(getattr(type(value), name, None), cached_property)
    return is_cached or name.startswith("_memoize")


def _attributes(value: Any) -> dict[str, Any]:
    """Takes the fields that arraycontext leaves out too, since a number may be among them."""
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    others = getattr(value, "__dict__", {})
    return fields | {name: each for name, each in others.items() if not _is_cache(value, name)}


def _with_attributes(template: Any, entries: dict[Any, Any]) -> Any:
    own = copy.copy(template)
    for name in [name for name in getattr(own, "__dict__", ()) if _is_cache(own, name)]:
        del vars(own)[name]
    for name, entry in entries.items():
        object.__setattr__(own, name, entry)
    return own


def _with_items(template: Any, entries: dict[Any, Any]) -> Any:
    if isinstance(template, tuple):
        return tuple.__new__(type(template), entries.values())
    try:
        own = copy.copy(template)
        for key, entry in entries.items():
            own[key] = entry
    except (AttributeError, TypeError):
        # Some subclasses of dict cannot be changed.
        return type(template)(entries)
    return own


def _deserialized(template: Any, entries: dict[Any, Any]) -> Any:
    return sys.modules["arraycontext"].deserialize_container(template, list(entries.items()))


def _parts(value: Any) -> tuple[Iterable[tuple[Any, Any]], Callable[..., Any]] | None:
    """Returns a container's keys with their entries, and the function that replaces those."""
    if isinstance(value, np.ndarray):
        return np.ndenumerate(value), _with_items
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return zip(value._fields, value, strict=True), _with_items
    if isinstance(value, tuple | list):
        return enumerate(value), _with_items
    if isinstance(value, dict):
        return value.items(), _with_items
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _attributes(value).items(), _with_attributes
    if _is_array_container(value):
        return sys.modules["arraycontext"].serialize_container(value), _deserialized
    return None


def _like(leaf: Any, value: NDArray[Any]) -> Any:
    """Returns `value` as the kind of array or scalar that `leaf` is."""
    if type(leaf) is np.ndarray and leaf.flags.c_contiguous:
        return value.astype(leaf.dtype, copy=False)
    if isinstance(leaf, np.ndarray):
        # The order in memory decides how NumPy's sums round, and a subclass has its own arithmetic.
        own = leaf.copy(order="K")
        np.asarray(own)[...] = value
        return own
    if isinstance(leaf, NUMBERS):
        return value[()] if isinstance(leaf, np.generic) else type(leaf)(value.item())
    if not isinstance(leaf, Array):
        return dataclasses.replace(leaf, data=read_only(value))
    array = _array.data(read_only(value))
    array._is_scalar, array._tags = leaf._is_scalar, leaf._tags
    return array


class Fields:
    """The arrays and scalars of a container, under names such as "cv.momentum.0.0"."""

    def __init__(self, container: Any, name_of_leaf: str = "state") -> None:
        """A container that is itself an array has the one field `name_of_leaf`."""
        self.leaves: dict[str, Any] = {}
        self.specs: dict[str, ArraySpec] = {}
        self.labels: dict[str, Any] = {}
        self.groups: dict[str, tuple[str, int, int]] = {}
        """Each array of a `DOFArray` has the name of that, its own group and the count of them."""
        self.build = self._add(container, name_of_leaf if _is_leaf(container) else "", False)
        """Returns a new container, with the given value for each name."""

    def _add_leaf(self, leaf: Any, name: str) -> _Build:
        check_name("a field", name)
        if name in self.leaves:
            raise ArgumentError(f"two fields are named '{name}'")
        if is_foreign_array(leaf) and not hasattr(leaf, "thawed"):
            leaf = as_array(leaf)
        is_on_host = isinstance(leaf, (np.ndarray, *NUMBERS))
        array = host_view(leaf, f"field '{name}'") if is_on_host else leaf
        spec = ArraySpec(array.shape, array.dtype.newbyteorder("="))
        if spec.dtype not in DTYPES:
            kind = "more than 64 bits" if isinstance(leaf, int) else f"the dtype {array.dtype}"
            raise ArgumentError(f"field '{name}' has {kind}, which a checkpoint cannot hold")
        self.leaves[name], self.specs[name] = leaf, spec
        return lambda values: _like(leaf, values[name])

    def _add(self, value: Any, name: str, may_be_setting: bool) -> _Build:
        """The settings of an array container, such as a gas model, are kept as they are."""
        if _is_leaf(value):
            return self._add_leaf(value, name)
        if isinstance(value, _LABELS):
            self.labels[name] = value
            return lambda values: value
        if (parts := _parts(value)) is None:
            if not may_be_setting and not _is_function(value):
                raise ArgumentError(
                    f"field '{name}' is a {type(value).__name__}, which cannot be saved; a state"
                    " holds arrays and numbers in tuples, lists, dicts, dataclasses, object arrays"
                    " and array containers"
                )
            return lambda values: value
        entries, replace = parts
        may_be_setting |= replace is _with_attributes and _is_array_container(value)
        dof_array = getattr(sys.modules.get("meshmode.dof_array"), "DOFArray", ())
        builds = {}
        for key, entry in entries:
            words = map(str, key if isinstance(key, tuple) else [key])
            own = ".".join([name, *words] if name else words)
            builds[key] = self._add(entry, own, may_be_setting)
            if isinstance(value, dof_array):
                self.groups[own] = name, len(builds) - 1, len(value)
        return lambda values: replace(value, {key: each(values) for key, each in builds.items()})

    def values(self, evaluate: Evaluate) -> dict[str, NDArray[Any]]:
        """Returns each field as a dense array. One plan evaluates all the lazy ones."""
        lazy = {name: leaf for name, leaf in self.leaves.items() if isinstance(leaf, Array)}
        evaluated = dict(zip(lazy, evaluate(list(lazy.values())), strict=True))
        return {
            name: as_constant(name, evaluated.get(name, leaf.data if _is_frozen(leaf) else leaf))
            for name, leaf in self.leaves.items()
        }

    def check_structure(self, specs: Mapping[str, ArraySpec], labels: Mapping[str, Any]) -> None:
        """Raises an Error that names a field, unless these are the first state's."""
        for name in {**specs, **self.specs}:
            now, first = self.specs.get(name, "absent"), specs.get(name, "absent")
            if now != first:
                raise Error(
                    f"schema_mismatch: state '{name}': it is {now}, and was {first} at first"
                )
        for name in {**labels, **self.labels}:
            before, after = (
                repr(each[name]) if name in each else "nothing" for each in (labels, self.labels)
            )
            if (name in labels, labels.get(name)) != (name in self.labels, self.labels.get(name)):
                raise Error(
                    f"schema_mismatch: field '{name}' has changed from {before} to {after}, and a"
                    " checkpoint holds only arrays and numbers"
                )


def _is_frozen(leaf: Any) -> bool:
    return hasattr(type(leaf), "thawed")
