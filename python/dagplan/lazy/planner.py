"""Plans the DAGs of an array context, and keeps the plans of those that it freezes."""

import hashlib
import logging
import secrets
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from dagplan.communicators import core_share
from dagplan.errors import Error, check_options
from dagplan.export.exporter import Exporter, has_messages
from dagplan.export.graph import ExportedGraph
from dagplan.export.tags import number_tags, pickle_tags, tag_pattern
from dagplan.function import Function
from dagplan.lazy.cache import PlanCache
from dagplan.lazy.groups import Group, Groups
from dagplan.lazy.history import arrays_to_replace, replace_by_value
from dagplan.lazy.identity import Identities, Identity, Ordinal
from dagplan.options import Options, as_path
from dagplan.planning import plan_exported

_FREEZE = "freeze"
# Each shared plan may have a group of its own, which takes 3 of MPICH's 2,046 communicators.
_KEPT_SHARED_PLANS = 512
_OPTIONS_OF_FREEZE = (
    "cpu",
    "math",
    "no_cache",
    "no_extern",
    "partition",
    "stall_timeout",
    "threads",
)
# Set-up evaluates few large graphs. If the largest graph so far is exceeded this many times, the
# program probably has a state that it never evaluates.
_MANY_NODES, _MANY_GROWTHS = 1000, 10
_GROWING = (
    "the graphs that are evaluated keep growing, now to %d nodes, and each needs a new plan; if"
    " they hold all the steps so far, evaluate the state at each step, as with actx.freeze_thaw"
)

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


def _estimate_bytes(function: Function, *, shares_scratch: bool, is_on_gpu: bool) -> int:
    (rank,) = function.report["ranks"]
    tables_and_code = (48 << 10) + 512 * rank["kernels"] + 4096 * rank["distinct_kernels"]
    scratch = 0 if shares_scratch and not is_on_gpu else rank["arena_bytes"]
    copies = rank["input_bytes"] + rank["output_bytes"] if is_on_gpu else 0
    return int(tables_and_code + rank["constant_bytes"] + scratch + copies)


class Planner:
    """Plans for one context. With `comm`, construction and graphs with messages are collective."""

    def __init__(self, options: Options, comm: Any = None) -> None:
        check_options("dagplan", options, Options.__annotations__)
        self._options: dict[str, Any] = dict(options)
        self._groups: Groups | None = None
        if comm is not None:
            self._groups = Groups(comm, options.get("stall_timeout"))
            # Plans without messages get no communicator, so they could not find this themselves.
            share = core_share(self._groups.everyone.comm)
            self._options["threads"] = options.get("threads") or share
        self._freeze_options = {
            name: value for name, value in self._options.items() if name in _OPTIONS_OF_FREEZE
        }
        self._local: PlanCache[Plan] = PlanCache()
        self._shared: PlanCache[Plan] = PlanCache(_KEPT_SHARED_PLANS)
        self._compiled = 0
        self._most_nodes, self._growths = _MANY_NODES, 0
        self.identities = Identities()

    def compile(self, outputs: Mapping[str, Any], name: str, identity: Identity) -> Plan:
        """Makes a plan for many calls, in which wrapped data and literals are constants.

        Ranks that plan together must give an `identity` of the same name and ordinal.
        """
        start = time.perf_counter()
        graph = Exporter().export(outputs)
        options = dict(self._options)
        group = None
        if self._groups is not None and graph.messages:
            call = self._groups.lockstep.call_of(identity.name)
            call = call._replace(ordinal=self.identities.ordinal_of(identity))
            group, _ = self._groups.join(call, self._peers_of(graph))
        if options.get("keep") is not None:
            suffix = "" if self._groups is None else f"-rank{self._groups.lockstep.rank}"
            options["keep"] = as_path(options["keep"]) / f"{self._compiled}-{name}{suffix}"
        self._compiled += 1
        plan = self._plan(graph, group, options)
        self.identities.record_plan(identity, Ordinal(group.members, plan.token) if group else None)
        _log.info(
            "planned '%s' in %.2f s: %d nodes, %d sends",
            name,
            time.perf_counter() - start,
            len(graph.body.nodes),
            sum(message.peer_field == "dest" for message in graph.messages.values()),
        )
        return plan

    def call(self, plan: Plan, arguments: list[Any], identity: Identity) -> list[NDArray[Any]]:
        """Runs a plan of `compile`, once its peers have reached it too."""
        if plan.peers and self._groups is not None:
            lockstep = self._groups.lockstep
            try:
                lockstep.confirm(lockstep.call_of(identity.name, plan.token), plan.peers)
            except BaseException as error:
                # Ranks further away have seen no fault, and are waiting in the step.
                plan.function._abandon(error)
                raise
        return plan.function.call(arguments)

    def record_failure(self, function: str, error: BaseException) -> None:
        """Records a call that failed before its plan. Ranks go on only if it failed on all."""
        if self._groups is not None:
            self._groups.lockstep.record_failure(function, error)

    def record_failed_freeze(self, arrays: Iterable[Any], error: BaseException) -> None:
        if self._groups is not None and has_messages(arrays):
            self.record_failure(_FREEZE, error)

    def evaluate(self, outputs: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
        """Computes `outputs`. DAGs that differ only in data, floats and tags share a plan."""
        try:
            graph = self._export(outputs)
        except BaseException as error:
            self.record_failed_freeze(outputs.values(), error)
            raise
        if unbound := graph.body.inputs.keys() - graph.arguments.keys():
            raise UnboundPlaceholderError(
                f"an array that depends on the placeholder '{min(unbound)}' has no value; the"
                " arguments of a compiled function cannot be frozen or converted to NumPy within it"
            )
        self._watch_growth(len(graph.body.nodes))
        if self._groups is not None and graph.messages:
            return self._evaluate_together(graph, self._groups)
        old = {f"joint {k}": a for k, a in enumerate(arrays_to_replace(outputs.values(), graph))}
        values = self._evaluate_alone(self._export({**outputs, **old}) if old else graph)
        for name, array in old.items():
            replace_by_value(array, values.pop(name))
        return values

    def _watch_growth(self, nodes: int) -> None:
        """Warns of ever larger graphs. `history` cannot cut those with messages or live buffers."""
        if nodes > self._most_nodes:
            self._most_nodes = nodes
            self._growths += 1
            if self._growths == _MANY_GROWTHS:
                _log.warning(_GROWING, nodes)

    def _export(self, outputs: Mapping[str, Any]) -> ExportedGraph:
        graph = Exporter(lift=True).export(outputs)
        if len(set(graph.messages.values())) < len(graph.messages):
            # pytato treats equal sends as one, but lifting their literals has made them differ.
            return Exporter(lift=True, merge=True).export(outputs)
        return graph

    def _evaluate_alone(self, graph: ExportedGraph) -> dict[str, NDArray[Any]]:
        key = graph.digest()
        if (plan := self._local.get(key)) is None:
            plan = self._plan(graph, None, self._freeze_options)
            self._local.put(key, plan, plan.held_bytes)
        return plan.function(graph.arguments)

    def _evaluate_together(self, graph: ExportedGraph, groups: Groups) -> dict[str, NDArray[Any]]:
        tags = graph.tags()
        graph.name_tag = {tag: number for number, tag in enumerate(tags)}.__getitem__
        call = groups.lockstep.call_of(_FREEZE)
        group, records = groups.join(call, self._peers_of(graph), graph.digest(), pickle_tags(tags))
        pattern = tag_pattern(record.tags for record in records)
        digests = [record.digest for record in records]
        key = hashlib.sha256(repr((group.members, digests, pattern)).encode()).digest()
        plan = None if pattern is None else self._shared.get(key)
        # Each rank evicts plans by itself, and all plan again if any has evicted this one.
        (is_missing,) = group.largest([plan is None])
        if plan is None or is_missing:
            self._shared.discard(key)
            plan = self._plan(graph, group, self._freeze_options)
            self._shared.put(key, plan, plan.held_bytes)
        try:
            return plan.function(graph.arguments)
        except BaseException:
            # A plan whose step failed cannot go on, even for ranks that did not see it fail.
            self._shared.discard(key)
            raise

    def _peers_of(self, graph: ExportedGraph) -> frozenset[int]:
        named = (message.peer for message in graph.messages.values())
        return frozenset() if self._groups is None else self._groups.peers_among(named)

    def _plan(self, graph: ExportedGraph, group: Group | None, options: dict[str, Any]) -> Plan:
        if group is not None:
            number_tags(graph, group.comm)
            graph.renumbered = {rank: number for number, rank in enumerate(group.members)}
        function = plan_exported(graph, comm=group and group.comm, **options)
        held = _estimate_bytes(
            function, shares_scratch=not graph.messages, is_on_gpu=options.get("target") == "cuda"
        )
        if group is None:
            return Plan(function, held)
        (token,) = group.largest([secrets.randbits(62)])
        return Plan(function, held, group, self._peers_of(graph), token)
