"""Implements a context's `compile`: it traces and plans a function once for each signature."""

import inspect
import itertools
import re
from collections.abc import Callable, Hashable
from functools import partial, update_wrapper
from typing import Any, Protocol

import numpy as np
import pytato as pt
from arraycontext import with_array_context

from dagplan.arrays import read_only
from dagplan.context.containers import builder, flatten
from dagplan.context.frozen import FrozenArray, wrap
from dagplan.context.settings import key_bytes
from dagplan.lazy.cache import PlanCache
from dagplan.lazy.planner import Planner, UnboundPlaceholderError

_traces = itertools.count()
_WITH_DATA = (pt.DataWrapper, FrozenArray)
_SCALARS = (int, float, complex, np.number, np.bool_)


class _Context(Protocol):
    """The members of an array context that a compiled function uses."""

    _planner: Planner
    _compile_trace_callback: Callable[[Any, str, Any], None]

    def thaw(self, array: Any) -> Any: ...
    def _transformed(self, arrays: dict[str, Any]) -> dict[str, Any]: ...


def _placeholder(name: str, leaf: Any) -> Any:
    if leaf is None:
        return None
    if isinstance(leaf, (*_SCALARS, np.ndarray)):
        tags = frozenset({pt.tags.ForceValueArgTag()})
        return pt.make_placeholder(name, (), np.asarray(leaf).dtype, tags=tags)
    return pt.make_placeholder(name, leaf.shape, leaf.dtype, axes=leaf.axes, tags=leaf.tags)


def _qualified_name(function: Any) -> str:
    """Names a function by where it is defined, so that all ranks give it the same name."""
    while isinstance(function, partial):
        function = function.func
    named = inspect.unwrap(function) if hasattr(function, "__qualname__") else type(function)
    name = f"'{named.__module__}.{named.__qualname__}'"
    return f"{name} of line {named.__code__.co_firstlineno}" if "<lambda>'" in name else name


class _Specialization:
    """The plan for one signature: the structure, shapes, dtypes and settings of the arguments."""

    def __init__(self, owner: "CompiledFunction", arguments: dict[int | str, Any]) -> None:
        actx = owner.actx
        # The prefix tells these placeholders from those of an enclosing trace.
        prefix = f"argument{next(_traces)}_"
        leaves: list[Any] = []
        traced = {}
        for key, argument in arguments.items():
            first = len(leaves)
            build = builder(argument, leaves)
            own = list(enumerate(leaves[first:], first))
            traced[key] = build(_placeholder(f"{prefix}{k}", leaf) for k, leaf in own)
            if any(isinstance(leaf, FrozenArray) for _, leaf in own):
                traced[key] = with_array_context(traced[key], actx)
        result = owner.function(
            *(value for key, value in traced.items() if isinstance(key, int)),
            **{key: value for key, value in traced.items() if isinstance(key, str)},
        )
        actx._compile_trace_callback(owner.function, "post_trace", result)

        results: list[Any] = []
        build = builder(result, results)
        for leaf in results:
            if not isinstance(leaf, (pt.Array, FrozenArray, *_SCALARS)) and leaf is not None:
                raise TypeError(
                    f"the compiled function '{owner.name}' returns a {type(leaf).__name__}, which"
                    " is neither an array of this context, nor a container, nor a scalar"
                )
        arrays = {str(k): leaf for k, leaf in enumerate(results) if isinstance(leaf, pt.Array)}
        arrays = actx._transformed(arrays)
        self._fixed = [None if str(k) in arrays else leaf for k, leaf in enumerate(results)]
        # The template must not keep the DAG alive.
        template = build(_placeholder("result", leaf) for leaf in results)
        self._build = builder(template, [], isolated=True)
        self.plan = actx._planner.compile(arrays, owner.name, owner.identity) if arrays else None
        inputs = self.plan.function.inputs if self.plan else {}
        outputs = self.plan.function.outputs if self.plan else {}
        if captured := [name for name in inputs if not name.startswith(prefix)]:
            raise UnboundPlaceholderError(
                f"'{owner.name}' reads the placeholder '{captured[0]}', which is not its argument"
            )
        self._inputs = [int(name.removeprefix(prefix)) for name in inputs]
        self._outputs = [(int(name), arrays[name].axes, arrays[name].tags) for name in outputs]

    def held_bytes(self) -> int:
        frozen = sum(leaf.data.nbytes for leaf in self._fixed if isinstance(leaf, FrozenArray))
        return frozen + (self.plan.held_bytes if self.plan else 0)

    def __call__(self, owner: "CompiledFunction", values: list[Any]) -> Any:
        results = list(self._fixed)
        if self.plan is not None:
            arguments = [values[k] for k in self._inputs]
            computed = owner.actx._planner.call(self.plan, arguments, owner.identity)
            for (k, axes, tags), data in zip(self._outputs, computed, strict=True):
                results[k] = wrap(read_only(data), axes, tags)
        return self._build(iter(results))


class CompiledFunction:
    """The callable that `DagplanArrayContext.compile` returns."""

    def __init__(self, actx: _Context, function: Callable[..., Any]) -> None:
        update_wrapper(self, function, updated=())
        self.actx = actx
        self.function = function
        named = getattr(function, "func", function)
        self.name = re.sub(r"\W", "", getattr(named, "__name__", type(named).__name__))
        self.identity = actx._planner.identities.add(_qualified_name(function))
        # Ranks evict the same plans only if they make the same calls, which holds only among the
        # ranks that share those plans. So each set of ranks has a cache of its own.
        self._caches: dict[tuple[int, ...], PlanCache[_Specialization]] = {}

    @property
    def plans(self) -> list[Any]:
        """The `dagplan.Function` of each signature that is cached."""
        kept = (known.plan for cache in self._caches.values() for known in cache.values())
        return [plan.function for plan in kept if plan is not None]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        arguments: dict[int | str, Any] = dict(enumerate(args))
        if kwargs:
            arguments |= sorted(kwargs.items())
        values: list[Any] = []
        try:
            known = self._specialize(arguments, values)
        except BaseException as error:
            self.actx._planner.record_failure(self.identity.name, error)
            raise
        if known is not None:
            return known(self, values)
        # The call is part of a function being traced, and joins that function's plan.
        return self.function(
            *map(self._thawed, args), **{name: self._thawed(a) for name, a in kwargs.items()}
        )

    def _specialize(
        self, arguments: dict[int | str, Any], values: list[Any]
    ) -> _Specialization | None:
        """Appends the arguments' data to `values`. Returns None within a trace, which has none."""
        signature: list[Hashable] = [(key, flatten(a, values)) for key, a in arguments.items()]
        try:
            self._to_data(values, signature)
        except UnboundPlaceholderError:
            return None
        key = tuple(signature)
        for cache in self._caches.values():
            if (known := cache.get(key)) is not None:
                return known
        known = _Specialization(self, arguments)
        group = known.plan.group if known.plan else None
        cache = self._caches.setdefault(group.members if group else (), PlanCache())
        # The results' template has a copy of the settings that are in the key.
        size = known.held_bytes() + 2 * key_bytes(key)
        cache.put(key, known, size, group.largest if group else list)
        return known

    def _thawed(self, argument: Any) -> Any:
        leaves: list[Any] = []
        flatten(argument, leaves)
        is_frozen = any(isinstance(leaf, FrozenArray) for leaf in leaves)
        return self.actx.thaw(argument) if is_frozen else argument

    def _to_data(self, leaves: list[Any], signature: list[Hashable]) -> None:
        """Replaces each leaf by its value, and appends its type to `signature`."""
        lazy = {}
        for k, leaf in enumerate(leaves):
            if isinstance(leaf, _WITH_DATA):
                data = leaves[k] = leaf.data
                signature.append((data.shape, data.dtype))
            elif isinstance(leaf, _SCALARS) or (type(leaf) is np.ndarray and leaf.ndim == 0):
                data = leaves[k] = np.asarray(leaf)
                signature.append(data.dtype.char)
            elif isinstance(leaf, pt.Array):
                lazy[str(k)] = leaf
                signature.append((leaf.shape, np.dtype(leaf.dtype)))
            elif leaf is None:
                signature.append(None)
            else:
                raise TypeError(
                    f"an argument of the compiled function '{self.name}' is or holds a"
                    f" {type(leaf).__name__}; use from_numpy for a NumPy array, and bind"
                    " anything but arrays and scalars before compiling"
                )
        if lazy:
            for name, data in self.actx._planner.evaluate(self.actx._transformed(lazy)).items():
                leaves[int(name)] = data
