"""Plans the DAGs of an array context, and keeps the plans of those that it freezes."""

import logging
import time
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from typing import Any

from numpy.typing import NDArray

from dagplan.errors import Error, check_options
from dagplan.export.exporter import Exporter
from dagplan.export.graph import ExportedGraph
from dagplan.export.tags import number_tags
from dagplan.function import Function
from dagplan.lazy.meeting import Record, meet
from dagplan.options import Options, as_path
from dagplan.peers import core_share
from dagplan.planning import plan_exported

_KEPT_PLANS = 1024
_OPTIONS_OF_FREEZE = ("cpu", "math", "no_cache", "no_extern", "partition", "stall_timeout", "threads")
# Set-up has few graphs of so many nodes, so this many records mean a state that is never evaluated.
_MANY_NODES, _MANY_RECORDS = 1000, 10
_GROWING = (
    "the graphs that are evaluated keep growing, now to %d nodes, and each needs a new plan; if"
    " they hold all the steps so far, evaluate the state at each step, as with actx.freeze_thaw"
)

_log = logging.getLogger("dagplan")


class UnboundPlaceholderError(Error):
    """An array has no value, as it depends on an argument of a function being traced."""


class Planner:
    """With `comm`, construction is collective. Later, only graphs with messages are."""

    def __init__(self, options: Options, comm: Any = None) -> None:
        check_options("dagplan", options, Options.__annotations__)
        self._options: dict[str, Any] = dict(options)
        self._comm: Any = None
        if comm is not None:
            self._comm = comm.Dup()
            # Also for plans with no messages, which know nothing of the other ranks on this host.
            share = core_share(self._comm)
            self._options["threads"] = options.get("threads") or share
        self._freeze_options = {
            name: value for name, value in self._options.items() if name in _OPTIONS_OF_FREEZE
        }
        self._local: OrderedDict[bytes, Function] = OrderedDict()
        # Ranks must agree on whether to plan, so these are never dropped.
        self._shared: dict[tuple[tuple[int, Record], ...], Function] = {}
        self._tag_numbers: dict[Hashable, int] = {}
        self._failures = 0
        self._compiled = 0
        self._most_nodes, self._records = _MANY_NODES, 0

    def compile(self, outputs: Mapping[str, Any], name: str) -> Function:
        """A plan for many calls, in which wrapped data and literals are constants."""
        start = time.perf_counter()
        graph = Exporter().export(outputs)
        options = dict(self._options)
        members = list(self._meet(graph, b"")) if self._is_shared(graph) else []
        if options.get("keep") is not None:
            suffix = "" if self._comm is None else f"-rank{self._comm.rank}"
            options["keep"] = as_path(options["keep"]) / f"{self._compiled}-{name}{suffix}"
        self._compiled += 1
        function = self._plan(graph, members, options)
        _log.info(
            "planned '%s' in %.2f s: %d nodes, %d sends",
            name,
            time.perf_counter() - start,
            len(graph.body.nodes),
            sum(message.peer_field == "dest" for message in graph.messages.values()),
        )
        return function

    def evaluate(self, outputs: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
        """The values of `outputs`. DAGs that differ only in data and floats share a plan."""
        graph = Exporter(lift=True).export(outputs)
        if len(set(graph.messages.values())) < len(graph.messages):
            # To pytato, equal sends are one, but their lifted literals have set them apart.
            graph = Exporter(lift=True, merge=True).export(outputs)
        if unbound := graph.body.inputs.keys() - graph.arguments.keys():
            raise UnboundPlaceholderError(
                f"an array that depends on the placeholder '{min(unbound)}' has no value; the"
                " arguments of a compiled function cannot be frozen or converted to NumPy within it"
            )
        self._watch_growth(len(graph.body.nodes))
        if not self._is_shared(graph):
            return self._local_plan(graph)(graph.arguments)
        function = self._shared_plan(graph)
        try:
            return function(graph.arguments)
        except BaseException:
            self._failures += 1
            raise

    def _watch_growth(self, nodes: int) -> None:
        if nodes > self._most_nodes:
            self._most_nodes = nodes
            self._records += 1
            if self._records == _MANY_RECORDS:
                _log.warning(_GROWING, nodes)

    def _local_plan(self, graph: ExportedGraph) -> Function:
        key = graph.digest()
        function = self._local.pop(key, None) or self._plan(graph, [], self._freeze_options)
        self._local[key] = function
        if len(self._local) > _KEPT_PLANS:
            self._local.popitem(last=False)
        return function

    def _shared_plan(self, graph: ExportedGraph) -> Function:
        numbers = self._tag_numbers
        graph.name_tag = lambda tag: numbers.setdefault(tag, len(numbers))
        # A plan whose step failed cannot go on, even for ranks that did not see it fail.
        records = self._meet(graph, b"%d %b" % (self._failures, graph.digest()))
        key = tuple(records.items())
        if key not in self._shared:
            self._shared[key] = self._plan(graph, list(records), self._freeze_options)
        return self._shared[key]

    def _is_shared(self, graph: ExportedGraph) -> bool:
        return self._comm is not None and bool(graph.messages)

    def _meet(self, graph: ExportedGraph, digest: bytes) -> dict[int, Record]:
        # A peer that does not exist is left for the planner, which tells all ranks.
        peers = {m.peer for m in graph.messages.values() if 0 <= m.peer < self._comm.size}
        own = Record(frozenset(peers - {self._comm.rank}), digest)
        return meet(self._comm, own, self._options.get("stall_timeout"))

    def _plan(self, graph: ExportedGraph, members: list[int], options: dict[str, Any]) -> Function:
        if not members:
            return plan_exported(graph, **options)
        everyone = self._comm.Get_group()
        group = everyone.Incl(members)
        comm = self._comm.Create_group(group)
        try:
            number_tags(graph, comm)
            graph.renumbered = {rank: number for number, rank in enumerate(members)}
            return plan_exported(graph, comm=comm, **options)
        finally:
            for handle in (comm, group, everyone):
                handle.Free()
