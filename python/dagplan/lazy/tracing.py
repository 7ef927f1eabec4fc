"""Traces a function once for each signature of its arguments, and calls the plans.

`dagplan.jit` and a context's `compile` differ only in their containers and in their scalars.
"""

import inspect
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dagplan import _array
from dagplan._array import Handle
from dagplan.array.views import may_share_elements, store
from dagplan.errors import ArgumentError
from dagplan.lazy.cache import EVICTED, PlanCache
from dagplan.lazy.closures import Closure
from dagplan.lazy.graphs import LazyGraph
from dagplan.lazy.ordering import counting_apart
from dagplan.lazy.origins import trace_origins_of_calls
from dagplan.lazy.planner import Planner, UnboundPlaceholderError
from dagplan.lazy.reasons import History, Trait
from dagplan.watch.activity import Activity, Kind, Subject

SCALARS = (int, float, complex, np.number, np.bool_)
Arguments = dict[int | str, Any]
Builder = Callable[[Iterator[Any]], Any]
"""Returns a container like some other, whose leaves it takes from an iterator."""

_traces = itertools.count(1)


class _Argument(NamedTuple):
    """Names a leaf of the arguments. The trace tells it from those of an enclosing function."""

    trace: int
    leaf: int

    def __str__(self) -> str:
        return f"argument {self.leaf}"


def _definition(function: Any) -> Any:
    """Returns the function or the class that a callable stands for."""
    while isinstance(function, partial):
        function = function.func
    return inspect.unwrap(function) if hasattr(function, "__qualname__") else type(function)


def _place_of_definition(function: Any) -> str:
    named = _definition(function)
    code = getattr(named, "__code__", None)
    return f"{Path(code.co_filename).name}:{code.co_firstlineno}" if code else str(named.__module__)


def _qualified_name(function: Any) -> str:
    """Names a function by where it is defined, so that all ranks give it the same name."""
    named = _definition(function)
    name = f"'{named.__module__}.{named.__qualname__}'"
    return f"{name} of line {named.__code__.co_firstlineno}" if "<lambda>'" in name else name


class Trace:
    """The graph of one call, whose outputs are its results and then the arguments it wrote to."""

    def __init__(self, owner: "TracedFunction", arguments: Arguments) -> None:
        number, first_node = next(_traces), _array.next_node_number()
        self.closure = Closure()
        enclosing = _array.swap_trace(number)
        try:
            with counting_apart(), self.closure.recording():
                leaves: list[Any] = []
                build = owner.argument_builder(arguments, leaves)
                traced = [
                    owner.stand_in(_Argument(number, k), each) for k, each in enumerate(leaves)
                ]
                self.result = owner.run(build(iter(traced)))
                self.leaves: list[Any] = []
                self.build = owner.result_builder(self.result, self.leaves)
        finally:
            _array.swap_trace(enclosing)
        self.arrays = [k for k, leaf in enumerate(self.leaves) if isinstance(leaf, Handle)]
        self.written = [k for k, each in enumerate(traced) if getattr(each, "_writes", 0)]
        self.outputs = [self.leaves[k] for k in self.arrays] + [traced[k] for k in self.written]

        self.graph = _array.Graph(self.outputs, False)
        # A message from before the trace belongs to the program, and must run only once.
        if earlier := self.graph.older_messages(first_node):
            owner.evaluate(earlier)
            self.graph = _array.Graph(self.outputs, False)
        for name in self.graph.arguments():
            if not isinstance(name, _Argument) or name.trace != number:
                raise UnboundPlaceholderError(
                    f"'{owner.name}' reads the placeholder '{name}', which is not its argument"
                )
        self.inputs = [name.leaf for name in self.graph.arguments()]


class _Specialization:
    """The plan for one signature: the structure, shapes, dtypes and settings of the arguments."""

    def __init__(self, owner: "TracedFunction", arguments: Arguments, reason: str) -> None:
        subject = owner.identity.subject
        with Activity(Kind.TRACING, subject):
            trace = Trace(owner, arguments)
            owner.on_trace(trace.result)
        self.plan, self.closure = None, trace.closure
        if trace.outputs:
            outputs = list(map(str, range(len(trace.outputs))))
            with Activity(Kind.PLANNING, subject, reason, lambda: graph.stacks):
                graph = LazyGraph(trace.graph, outputs, list(map(str, trace.inputs)))
                self.plan = owner.planner.compile(
                    graph, len(trace.graph), owner.name, owner.identity, reason
                )
            if owner.planner.check:
                paths = _paths_of_arrays(owner, arguments, trace)
                rank = owner.planner.rank
                trace_origins_of_calls(self.plan.function, graph, rank, owner.name, *paths)
            self._inputs = list(map(int, self.plan.function.inputs))
            self._outputs = list(map(list(self.plan.function.outputs).index, outputs))
        self._arrays = [(k, trace.leaves[k]._tags) for k in trace.arrays]
        # A new result without axes is a scalar, unless it is one of these.
        self._writable = [
            k for k in trace.arrays if trace.leaves[k].ndim == 0 and not trace.leaves[k]._is_scalar
        ]
        self._written = trace.written
        # The template of the results must not keep the graph alive.
        self._fixed = [None if isinstance(leaf, Handle) else leaf for leaf in trace.leaves]
        template = trace.build(map(_without_graph, trace.leaves))
        self._build = owner.template_builder(template)

    def held_bytes(self) -> int:
        frozen = sum(getattr(getattr(leaf, "data", None), "nbytes", 0) for leaf in self._fixed)
        return frozen + (self.plan.held_bytes if self.plan else 0)

    def _fixed_inputs(self, leaves: list[Any]) -> list[int]:
        """Returns the inputs that are lazy or frozen arrays, whose values never change."""
        given = (leaves[k] for k in self._inputs)
        return [k for k, leaf in enumerate(given) if not isinstance(leaf, (np.ndarray, *SCALARS))]

    def __call__(self, owner: "TracedFunction", leaves: list[Any], data: list[Any]) -> Any:
        results: list[Any] = self._fixed.copy()
        self.closure.pass_outwards()
        if self.plan is not None:
            for k in self._written:
                _check_writable(owner.name, leaves, k, self.closure)
            given = [data[k] for k in self._inputs]
            fixed = self._fixed_inputs(leaves) if owner.planner.gpu_options else ()
            computed = _array.results(owner.planner.call(self.plan, given, fixed, owner.identity))
            for (k, tags), position in zip(self._arrays, self._outputs, strict=False):
                results[k] = computed[position]
                results[k]._tags = tags
            for k in self._writable:
                results[k]._is_scalar = False
            for k, position in zip(self._written, self._outputs[len(self._arrays) :], strict=True):
                _write_back(leaves[k], computed[position])
        return self._build(iter(results))


def _paths_of_arrays(
    owner: "TracedFunction", arguments: Arguments, trace: Trace
) -> tuple[list[str], list[str]]:
    """Returns a name such as "state.mass" for each leaf of the arguments, and for each output."""
    given = [path for path, trait in owner._traits_of_call(arguments) if trait.is_leaf]
    results = [path for path, trait in owner.traits(-1, "result", trace.result) if trait.is_leaf]
    return given, [results[k] for k in trace.arrays] + [given[k] for k in trace.written]


def _without_graph(leaf: Any) -> Any:
    if isinstance(leaf, Handle):
        return _array.argument("result", leaf.shape, leaf.dtype, False)
    return leaf


def _check_writable(function: str, leaves: Sequence[Any], k: int, closure: Closure) -> None:
    """A trace treats its arguments as distinct, so one that is written may have no alias."""
    target = leaves[k]
    if not isinstance(target, Handle) and not (
        isinstance(target, np.ndarray) and target.flags.writeable
    ):
        raise ArgumentError(f"'{function}' writes to an argument that is frozen or read-only")
    if any(may_share_elements(target, other) for j, other in enumerate(leaves) if j != k):
        raise ArgumentError(f"'{function}' writes to an argument that shares elements with another")
    if isinstance(target, Handle) and closure.has_elements_of(target):
        raise ArgumentError(f"'{function}' writes to an argument that it also reads from a closure")


def _write_back(target: Any, value: Any) -> None:
    if isinstance(target, Handle):
        store(target, value)
    else:
        target[...] = _array.value(value)


class TracedFunction(ABC):
    """A function that runs as a plan. A subclass says what its containers are."""

    def __init__(self, planner: Planner, function: Callable[..., Any]) -> None:
        update_wrapper(self, function, updated=())
        self.planner, self.function = planner, function
        named = getattr(function, "func", function)
        self.name = re.sub(r"\W", "", getattr(named, "__name__", type(named).__name__))
        subject = Subject(self.name, _place_of_definition(function))
        self.identity = planner.identities.add(_qualified_name(function), subject)
        self._history = History(subject)
        # Ranks evict the same plans only if they make the same calls, which holds only among the
        # ranks that share those plans. So each set of ranks has a cache of its own.
        self._caches: dict[tuple[int, ...], PlanCache[_Specialization]] = {}

    @abstractmethod
    def flatten(self, arguments: Arguments, leaves: list[Any]) -> list[Hashable]:
        """Appends the leaves, and returns a key for all else that the function can read."""

    @abstractmethod
    def traits(self, key: int | str, path: str, argument: Any) -> Iterator[tuple[str, Trait]]:
        """Yields each part of an argument on which the plan depends, with a path from `path`."""

    @abstractmethod
    def argument_builder(self, arguments: Arguments, leaves: list[Any]) -> Builder:
        """Appends the leaves in the order of `flatten`, and returns a builder of arguments."""

    @abstractmethod
    def result_builder(self, result: Any, leaves: list[Any]) -> Builder:
        """Appends the leaves of a traced result, and returns a builder of results."""

    @abstractmethod
    def template_builder(self, template: Any) -> Builder:
        """Returns the builder of the results of all calls, which must share nothing mutable."""

    @abstractmethod
    def stand_in(self, name: object, leaf: Any) -> Any:
        """Returns what the function gets in place of a leaf while it is traced."""

    @abstractmethod
    def data_of(self, leaf: Any) -> tuple[Any, Hashable]:
        """Returns the data and the type of a leaf that is not one of dagplan's arrays."""

    @abstractmethod
    def inline(self, arguments: Arguments) -> Any:
        """Calls the function as part of another that is being traced."""

    def evaluate(self, arrays: Sequence[Any]) -> list[Any]:
        """Returns the values of lazy arrays that the function is given."""
        return self.planner.evaluate(arrays)

    def on_trace(self, result: Any) -> None:  # noqa: B027
        """Is told the result of each trace."""

    def key_bytes(self, key: Hashable) -> int:
        return 0

    @property
    def plans(self) -> list[Any]:
        """The `dagplan.Function` of each signature that is cached."""
        kept = (known.plan for cache in self._caches.values() for known in cache.values())
        return [plan.function for plan in kept if plan is not None]

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function, follow_wrapped=False)

    def positional_names(self) -> dict[Any, str]:
        """Returns the name of each parameter that has a position."""
        parameters = self.signature.parameters.values()
        return dict(enumerate(p.name for p in parameters if p.kind < p.VAR_POSITIONAL))

    def bind(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Arguments:
        """Passes arguments by position where it can, so that both ways share a plan."""
        if not kwargs:
            return dict(enumerate(args))
        bound = self.signature.bind(*args, **kwargs)
        arguments: Arguments = dict(enumerate(bound.args))
        return arguments | dict(sorted(bound.kwargs.items()))

    def run(self, arguments: Arguments) -> Any:
        return self.function(
            *(value for key, value in arguments.items() if isinstance(key, int)),
            **{key: value for key, value in arguments.items() if isinstance(key, str)},
        )

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        leaves: list[Any] = []
        try:
            arguments = self.bind(args, kwargs)
            signature = self.flatten(arguments, leaves)
            data = self._evaluate(leaves, signature)
            known = None if data is None else self._specialize(arguments, tuple(signature))
        except BaseException as error:
            self.planner.record_failure(self.identity.name, error)
            raise
        return (
            self.inline(arguments) if known is None or data is None else known(self, leaves, data)
        )

    def _evaluate(self, leaves: list[Any], signature: list[Hashable]) -> list[Any] | None:
        """Returns the leaves' data, and appends their types. Within a trace there may be none."""
        data: list[Any] = []
        lazy = []
        for leaf in leaves:
            if isinstance(leaf, Handle):
                value = _array.value(leaf)
                signature.append((leaf.shape, leaf.dtype, leaf._is_scalar))
                if value is None:
                    lazy.append(len(data))
            else:
                value, kind = self.data_of(leaf)
                signature.append(kind)
            data.append(value)
        if lazy:
            if any(_array.needs_argument(leaves[k]) for k in lazy):
                return None
            for k, value in zip(lazy, self.evaluate([leaves[k] for k in lazy]), strict=True):
                data[k] = value
        return data

    def _traits_of_call(self, arguments: Arguments) -> Iterator[tuple[str, Trait]]:
        names: dict[int | str, str] = {}
        with suppress(TypeError, ValueError):
            names = self.positional_names()
        for key, value in arguments.items():
            name = names.get(key, key if isinstance(key, str) else f"argument {key}")
            yield from self.traits(key, name, value)

    def leaf_trait(self, leaf: Any) -> Trait:
        kind: Any = leaf._is_scalar if isinstance(leaf, Handle) else self.data_of(leaf)[1]
        if isinstance(leaf, Handle):
            kind = leaf.shape, leaf.dtype, kind
        return Trait.of_leaf(leaf, kind)

    def _specialize(self, arguments: Arguments, key: Hashable) -> _Specialization:
        reason = ""
        for cache in self._caches.values():
            if (known := cache.get(key)) is not None:
                if not known.closure.has_changed():
                    return known
                cache.discard(key)
                reason = "an array of its closure was written to"
        if not reason and any(cache.has_evicted(key) for cache in self._caches.values()):
            reason = EVICTED
        change = self._history.compare(dict(self._traits_of_call(arguments)))
        known = _Specialization(self, arguments, reason or change)
        group = known.plan.group if known.plan else None
        cache = self._caches.setdefault(group.members if group else (), PlanCache())
        size = known.held_bytes() + self.key_bytes(key)
        with Activity(Kind.PLANNING, self.identity.subject):
            cache.put(key, known, size, group.largest if group else list)
        return known
