"""Tells the status and the profile of a program what dagplan is doing for it.

The rest of the package encloses its work in an `Activity`, and knows nothing else of either.
"""

import operator
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple, Self

from dagplan import _core
from dagplan.errors import ArgumentError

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
    use: Any = None
    """The profile's account for this call of `plan`."""
    enclosing: "Activity | None" = None

    def __enter__(self) -> Self:
        if observers:
            enclosing = self.enclosing = _innermost.get(threading.get_ident())
            if enclosing is not None and self.subject is UNKNOWN:
                self.subject, self.stacks = enclosing.subject, self.stacks or enclosing.stacks
                self.reason = self.reason or enclosing.reason
            try:
                _innermost[threading.get_ident()] = self
                for observer in observers:
                    observer.enter(self)
            except BaseException as error:
                # The program may catch the exception of a signal's handler, and go on.
                self.__exit__(None, error, None)
                raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if not _innermost or (thread := threading.get_ident()) not in _innermost:
            return
        if self.enclosing is None:
            del _innermost[thread]
        else:
            _innermost[thread] = self.enclosing
        for observer in observers:
            observer.leave(self, error)
        # A graph that an observer kept alive would change what later evaluations store.
        self.stacks = self.plan = None


class Loaded(NamedTuple):
    """A plan that has just been loaded. Its folder may be temporary."""

    function: Any
    job: _core.Job
    folder: Path
    comm: Any
    is_from_cache: bool = False


class Observer:
    """Is told of the activities of all threads, and of samples of their stacks."""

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

    def on_sample(self, stacks: dict[int, list[Frame]], is_outside: bool, since: float) -> None:
        """Gets the frames of the main thread, and then of the last one to use dagplan.

        `is_outside` says that no thread was running Python. The sample stands for the time from
        `since`, on the clock `time.perf_counter`.
        """


_innermost: dict[int, Activity] = {}
observers: list[Observer] = []
os.register_at_fork(after_in_child=observers.clear)


def innermost() -> Activity:
    """Returns this thread's innermost activity, or a spare one if nobody observes."""
    return _innermost.get(threading.get_ident()) or Activity(Kind.PYTHON)


def under_way() -> list[Activity]:
    """Returns the innermost activity of each thread that has one, with the main thread's first."""
    of_threads = _innermost.copy()
    first = of_threads.pop(threading.main_thread().ident or 0, None)
    return [first, *of_threads.values()] if first else list(of_threads.values())


def announce(loaded: Loaded) -> None:
    for observer in observers:
        observer.on_load(loaded, innermost())


def announce_checkpointer(checkpointer: _core.Checkpointer) -> None:
    for observer in observers:
        observer.on_checkpointer(checkpointer)


def report_step(step: int) -> None:
    """Says how many steps the program has done, for `dagplan status`."""
    if not hasattr(step, "__index__") or not 0 <= (step := operator.index(step)) < 1 << 63:
        raise ArgumentError(f"a step must be an integer of at least 0, not {step!r}")
    for observer in observers:
        observer.on_step(step)
