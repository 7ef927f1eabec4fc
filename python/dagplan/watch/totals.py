"""The times of a profile, which add up over plans and over ranks."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from dagplan.watch.activity import Subject

PARTS = ("python", "tracing", "planning", "kernels", "copies", "waiting")

Seconds = defaultdict[Any, float]


def _seconds() -> Seconds:
    return defaultdict(float)


class SourceFunction(NamedTuple):
    name: str
    file: str = ""
    line: int = 0


class SourceLine(NamedTuple):
    file: str
    line: int
    function: str
    text: str


class PlanRecord(NamedTuple):
    subject: Subject
    rank: int
    reason: str
    is_from_cache: bool
    calls: int
    kernel_seconds: float
    page: str
    """The plan's own page, or an empty text."""


@dataclass
class Totals:
    ranks: dict[int, dict[str, float]] = field(default_factory=dict)
    """The seconds of each part, by rank."""
    subjects: Seconds = field(default_factory=_seconds)
    """The seconds by subject and part."""
    calls: Counter[Subject] = field(default_factory=Counter)
    plan_counts: Counter[Subject] = field(default_factory=Counter)
    paths: Seconds = field(default_factory=_seconds)
    """The seconds of kernels, by the chain of `SourceFunction`s that asked for the work."""
    lines: Seconds = field(default_factory=_seconds)
    """The seconds of kernels, by the innermost `SourceLine` that asked for the work."""
    waits: Seconds = field(default_factory=_seconds)
    """The seconds in the program's own MPI calls, by their place."""
    plans: list[PlanRecord] = field(default_factory=list)

    def part(self, name: str) -> float:
        return sum(parts[name] for parts in self.ranks.values())

    def to_json(self) -> dict[str, Any]:
        """A table becomes a list of pairs, since its keys are not texts."""
        return {k: list(v.items()) if isinstance(v, dict) else v for k, v in vars(self).items()}

    def add_json(self, other: dict[str, Any]) -> Self:
        self.ranks.update(other["ranks"])
        for (subject, part), seconds in other["subjects"]:
            self.subjects[Subject(*subject), part] += seconds
        self.calls.update({Subject(*subject): n for subject, n in other["calls"]})
        self.plan_counts.update({Subject(*subject): n for subject, n in other["plan_counts"]})
        for path, seconds in other["paths"]:
            self.paths[tuple(SourceFunction(*each) for each in path)] += seconds
        for line, seconds in other["lines"]:
            self.lines[SourceLine(*line)] += seconds
        for place, seconds in other["waits"]:
            self.waits[place] += seconds
        self.plans += [PlanRecord(Subject(*first), *rest) for first, *rest in other["plans"]]
        return self


@dataclass
class CallTree:
    """Has the seconds of kernels that a chain of calls asked for, with all that it called."""

    chain: list[SourceFunction]
    seconds: float = 0.0
    children: list["CallTree"] = field(default_factory=list)


def call_tree(paths: Seconds) -> CallTree:
    """A function that only passes its work on to one other shares an entry with it."""
    root = CallTree([])
    by_path: dict[tuple[SourceFunction, ...], CallTree] = {(): root}
    for path, seconds in paths.items():
        root.seconds += seconds
        for end in range(1, len(path) + 1):
            if path[:end] not in by_path:
                by_path[path[:end]] = CallTree([path[end - 1]])
                by_path[path[: end - 1]].children.append(by_path[path[:end]])
            by_path[path[:end]].seconds += seconds
    # An entry comes after its caller, so the reverse order joins whole chains.
    for entry in reversed(by_path.values()):
        entry.children.sort(key=lambda child: -child.seconds)
        if entry is not root and len(entry.children) == 1:
            (only,) = entry.children
            if only.seconds > 0.99 * entry.seconds:
                entry.chain, entry.children = entry.chain + only.chain, only.children
    return root


def by_function(paths: Seconds) -> dict[SourceFunction, tuple[float, float]]:
    """Returns each function's seconds with and without those of the functions that it called."""
    whole, own = _seconds(), _seconds()
    for path, seconds in paths.items():
        own[path[-1]] += seconds
        for function in set(path):
            whole[function] += seconds
    return {function: (whole[function], own[function]) for function in whole}
