"""Divides the measured time of one plan among its parts and the lines that asked for its work."""

import json
import linecache
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from dagplan import _array, _core
from dagplan.shares import NodeShares
from dagplan.watch.activity import Subject
from dagplan.watch.frames import place_of
from dagplan.watch.totals import SourceFunction, SourceLine, Totals

_PART_OF_ACTION = {"group": "kernels", "start": "waiting", "wait": "waiting"}
_EVALUATIONS = SourceFunction("evaluations outside compiled functions")


@dataclass(slots=True)
class Use:
    """The calls of a plan for one subject. An evaluation has one for each call stack."""

    subject: Subject
    stacks: list[int]
    calls: int = 0
    seconds: float = 0.0


@lru_cache(maxsize=1 << 16)
def _source_of(stack: int, subject: Subject) -> tuple[tuple[SourceFunction, ...], Any]:
    """Returns the functions that made a node, from the compiled one inwards, and the last line."""
    places = list(map(place_of, _array.frames_of(stack)))
    # A compiled function is traced for its first caller, but does its work for all of them.
    start = max((k for k, place in enumerate(places) if place.begins_trace), default=0)
    places = [place for place in places[start:] if not place.is_plumbing]
    path = [
        SourceFunction(place.function, place.file, place.first_line)
        for place in places
        if place is places[0] or not place.function.startswith("<")
    ]
    if subject.is_evaluation:
        path.insert(0, _EVALUATIONS)
    elif not start:
        path.insert(0, SourceFunction(str(subject)))
    if not places:
        return tuple(path) or (SourceFunction(str(subject)),), None
    file, line, function = places[-1][:3]
    return tuple(path), SourceLine(file, line, function, linecache.getline(file, line).strip())


def _node_number(node: str) -> int | None:
    """A lazy array's nodes are named "n<k>", and the name of a check goes on after a comma."""
    number = node.partition(",")[0].removeprefix("n")
    return int(number) if number.isdecimal() else None


@dataclass
class TimedPlan:
    job: _core.Job
    shares: NodeShares
    subject: Subject
    reason: str = ""
    is_from_cache: bool = False
    stacks: list[int] = field(default_factory=list)
    folder: Path | None = None
    """A copy of the plan's folder, if it is to get a page."""
    uses: dict[int, Use] = field(default_factory=dict)

    def add_to(self, totals: Totals, parts: dict[str, float]) -> tuple[float, str]:
        """Returns the seconds of its kernels, and its report."""
        text = self.job.report()
        report = json.loads(text)
        by_part: dict[str, float] = defaultdict(float)
        by_node: dict[str, float] = defaultdict(float)
        self.shares.add_to(report["ranks"][0])
        actions = report["ranks"][0].get("actions", ())
        for action in actions:
            part = _PART_OF_ACTION.get(action["do"], "copies")
            seconds = action["seconds"] * report["steps"]
            by_part[part] += seconds
            if part == "kernels":
                for node, share in action.get("nodes") or [("", 1.0)]:
                    by_node[node] += share * seconds
        in_calls = sum(use.seconds for use in self.uses.values())
        if not actions:
            # The plan is older than the profile, so its actions were not timed.
            by_part["kernels"] = by_node[""] = in_calls
        # What a call takes beyond its actions goes to checking and binding its arrays.
        by_part["python"] = max(in_calls - sum(by_part.values()), 0.0)
        whole = sum(by_part.values()) or 1.0
        for use in self.uses.values():
            fraction = use.seconds / whole
            totals.calls[use.subject] += use.calls
            for part, seconds in by_part.items():
                totals.subjects[use.subject, part] += fraction * seconds
                parts[part] += fraction * seconds
            self._add_sources(totals, use, by_node, fraction)
        return by_part["kernels"] * in_calls / whole, text

    @staticmethod
    def _add_sources(totals: Totals, use: Use, by_node: dict[str, float], fraction: float) -> None:
        by_stack: dict[int, float] = defaultdict(float)
        for node, seconds in by_node.items():
            number = _node_number(node) if use.stacks else None
            by_stack[0 if number is None else use.stacks[number]] += fraction * seconds
        for stack, seconds in by_stack.items():
            path, line = _source_of(stack, use.subject)
            totals.paths[path] += seconds
            if line is not None:
                totals.lines[line] += seconds
