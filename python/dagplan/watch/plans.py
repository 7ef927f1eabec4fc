"""Divides the measured time of one plan among its parts and the lines that asked for its work."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dagplan import _core
from dagplan.errors import Error
from dagplan.shares import NodeShares
from dagplan.watch.activity import Subject
from dagplan.watch.sources import Sources
from dagplan.watch.totals import Totals

_PART_OF_ACTION = {"group": "kernels", "start": "waiting", "wait": "waiting"}


@dataclass(slots=True)
class Use:
    """The calls of a plan for one subject. An evaluation has one for each call stack."""

    subject: Subject
    stacks: list[int]
    calls: int = 0
    seconds: float = 0.0


def _stack_of(node: str, stacks: list[int]) -> int:
    """The names of a lazy array's node k, and of those derived from it, start with "n<k>"."""
    number = re.match(r"n(\d+)", node)
    return stacks[int(number[1])] if number and int(number[1]) < len(stacks) else 0


@dataclass
class TimedPlan:
    job: _core.Job
    shares: NodeShares
    subject: Subject
    reason: str = ""
    is_from_cache: bool = False
    stacks: list[int] = field(default_factory=list)
    folder: Path | None = None
    """The plan's folder or a copy of it, if it is to get a page."""
    uses: dict[int, Use] = field(default_factory=dict)

    def add_to(
        self, totals: Totals, parts: dict[str, float], sources: Sources
    ) -> tuple[float, str]:
        """Returns the seconds of its kernels, and its report if it has taken a step."""
        text = self.job.report()
        report = json.loads(text)
        by_part: dict[str, float] = defaultdict(float)
        by_node: dict[str, float] = defaultdict(float)
        # A plan with damaged notes still runs, and its kernels then count for no line.
        with suppress(Error):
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
            by_stack: dict[int, float] = defaultdict(float)
            for node, seconds in by_node.items():
                by_stack[_stack_of(node, use.stacks)] += fraction * seconds
            sources.add(totals, use.subject, by_stack)
        return by_part["kernels"] * in_calls / whole, text if report["steps"] else ""
