"""Reduces the call stacks of nodes to chains of source functions, and adds up their time."""

import linecache
from collections import defaultdict
from pathlib import Path

from dagplan import _array
from dagplan.watch.activity import Frame, Subject
from dagplan.watch.frames import place_of
from dagplan.watch.totals import SourceFunction, SourceLine, Totals

# These are the numbers of the two empty chains, outside a compiled function and within one.
_UNTRACED, _TRACED = 0, 1
_EVALUATIONS = SourceFunction("evaluations outside compiled functions")

_Source = tuple[int, Frame | None]
"""The number of a chain, and the innermost frame that is not plumbing."""


class Sources:
    """A solver has many thousand stacks, so each is derived from that of its caller."""

    def __init__(self) -> None:
        self._chains: list[tuple[bool, tuple[SourceFunction, ...]]] = [(False, ()), (True, ())]
        self._longer: dict[tuple[int, int], int] = {}
        self._of_stacks: dict[int, _Source] = {0: (_UNTRACED, None)}
        # The script's name may be relative, and the script may change its directory.
        self._directory = Path.cwd()

    def add(self, totals: Totals, subject: Subject, by_stack: dict[int, float]) -> None:
        by_chain: dict[int, float] = defaultdict(float)
        by_frame: dict[Frame | None, float] = defaultdict(float)
        for stack, seconds in by_stack.items():
            chain, frame = self._source_of(stack)
            by_chain[chain] += seconds
            by_frame[frame] += seconds
        root = _EVALUATIONS if subject.is_evaluation else SourceFunction(str(subject))
        for chain, seconds in by_chain.items():
            is_traced, path = self._chains[chain]
            starts_at_subject = is_traced and path and not subject.is_evaluation
            totals.paths[path if starts_at_subject else (root, *path)] += seconds
        for frame, seconds in by_frame.items():
            if frame is not None:
                file, line, function = place_of(frame)[:3]
                text = linecache.getline(self._path_of(file), line).strip()
                totals.lines[SourceLine(file, line, function, text)] += seconds

    def _path_of(self, file: str) -> str:
        return file if file.startswith("<") else str(self._directory / file)

    def _source_of(self, stack: int) -> _Source:
        unknown = []
        while stack not in self._of_stacks:
            caller, frame = _array.split_stack(stack)
            unknown.append((stack, frame))
            stack = caller
        source = self._of_stacks[stack]
        for stack, frame in reversed(unknown):
            place = place_of(frame)
            # A compiled function is traced for its first caller, but works for all of them.
            if place.begins_trace:
                source = _TRACED, None
            elif not place.is_plumbing:
                source = self._extended(source[0], frame), frame
            self._of_stacks[stack] = source
        return source

    def _extended(self, chain: int, frame: Frame) -> int:
        """A lambda or a comprehension counts as part of its caller."""
        if (chain, frame[0]) not in self._longer:
            place, (is_traced, path) = place_of(frame), self._chains[chain]
            if path and place.function.startswith("<"):
                return chain
            function = SourceFunction(place.function, place.file, place.first_line)
            self._longer[chain, frame[0]] = len(self._chains)
            self._chains.append((is_traced, (*path, function)))
        return self._longer[chain, frame[0]]
