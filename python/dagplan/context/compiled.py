"""Implements a context's `compile`, whose containers are arraycontext's."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, Protocol

import numpy as np
import pytato as pt
from arraycontext import with_array_context

from dagplan import _array
from dagplan.array.core import Array
from dagplan.array.devices import borrow
from dagplan.context.containers import builder, entries_of, flatten
from dagplan.context.frozen import FrozenArray
from dagplan.context.settings import attribute_names, key_bytes, setting_key
from dagplan.gpus import gpu_of
from dagplan.lazy.from_pytato import from_pytato
from dagplan.lazy.planner import Planner
from dagplan.lazy.reasons import Trait
from dagplan.lazy.tracing import SCALARS, Arguments, Builder, TracedFunction

_OWN = frozenset({Array, FrozenArray, float, np.float64})


class _Context(Protocol):
    """The members of an array context that a compiled function uses."""

    _planner: Planner
    _compile_trace_callback: Callable[[Any, str, Any], None]

    def thaw(self, array: Any) -> Any: ...


def replace_pytato(leaves: list[Any]) -> None:
    """Replaces pytato's arrays by dagplan's, all together because they may share nodes."""
    if _OWN.issuperset(map(type, leaves)):
        return
    if foreign := [k for k, leaf in enumerate(leaves) if isinstance(leaf, pt.Array)]:
        for k, array in zip(foreign, from_pytato([leaves[k] for k in foreign]), strict=True):
            leaves[k] = array


def _has_frozen(argument: Any) -> bool:
    leaves: list[Any] = []
    flatten(argument, leaves)
    return any(isinstance(leaf, FrozenArray) for leaf in leaves)


class CompiledFunction(TracedFunction):
    """The callable that `DagplanArrayContext.compile` returns."""

    def __init__(self, actx: _Context, function: Callable[..., Any]) -> None:
        super().__init__(actx._planner, function)
        self.actx = actx

    def flatten(self, arguments: Arguments, leaves: list[Any]) -> list[Hashable]:
        key: list[Hashable] = [(key, flatten(each, leaves)) for key, each in arguments.items()]
        replace_pytato(leaves)
        return key

    def traits(self, key: int | str, path: str, argument: Any) -> Iterator[tuple[str, Trait]]:
        if (entries := entries_of(argument)) is None:
            if isinstance(argument, pt.Array):
                shape = argument.shape
                yield path, Trait.of_leaf(argument, (shape, argument.dtype, shape == ()))
            else:
                yield path, self.leaf_trait(argument)
            return
        parts = dict(entries)
        yield path, Trait.of_container(argument, parts)
        for name, entry in parts.items():
            yield from self.traits(key, f"{path}.{name}", entry)
        within = set(map(id, parts.values()))
        for name in attribute_names(argument):
            if name not in parts:
                setting = getattr(argument, name, None)
                yield f"{path}.{name}", Trait.of_setting(setting, setting_key(setting, within))

    def argument_builder(self, arguments: Arguments, leaves: list[Any]) -> Builder:
        parts = {key: builder(each, leaves) for key, each in arguments.items()}

        def build(new: Any) -> Arguments:
            built = {key: part(new) for key, part in parts.items()}
            frozen = [key for key, each in arguments.items() if _has_frozen(each)]
            return built | {key: with_array_context(built[key], self.actx) for key in frozen}

        return build

    def result_builder(self, result: Any, leaves: list[Any]) -> Builder:
        build = builder(result, leaves)
        replace_pytato(leaves)
        for leaf in leaves:
            if not isinstance(leaf, (Array, FrozenArray, *SCALARS)) and leaf is not None:
                raise TypeError(
                    f"the compiled function '{self.name}' returns a {type(leaf).__name__}, which"
                    " is neither an array of this context, nor a container, nor a scalar"
                )
        return build

    def template_builder(self, template: Any) -> Builder:
        return builder(template, [], isolated=True)

    def stand_in(self, name: object, leaf: Any) -> Any:
        if leaf is None:
            return None
        has_tags = isinstance(leaf, (Array, FrozenArray, pt.Array))
        like: Any = leaf if has_tags else self.data_of(leaf)[0]
        array = _array.argument(name, like.shape, like.dtype, False)
        array._is_scalar = leaf._is_scalar if isinstance(leaf, Array) else like.shape == ()
        array._tags = (leaf.axes, leaf.tags) if has_tags else None
        return array

    def data_of(self, leaf: Any) -> tuple[Any, Hashable]:
        if isinstance(leaf, FrozenArray):
            return leaf.data, (leaf.shape, leaf.dtype, leaf.ndim == 0)
        if isinstance(leaf, SCALARS) or (type(leaf) is np.ndarray and leaf.ndim == 0):
            data = np.asarray(leaf)
            return data, ((), data.dtype, True)
        if leaf is None:
            return None, None
        if gpu_of(leaf) is not None:
            value = borrow(leaf)
            return value, (value.shape, value.dtype, value.ndim == 0)
        raise TypeError(
            f"an argument of the compiled function '{self.name}' is or holds a"
            f" {type(leaf).__name__}; use from_numpy for a NumPy array, and bind"
            " anything but arrays and scalars before compiling"
        )

    def inline(self, arguments: Arguments) -> Any:
        thaw = self.actx.thaw
        return self.run({key: thaw(a) if _has_frozen(a) else a for key, a in arguments.items()})

    def on_trace(self, result: Any) -> None:
        self.actx._compile_trace_callback(self.function, "post_trace", result)

    def key_bytes(self, key: Hashable) -> int:
        # The results' template has a copy of the settings that are in the key.
        return 2 * key_bytes(key)
