"""Gives the check of results a lazy array's graph, with the call stack of each node.

A plan serves all graphs of one structure, so a diagnosis must use the graph of the call at hand.
"""

import os
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import Any, ClassVar

from dagplan import _array
from dagplan.communicators import rank_in_program
from dagplan.finite import Suspect, diagnose
from dagplan.function import Function
from dagplan.lazy.graphs import LazyGraph
from dagplan.watch.frames import place_of

_MAX_CALLERS = 12
_FIELDS_OF_MESSAGES = ("messages", "name_tag", "renumbered", "rank", "world_size")


def _describe_stack(stack: int) -> str:
    """Returns the innermost line, and a line for each of its callers.

    The callers of a compiled function are left out, since they are those of its first call.
    """
    outwards = map(place_of, reversed(_array.frames_of(stack)))
    within = takewhile(lambda place: not place.begins_trace, outwards)
    places = [place for place in within if not place.is_plumbing]
    if not places:
        return ""
    lines = [f"{places[0].file}:{places[0].line}"]
    if len(places) > 1:
        lines.append(f"in {places[0].function}")
    callers = [f"called from {each.file}:{each.line} in {each.function}" for each in places[1:]]
    if len(callers) > _MAX_CALLERS:
        callers[_MAX_CALLERS - 1 : -1] = ["..."]
    return "\n".join(lines + callers).encode(errors="replace").decode()


def _suspect(graph: LazyGraph, rank: int | None, names: Mapping[str, str]) -> Suspect:
    """`rank` is that in the context's communicator, if any. The plan may use another number."""
    rank = rank_in_program() if rank is None else rank
    text = graph.text(_describe_stack).encode()
    return Suspect(text, graph.constants, {f"rank {graph.rank}": f"rank {rank}", **names})


def trace_origins_of_calls(
    function: Function,
    graph: LazyGraph,
    rank: int | None,
    name: str,
    arguments: Sequence[str],
    results: Iterable[str],
) -> None:
    """Keeps a compiled function's graph. Its inputs and outputs are numbers into the two lists."""
    names = {"step": f"a call of '{name}'"}
    names |= {f"input '{k}'": f"the argument '{path}'" for k, path in enumerate(arguments)}
    names |= {f"output '{k}'": f"'{path}'" for k, path in enumerate(results)}
    function._job.set_diagnoser(partial(diagnose, partial(_suspect, graph, rank, names)))


class _GraphAtHand:
    """Is a job's source of graphs. It must not refer to the job, which would never be freed."""

    def __init__(self, planned: LazyGraph, rank: int | None) -> None:
        self.graph: _array.Graph | None = None
        self.checked = -1
        self._rank = rank
        # Other graphs of this plan may have other tags, but their messages pair in the same way.
        self._messages = {name: getattr(planned, name) for name in _FIELDS_OF_MESSAGES}

    def suspect(self) -> Suspect:
        graph = self.graph
        assert graph is not None
        text = LazyGraph(graph, list(map(str, range(graph.output_count()))), variable=())
        vars(text).update(self._messages)
        names = {"step": "an evaluation"}
        for k, data in enumerate(graph.data()):
            kind = f"{data.dtype}{list(data.shape)}"
            names[f"input 'data {k}'"] = f"a {kind} array that was given or computed earlier"
        for k in range(self.checked):
            names[f"output '{k}'"] = "the evaluated array" + (f" {k}" if self.checked > 1 else "")
        return _suspect(text, self._rank, names)


class CheckedEvaluation:
    """Runs the plan of an evaluation, for whichever graph is at hand."""

    _all: ClassVar[weakref.WeakSet["CheckedEvaluation"]] = weakref.WeakSet()

    def __init__(self, function: Function, planned: LazyGraph, rank: int | None) -> None:
        self._function, self._job = function, function._job
        self._numbers = list(map(int, function.outputs))
        self._at_hand = _GraphAtHand(planned, rank)
        self._job.set_diagnoser(partial(diagnose, self._at_hand.suspect))
        self._lock = threading.Lock()
        self._all.add(self)

    @classmethod
    def after_fork(cls) -> None:
        """A child lacks the threads that held the locks."""
        for each in cls._all:
            each._lock, each._at_hand.checked = threading.Lock(), -1

    def run(
        self, graph: _array.Graph, arguments: list[Any], fixed: Iterable[int], checked: int
    ) -> tuple[list[Any], list[int]]:
        """Checks the first `checked` outputs. Returns the values, and which others to drop.

        The program has not asked for the others, and may discard their NaNs. If it does not, they
        are computed again, and so a later error can still name the origin.
        """
        at_hand = self._at_hand
        with self._lock:
            if checked != at_hand.checked:
                self._job.exempt_outputs([number >= checked for number in self._numbers])
                at_hand.checked = checked
            at_hand.graph = graph
            try:
                values = self._function._values(arguments, fixed)
            finally:
                at_hand.graph = None
            if checked == len(values):
                return values, []
            unclean = (self._numbers[k] for k in self._job.unclean_outputs())
            return values, [number for number in unclean if number >= checked]


os.register_at_fork(after_in_child=CheckedEvaluation.after_fork)
