"""Tells the status and the profile of a program what dagplan is doing for it.

The rest of the package encloses its work in an `Activity`, and knows nothing else of either.
"""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple, Self

from dagplan import _core

Frame = tuple[int, int]
"""A function's number in `_array`, and an offset into its bytecode."""


class Kind(Enum):
    PYTHON = "python"
    TRACING = "tracing"
    PLANNING = "planning"
    RUNNING = "running"
    COPYING = "copies"
    WAITING = "waiting"


class Subject(NamedTuple):
    """What work is for. Only a compiled function has a name, and `place` is where it is defined."""

    name: str = ""
    place: str = ""
    is_evaluation: bool = False

    def __str__(self) -> str:
        if self.name:
            return f"function {self.name}"
        return f"{'an evaluation' if self.is_evaluation else 'a plan made'} at {self.place}"


UNKNOWN = Subject()
EVALUATION = Subject(is_evaluation=True)
"""The first observer replaces these two by a subject that has a place."""


class _Thread(threading.local):
    innermost: "Activity | None" = None


@dataclass(slots=True)
class Activity:
    """A context manager. What it does not say is taken from the activity that encloses it."""

    kind: Kind
    subject: Subject = UNKNOWN
    reason: str = ""
    """Why a plan is being made."""
    stacks: Callable[[], list[int]] | None = None
    """Returns the call stack that made each node of the graph at hand."""
    plan: Any = None
    """The `dagplan.Function` that runs."""
    has_own_status: bool = False
    """Whether it is a run that publishes a status of its own, and so shows no progress here."""
    doing: str = ""
    """What the status says in place of the subject. Copying is shown only if it has this."""
    enclosing: "Activity | None" = None

    def __enter__(self) -> Self:
        if observers:
            enclosing = self.enclosing = _thread.innermost
            if enclosing is not None and self.subject is UNKNOWN:
                self.subject, self.stacks = enclosing.subject, self.stacks or enclosing.stacks
                self.reason = self.reason or enclosing.reason
            _thread.innermost = self
            for observer in observers:
                observer.enter(self)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if _thread.innermost is self:
            _thread.innermost = self.enclosing
            for observer in observers:
                observer.leave(self, error)


class Loaded(NamedTuple):
    """A plan that has just been loaded. Its folder may be temporary."""

    function: Any
    job: _core.Job
    folder: Path
    comm: Any
    is_from_cache: bool = False


class Observer:
    """Is told of the activities of all threads, and of samples of the main one."""

    times_plans = False
    """Whether each plan has to time its actions."""

    def enter(self, activity: Activity) -> None:
        pass

    def leave(self, activity: Activity, error: BaseException | None) -> None:
        pass

    def on_load(self, loaded: Loaded, activity: Activity) -> None:
        pass

    def on_checkpointer(self, checkpointer: _core.Checkpointer) -> None:
        pass

    def on_step(self, step: int) -> None:
        pass

    def on_sample(self, frames: list[Frame], is_outside_python: bool, since: float) -> None:
        """The sample stands for the time from `since`, on the clock `time.perf_counter`."""


_thread = _Thread()
observers: list[Observer] = []
os.register_at_fork(after_in_child=observers.clear)


def innermost() -> Activity:
    """Returns this thread's innermost activity, or a spare one if nobody observes."""
    return _thread.innermost or Activity(Kind.PYTHON)


def announce(loaded: Loaded) -> None:
    for observer in observers:
        observer.on_load(loaded, innermost())


def announce_checkpointer(checkpointer: _core.Checkpointer) -> None:
    for observer in observers:
        observer.on_checkpointer(checkpointer)


def report_step(step: int) -> None:
    """Says how many steps the program has done, for `dagplan status`."""
    for observer in observers:
        observer.on_step(step)
