"""Implements `dagplan.jit`, which compiles a function of arrays with no other package."""

import copy
import dataclasses
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from types import MethodType
from typing import Any, Unpack, overload

import numpy as np

from dagplan import _array
from dagplan.array.core import Array
from dagplan.array.devices import borrow
from dagplan.array.dispatch import is_in_jit
from dagplan.array.values import as_array
from dagplan.arrays import as_constant
from dagplan.errors import ArgumentError
from dagplan.gpus import gpu_of
from dagplan.lazy.graphs import LazyGraph
from dagplan.lazy.planner import Planner
from dagplan.lazy.reasons import Trait
from dagplan.lazy.tracing import SCALARS, Arguments, Builder, Trace, TracedFunction
from dagplan.options import ProgramOptions

_TRACED = (Array, np.ndarray, *SCALARS)
_PYTHON_SCALARS = (bool, int, float, complex)


def _is_leaf(value: Any) -> bool:
    return isinstance(value, _TRACED) or gpu_of(value) is not None


def _is_cached(value: Any, name: str) -> bool:
    return isinstance(getattr(type(value), name, None), cached_property)


def _entries(value: Any) -> Iterable[tuple[Any, Any]] | None:
    """Returns the keys and entries of a container, or None for anything else."""
    if isinstance(value, tuple | list):
        return enumerate(value)
    if isinstance(value, dict):
        return value.items()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        entries = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        # The function can also read attributes that are no fields, such as `__post_init__` sets.
        for name, entry in getattr(value, "__dict__", {}).items():
            if name not in entries and not _is_cached(value, name):
                entries[name] = entry
        return entries.items()
    return None


def _key_of_constant(value: Any) -> Hashable:
    """Any other object could change without the plan's knowing, so it is refused."""
    if value is None or isinstance(value, str | bytes | np.dtype | type) or callable(value):
        return value  # type: ignore[no-any-return]
    hint = ", and dagplan.array.from_dlpack converts it" if hasattr(value, "__dlpack__") else ""
    raise ArgumentError(
        f"an argument or result of a jit function is or holds a {type(value).__name__}; it may hold"
        f" arrays, numbers, strings and functions in tuples, lists, dicts and dataclasses{hint}"
    )


def _flatten(value: Any, leaves: list[Any]) -> Hashable:
    if _is_leaf(value):
        leaves.append(value)
        return _TRACED
    if (entries := _entries(value)) is None:
        return _key_of_constant(value)
    return type(value), *((key, _flatten(entry, leaves)) for key, entry in entries)


def _rebuilt(template: Any, entries: dict[Any, Any]) -> Any:
    if isinstance(template, tuple):
        return tuple.__new__(type(template), entries.values())
    own = copy.copy(template)
    # What a property has cached was computed from the template's entries.
    for name in [name for name in getattr(own, "__dict__", ()) if _is_cached(own, name)]:
        del vars(own)[name]
    for key, entry in entries.items():
        if isinstance(own, list | dict):
            own[key] = entry
        else:
            object.__setattr__(own, key, entry)
    return own


def _builder(value: Any, leaves: list[Any]) -> Builder:
    if _is_leaf(value):
        leaves.append(value)
        return next
    if (entries := _entries(value)) is None:
        _key_of_constant(value)
        return lambda new: value
    parts = {key: _builder(entry, leaves) for key, entry in entries}
    return lambda new: _rebuilt(value, {key: part(new) for key, part in parts.items()})


def _paths(value: Any, name: str) -> Iterator[str]:
    """Yields a name such as "state.u" for each leaf."""
    if _is_leaf(value):
        yield name
    for key, entry in _entries(value) or ():
        yield from _paths(entry, f"{name}.{key}")


class JitFunction(TracedFunction):
    """The callable that `dagplan.jit` returns."""

    def __init__(
        self, function: Callable[..., Any], static: Collection[str], options: ProgramOptions
    ) -> None:
        super().__init__(Planner(options), function)
        self._static: set[int | str] = {static} if isinstance(static, str) else set(static)
        if self._static:
            if unknown := self._static.difference(self.signature.parameters):
                raise ArgumentError(f"'{self.name}' has no parameter '{unknown.pop()}'")
            named = self.positional_names().items()
            self._static |= {k for k, name in named if name in self._static}

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def _traced(self, arguments: Arguments) -> Arguments:
        return {key: each for key, each in arguments.items() if key not in self._static}

    def flatten(self, arguments: Arguments, leaves: list[Any]) -> list[Hashable]:
        # The text tells 1 from 1.0 and 0.0 from -0.0, which are equal.
        fixed = [(key, each, repr(each)) for key, each in arguments.items() if key in self._static]
        return [*fixed, _flatten(self._traced(arguments), leaves)]

    def traits(self, key: int | str, path: str, argument: Any) -> Iterator[tuple[str, Trait]]:
        if key in self._static:
            yield path, Trait.of_setting(argument, (argument, repr(argument)))
        elif _is_leaf(argument):
            yield path, self.leaf_trait(argument)
        elif (entries := _entries(argument)) is None:
            yield path, Trait.of_setting(argument, argument)
        else:
            parts = dict(entries)
            yield path, Trait.of_container(argument, parts)
            for name, entry in parts.items():
                yield from self.traits(key, f"{path}.{name}", entry)

    def argument_builder(self, arguments: Arguments, leaves: list[Any]) -> Builder:
        build = _builder(self._traced(arguments), leaves)
        return lambda new: arguments | build(new)

    def run(self, arguments: Arguments) -> Any:
        before: list[Any] = []
        after: list[Any] = []
        structure = _flatten(self._traced(arguments), before)
        token = is_in_jit.set(True)
        try:
            result = super().run(arguments)
        finally:
            is_in_jit.reset(token)
        if _flatten(self._traced(arguments), after) != structure or [*map(id, before)] != [
            *map(id, after)
        ]:
            raise ArgumentError(
                f"'{self.name}' replaces an entry of a container among its arguments, which its"
                " caller would not see; return the new value, or write into the array with [...]"
            )
        return result

    def result_builder(self, result: Any, leaves: list[Any]) -> Builder:
        build = _builder(result, leaves)
        for k, leaf in enumerate(leaves):
            if isinstance(leaf, np.ndarray):
                leaves[k] = _array.data(as_constant("a result", leaf.copy()))
            elif not isinstance(leaf, _TRACED):
                leaves[k] = as_array(leaf)
        return build

    def template_builder(self, template: Any) -> Builder:
        return _builder(template, [])

    def stand_in(self, name: object, leaf: Any) -> Any:
        like = leaf if isinstance(leaf, Array) else self.data_of(leaf)[0]
        array = _array.argument(name, like.shape, like.dtype, type(leaf) in _PYTHON_SCALARS)
        array._is_scalar = leaf._is_scalar if isinstance(leaf, Array) else isinstance(leaf, SCALARS)
        return array

    def data_of(self, leaf: Any) -> tuple[Any, Hashable]:
        data = as_constant("an argument", leaf) if isinstance(leaf, _TRACED) else borrow(leaf)
        kind: type = type(leaf)
        if kind in _PYTHON_SCALARS:
            return data, (kind, data.dtype)
        return data, (data.shape, data.dtype, isinstance(leaf, SCALARS))

    def evaluate(self, arrays: Sequence[Any]) -> list[Any]:
        # The function's own options, such as inexact arithmetic, must not reach its arguments.
        # Its check must, or an overflow in one would pass for an intended infinity.
        own = self.planner
        return Planner.evaluate_anywhere(arrays, check=own.check, gpu_options=own.gpu_options)

    def inline(self, arguments: Arguments) -> Any:
        return super().run(arguments)

    def save(
        self,
        folder: str | Path,
        /,
        *args: Any,
        states: Mapping[str, str] | None = None,
        **kwargs: Any,
    ) -> None:
        """Writes the graph of a call with such arguments into `folder`, for `dagplan plan`.

        An input has the name of its parameter, and the output is "result". Within a container
        the keys follow, as in "result.0". `states` gives the output that feeds back to each of
        some inputs. An argument that the function writes to is a state as well.
        """
        arguments = self.bind(args, kwargs)
        names = [
            path
            for key, each in self._traced(arguments).items()
            for path in _paths(each, self.positional_names().get(key, str(key)))
        ]
        trace = Trace(self, arguments)
        results = list(_paths(trace.result, "result"))
        written = {names[k]: f"{names[k]}.next" for k in trace.written}
        outputs = [*(results[k] for k in trace.arrays), *written.values()]
        graph = LazyGraph(trace.graph, outputs, [names[k] for k in trace.inputs])
        for name, output in (written | dict(states or {})).items():
            if name not in names or output not in outputs:
                raise ArgumentError(f"a state needs an input of {names} and an output of {outputs}")
            # An array that each step overwrites whole carries nothing to the next.
            if names.index(name) in trace.inputs:
                graph.states.append({"input": name, "output": output, "contents": "value"})
        graph.save(folder)


@overload
def jit(
    function: Callable[..., Any],
    /,
    *,
    static: Collection[str] = (),
    **options: Unpack[ProgramOptions],
) -> JitFunction: ...
@overload
def jit(
    *, static: Collection[str] = (), **options: Unpack[ProgramOptions]
) -> Callable[[Callable[..., Any]], JitFunction]: ...
def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    static: Collection[str] = (),
    **options: Unpack[ProgramOptions],
) -> Any:
    """Compiles a function of arrays, or of tuples, lists, dicts and dataclasses of them.

    It is traced and planned once for each combination of shapes and dtypes. Numbers are passed at
    run time, except for the parameters named in `static`, which get a plan for each value.
    `options` are those of the array contexts.
    """
    compile_ = partial(JitFunction, static=static, options=options)
    return compile_ if function is None else compile_(function)
