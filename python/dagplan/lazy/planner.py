"""Evaluates lazy arrays and plans compiled functions, alone or with the other ranks."""

import hashlib
import logging
import secrets
import time
import weakref
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dagplan import _array, _core, gpus
from dagplan.communicators import core_share, deal_gpus
from dagplan.errors import Error, check_options
from dagplan.export.graph import ExportedGraph
from dagplan.export.tags import number_tags, pickle_tags, tag_pattern
from dagplan.function import Function
from dagplan.lazy.cache import EVICTED, PlanCache
from dagplan.lazy.disk import plan_once
from dagplan.lazy.graphs import LazyGraph, literals_of
from dagplan.lazy.groups import Group, Groups
from dagplan.lazy.identity import Identities, Identity, Ordinal
from dagplan.lazy.ordering import restart_counting
from dagplan.lazy.origins import CheckedEvaluation
from dagplan.lazy.replay import Replay, next_name
from dagplan.options import ProgramOptions, as_path, count_devices, gpu_options_in
from dagplan.watch import session
from dagplan.watch.activity import EVALUATION, Activity, Kind, innermost, observers

_FREEZE = "freeze"
# Each shared plan may have a group of its own, which takes 3 of MPICH's 2,046 communicators.
_KEPT_SHARED_PLANS = 512
_OPTIONS_OF_FREEZE = (
    "check",
    "cpu",
    "math",
    "no_cache",
    "no_extern",
    "partition",
    "stall_timeout",
    "threads",
    "with_graph",
)
# A graph with more literals than this keeps them as constants until they are seen to change, since
# an input costs more than a constant, both to plan and at each call.
_ALWAYS_VARIABLE_LITERALS = 16
_log = logging.getLogger("dagplan")


class UnboundPlaceholderError(Error):
    """An array has no value, as it depends on an argument of a function being traced."""


@dataclass(frozen=True)
class Plan:
    function: Function
    held_bytes: int
    """An estimate of the plan's memory. It includes constants that other plans share."""
    group: Group | None = None
    peers: frozenset[int] = frozenset()
    token: int = 0
    """A random number that identifies the plan on all ranks of its group."""
    replay: Replay | None = None


class _Evaluation:
    """The plan that evaluates the graphs of one key, while its constant literals are theirs."""

    def __init__(self, graph: _array.Graph, earlier: "_Evaluation | None") -> None:
        self._literals = literals_of(graph)
        if earlier is None:
            count = len(self._literals)
            self._is_variable = np.full(count, count <= _ALWAYS_VARIABLE_LITERALS)
        else:
            self._is_variable = earlier._is_variable | earlier._differs(self._literals)
        self.variable = np.flatnonzero(self._is_variable).tolist()
        self._dtypes = [graph.literal_dtype(k) for k in self.variable]
        self.outputs = [str(k) for k in range(graph.output_count())]
        self.plan: Plan
        self.data_inputs: list[int] = []
        """The positions of the plan's inputs that are data, and not literals."""
        self.check: CheckedEvaluation | None = None

    def _differs(self, literals: NDArray[np.uint8]) -> Any:
        return (literals != self._literals).any(axis=1)

    def serves(self, graph: _array.Graph) -> bool:
        if len(self.variable) == len(self._literals):
            return True
        return not (self._differs(literals_of(graph)) & ~self._is_variable).any()

    def _stacks_of(self, graph: _array.Graph) -> list[int]:
        """The graph has the plan's structure, but other lines may have made it."""
        text = LazyGraph(graph, self.outputs, variable=self.variable)
        text.text()
        return text.stacks

    def run(self, graph: _array.Graph, checked: int) -> None:
        if observers:
            innermost().stacks = partial(self._stacks_of, graph)
        inputs = {f"data {k}": data for k, data in enumerate(graph.data())}
        if self.variable:
            literals = literals_of(graph)
            for k, dtype in zip(self.variable, self._dtypes, strict=True):
                inputs[f"literal {k}"] = np.ndarray((), dtype, literals[k])
        unwanted: list[int] = []
        function = self.plan.function
        arguments = list(map(inputs.get, function.inputs))
        if self.check is None:
            results = function._values(arguments, self.data_inputs)
        else:
            results, unwanted = self.check.run(graph, arguments, self.data_inputs, checked)
        values = dict(zip(function.outputs, results, strict=True))
        # An array that the program has not asked for must stay lazy if another node fails.
        if function._is_on_gpu and len(self.outputs) > checked:
            for result in results:
                result.confirm()
        graph.finish([values[name] for name in self.outputs], unwanted)


def _why_planned(key: Hashable, known: _Evaluation | None, cache: PlanCache[_Evaluation]) -> str:
    if known is not None:
        return "a number in the graph changed, or another rank needed a new plan"
    return EVICTED if cache.has_evicted(key) else "the graph has a new structure or new shapes"


def _estimate_bytes(function: Function, *, shares_scratch: bool) -> int:
    (rank,) = function.report["ranks"]
    tables_and_code = (48 << 10) + 512 * rank["kernels"] + 4096 * rank["distinct_kernels"]
    scratch = 0 if shares_scratch else rank["arena_bytes"]
    return int(tables_and_code + rank["constant_bytes"] + scratch)


class Planner:
    """Plans for one context. With `comm`, construction and graphs with messages are collective."""

    defaults: ClassVar[dict[str, Any]] = {}
    """The options that the flags of `python -m dagplan` give to all planners."""
    _of_contexts: ClassVar[list[weakref.ref["Planner"]]] = []
    _spares: ClassVar[dict[Hashable, "Planner"]] = {}
    """The planners that evaluate when no context fits, by their check, threads and GPUs."""

    def __init__(self, options: ProgramOptions, comm: Any = None) -> None:
        check_options("dagplan", options, ProgramOptions.__annotations__)
        given: dict[str, Any] = {k: value for k, value in options.items() if value is not None}
        self._options: dict[str, Any] = self.defaults | given
        session.start(self._options, comm)
        self._options.pop("status_dir", None)
        self._options["profile"] = bool(self._options.get("profile"))
        self.check: str | None = self._options.get("check")
        self.gpu_options = gpu_options_in(self._options)
        self.rank: int | None = None if comm is None else comm.Get_rank()
        if self.check:
            _array.record_stacks()
            # A diagnosis takes the graph from the lazy arrays themselves.
            self._options.setdefault("with_graph", False)
        self._groups: Groups | None = None
        if comm is not None:
            restart_counting()
            self._groups = Groups(comm, self._options.get("stall_timeout"))
            # Plans without messages get no communicator, so they could not find this themselves.
            share = core_share(self._groups.everyone.comm)
            self._options["threads"] = self._options.get("threads") or share
            deal_gpus(self._groups.everyone.comm, count_devices(self._options))
        self._freeze_options = {
            name: value for name, value in self._options.items() if name in _OPTIONS_OF_FREEZE
        } | dict(self.gpu_options)
        self._local: PlanCache[_Evaluation] = PlanCache()
        self._shared: PlanCache[_Evaluation] = PlanCache(_KEPT_SHARED_PLANS)
        self.identities = Identities()

    def offer(self) -> None:
        """Lets this planner evaluate the arrays whose value is asked for without a context."""
        live = [each for each in Planner._of_contexts if each() is not None]
        Planner._of_contexts = [weakref.ref(self), *live]

    @classmethod
    def evaluate_anywhere(
        cls,
        arrays: Sequence[_array.Handle],
        *,
        are_results: bool = True,
        check: str | None = None,
        gpu_options: gpus.GpuOptions = (),
    ) -> list[gpus.Value]:
        """Evaluates with the newest context, which knows its rank's share of the cores.

        An array does not know its context, so one with inexact arithmetic is passed over. It serves
        only for messages, which need its communicator. The newest context's check applies even
        then, unless `check` gives another. So do its GPUs, unless `gpu_options` gives others.
        Failing both, arrays are computed on the GPUs that hold their data, if any do.
        """
        planners = [planner for each in cls._of_contexts if (planner := each()) is not None]
        connected = [(each, each._groups) for each in planners if each._groups is not None]
        if connected and _array.Graph(arrays, False).messages():
            from mpi4py import MPI

            same = MPI.IDENT, MPI.CONGRUENT
            first = connected[0][1].everyone.comm
            if any(first.Compare(each.everyone.comm) not in same for _, each in connected):
                raise Error(
                    "the array depends on messages, and there are contexts of several"
                    " communicators; get its value from its own context's to_numpy"
                )
            return connected[0][0].evaluate(arrays)
        exact = next((each for each in planners if each._options.get("math") != "fast"), None)
        check = check or (planners[0].check if planners else None)
        place = gpu_options or (planners[0].gpu_options if planners else ())
        if not place and _core.gpu_array_count():
            place = gpus.options_for(_array.Graph(arrays, False).data())
        if exact is None or (check and check != exact.check) or place != exact.gpu_options:
            threads = planners[0]._options.get("threads") if planners else None
            exact = cls._spare(check, threads, place)
        return exact.evaluate(arrays, are_results=are_results)

    @classmethod
    def _spare(cls, check: Any, threads: int | None, place: gpus.GpuOptions) -> "Planner":
        if (spare := cls._spares.get((check, threads, place))) is None:
            given: Any = {"check": check or None, "threads": threads or None, **dict(place)}
            spare = cls._spares[check, threads, place] = Planner(given)
        return spare

    def compile(
        self, graph: LazyGraph, nodes: int, name: str, identity: Identity, reason: str
    ) -> Plan:
        """Makes a plan for many calls.

        Ranks that plan together must give an `identity` of the same name and ordinal.
        """
        start = time.perf_counter()
        options = dict(self._options)
        group = None
        if self._groups is not None and graph.messages:
            call = self._groups.lockstep.call_of(identity.name)
            call = call._replace(ordinal=self.identities.ordinal_of(identity))
            group, _ = self._groups.join(call, self._peers_of(graph))
        replay = None
        if options.get("keep") is not None:
            folder = as_path(options["keep"])
            own = next_name(folder, name, has_comm=self._groups is not None)
            options["keep"] = folder / own
            replay = Replay(folder, own, group and group.comm)
        plan = self._plan(graph, group, options, replay)
        self.identities.record_plan(identity, Ordinal(group.members, plan.token) if group else None)
        _log.info(
            "planned '%s' in %.2f s: %d nodes, %d sends; %s",
            name,
            time.perf_counter() - start,
            nodes,
            sum(message.peer_field == "dest" for message in graph.messages.values()),
            reason,
        )
        return plan

    def call(
        self, plan: Plan, arguments: list[Any], fixed: Iterable[int], identity: Identity
    ) -> list[gpus.Value]:
        """Runs a plan of `compile`, once its peers have reached it too.

        The arguments at the positions `fixed` are values that never change.
        """
        if plan.peers and self._groups is not None:
            lockstep = self._groups.lockstep
            try:
                with Activity(Kind.WAITING, identity.subject):
                    lockstep.confirm(lockstep.call_of(identity.name, plan.token), plan.peers)
            except BaseException as error:
                # Ranks further away have seen no fault, and are waiting in the step.
                plan.function._abandon(error)
                raise
        if plan.replay is not None:
            return plan.replay.call(plan.function, arguments, fixed)
        return plan.function._values(arguments, fixed)

    def record_failure(self, function: str, error: BaseException) -> None:
        """Records a call that failed before its plan. Ranks go on only if it failed on all."""
        if self._groups is not None:
            self._groups.lockstep.record_failure(function, error)

    def record_failed_freeze(self, arrays: Iterable[Any], error: BaseException) -> None:
        own = [each for each in arrays if isinstance(each, _array.Handle)]
        if self._groups is not None and _array.Graph(own, False).messages():
            self.record_failure(_FREEZE, error)

    def evaluate(
        self, arrays: Sequence[_array.Handle], *, are_results: bool = True
    ) -> list[gpus.Value]:
        """Gives each array its value. Graphs that differ only in data and tags share a plan.

        Unless they `are_results`, the arrays that would fail the check stay lazy instead.
        """
        if lazy := [each for each in arrays if _array.value(each) is None]:
            graph = _array.Graph(lazy, True)
            if unbound := graph.arguments():
                error = UnboundPlaceholderError(
                    f"an array that depends on the placeholder '{unbound[0]}' has no value; within"
                    " a compiled function, what depends on its arguments cannot be tested, printed,"
                    " frozen or converted to NumPy"
                )
                self.record_failed_freeze(lazy, error)
                raise error
            checked = len(lazy) if are_results else 0
            with Activity(Kind.PYTHON, EVALUATION):
                if self._groups is not None and graph.messages():
                    self._evaluate_together(graph, self._groups, checked)
                else:
                    self._evaluate_alone(graph, checked)
        values: list[Any] = list(map(_array.value, arrays))
        return values

    def _evaluate_alone(self, graph: _array.Graph, checked: int) -> None:
        key = graph.key(), *graph.messages()
        known = self._local.get(key)
        if known is None or not known.serves(graph):
            known = self._plan_evaluation(graph, known, None, _why_planned(key, known, self._local))
            self._local.put(key, known, known.plan.held_bytes + 2 * len(key[0]))
        known.run(graph, checked)

    def _evaluate_together(self, graph: _array.Graph, groups: Groups, checked: int) -> None:
        messages = ExportedGraph(messages={str(k): m for k, m in enumerate(graph.messages())})
        tags = messages.tags()
        numbers = {tag: number for number, tag in enumerate(tags)}
        ends = [(field, peer, numbers[tag]) for field, peer, tag in messages.messages.values()]
        digest = hashlib.sha256(graph.key() + repr(ends).encode()).digest()
        call = groups.lockstep.call_of(_FREEZE)
        group, records = groups.join(call, self._peers_of(messages), digest, pickle_tags(tags))
        pattern = tag_pattern(record.tags for record in records)
        digests = [record.digest for record in records]
        key = hashlib.sha256(repr((group.members, digests, pattern)).encode()).digest()
        known = None if pattern is None else self._shared.get(key)
        # Each rank evicts plans by itself, and all plan again if any has no plan that serves.
        (is_missing,) = group.largest([known is None or not known.serves(graph)])
        if known is None or is_missing:
            self._shared.discard(key)
            reason = _why_planned(key, known, self._shared)
            known = self._plan_evaluation(graph, known, group, reason)
            self._shared.put(key, known, known.plan.held_bytes)
        try:
            known.run(graph, checked)
        except BaseException:
            # A plan whose step failed cannot go on, even for ranks that did not see it fail.
            self._shared.discard(key)
            raise

    def _plan_evaluation(
        self, graph: _array.Graph, earlier: _Evaluation | None, group: Group | None, reason: str
    ) -> _Evaluation:
        with Activity(Kind.PLANNING, reason=reason):
            made = _Evaluation(graph, earlier)
            text = LazyGraph(graph, made.outputs, variable=made.variable)
            made.plan = self._plan(text, group, self._freeze_options)
            names = enumerate(made.plan.function.inputs)
            made.data_inputs = [k for k, name in names if name.startswith("data")]
            if self.check:
                made.check = CheckedEvaluation(made.plan.function, text, self.rank)
        return made

    def _peers_of(self, graph: ExportedGraph) -> frozenset[int]:
        named = (message.peer for message in graph.messages.values())
        return frozenset() if self._groups is None else self._groups.peers_among(named)

    def _plan(
        self,
        graph: ExportedGraph,
        group: Group | None,
        options: dict[str, Any],
        replay: Replay | None = None,
    ) -> Plan:
        if group is not None:
            number_tags(graph, group.comm)
            graph.renumbered = {rank: number for number, rank in enumerate(group.members)}
        if replay is not None:
            replay.save_graph(graph)
        function = plan_once(graph, group and group.comm, options)
        shares_scratch = not graph.messages and count_devices(options) <= 1
        held = _estimate_bytes(function, shares_scratch=shares_scratch)
        if group is None:
            return Plan(function, held, replay=replay)
        (token,) = group.largest([secrets.randbits(62)])
        return Plan(function, held, group, self._peers_of(graph), token, replay)
