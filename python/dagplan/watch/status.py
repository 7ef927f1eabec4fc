"""Publishes each rank's step, and the function or the line that it is in."""

import io
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from dagplan import _array, _core
from dagplan.communicators import duplicate
from dagplan.errors import StallError
from dagplan.watch.activity import Activity, Frame, Kind, Loaded, Observer, Subject, under_way
from dagplan.watch.frames import (
    Place,
    describe,
    describe_origin,
    describe_stack,
    mpi_call_in,
    own_place,
)

_VERBS = {Kind.TRACING: "tracing", Kind.PLANNING: "planning"}


def _is_shown(activity: Activity) -> bool:
    return activity.kind is not Kind.COPYING or bool(activity.doing)


def _flush_output() -> None:
    """A stream of another class is the program's own code, which expects no other thread."""
    for stream in sys.stdout, sys.__stdout__:
        if type(stream) is io.TextIOWrapper:
            with suppress(OSError, ValueError):
                stream.flush()


class Status(Observer):
    """Construction is collective over `comm`, which is None for a lone process."""

    def __init__(self, folder: bytes | None, comm: Any, timeout: float, exits: bool) -> None:
        self._monitor = _core.Monitor(folder, duplicate(comm), timeout, exits)
        self._ranks = None if comm is None else comm.Get_group()
        self.size: int = 1 if comm is None else comm.Get_size()
        self._timeout = timeout
        self._followed = WeakSet[Any]()
        # The lock keeps a late sample from replacing what a thread has said since.
        self._lock = threading.RLock()
        self._moved_at = self._flushed_at = time.perf_counter()
        self._lines_seen: set[tuple[int, Place | None]] = set()
        self._last_to_move = 0
        # Until the program reports a step, the calls of its most called function stand in.
        self._calls: Counter[Subject] | None = Counter()
        self._step = -1

    def enter(self, activity: Activity) -> None:
        # The start ends here, so that a stall in the first plan is noticed too.
        if activity.kind is Kind.RUNNING and self._step < 0:
            self._set_step(0)
        if _is_shown(activity):
            self._show(activity)

    def leave(self, activity: Activity, error: BaseException | None) -> None:
        # The error of another thread need not end the program, which then still needs its timeout.
        is_main = threading.current_thread() is threading.main_thread()
        if isinstance(error, StallError) and is_main and (report := self._monitor.time_out()):
            error.add_note(report.decode(errors="replace"))
        if activity.kind is Kind.RUNNING and error is None:
            self._count_call(activity.subject)
        if _is_shown(activity):
            self._show(activity.enclosing or next(iter(under_way()), None))

    def on_load(self, loaded: Loaded, activity: Activity) -> None:
        ranks: list[int] = []
        if loaded.comm is not None and self._ranks is not None:
            group = loaded.comm.Get_group()
            ranks = type(group).Translate_ranks(group, range(group.Get_size()), self._ranks)
            group.Free()
        # A plan whose peers are not all watched is shown as one call, without its messages.
        if min(ranks, default=0) >= 0 and (ranks or not loaded.comm or loaded.comm.size == 1):
            self._monitor.follow(loaded.job, ranks)
            self._followed.add(loaded.function)

    def on_checkpointer(self, checkpointer: _core.Checkpointer) -> None:
        checkpointer.set_monitor(self._monitor)

    def on_step(self, step: int) -> None:
        self._calls = None
        self._set_step(step)

    def on_sample(self, stacks: dict[int, list[Frame]], is_outside: bool, since: float) -> None:
        with self._lock:
            activities = list(filter(_is_shown, under_way()))
            is_in_python = all(each.kind is Kind.TRACING for each in activities)
            if activity := next(filter(self._shows_no_progress, activities), None):
                self._show(activity)
            elif stacks and is_in_python and self._moved_at < since:
                traced = [each.subject for each in activities if each.kind is Kind.TRACING]
                self._show_line(stacks, f"tracing {traced[0]} " if traced else "")
        # The job may be ended without Python's knowing, and what it has printed is evidence.
        if time.perf_counter() - max(self._moved_at, self._flushed_at) > self._timeout / 2:
            self._flushed_at = time.perf_counter()
            _flush_output()

    def end(self, error: BaseException | None) -> None:
        if error is None:
            return self._monitor.finish()
        reason = ": ".join(filter(None, [type(error).__name__, str(error)]))
        with self._lock:
            # The last sample may be lines behind. But an error of MPI stays within its wait, as
            # it may only be the result of a peer's death.
            if type(error).__module__ != "mpi4py.MPI":
                self._report(f"at {describe_origin(error)}", None, True)
            self._monitor.fail(reason.encode(errors="replace"))

    def _shows_no_progress(self, activity: Activity) -> bool:
        """Such an activity may take any time, since nothing tells whether it is stuck."""
        if activity.kind is Kind.RUNNING:
            return activity.has_own_status or activity.plan not in self._followed
        return activity.kind is Kind.PLANNING

    def _show_line(self, stacks: dict[int, list[Frame]], prefix: str) -> None:
        """Shows a thread that waits for other ranks, or else the last to reach a new line."""
        is_progress = False
        for thread, frames in stacks.items():
            # A loop that is stuck soon runs out of new lines.
            if (line := (thread, own_place(frames))) not in self._lines_seen:
                self._lines_seen.add(line)
                self._last_to_move, is_progress = thread, True
        for frames in stacks.values() if self._ranks is not None else ():
            if call := mpi_call_in(frames):
                return self._report(f"{prefix}at {describe(frames)}", f"in {call}", is_progress)
        frames = stacks.get(self._last_to_move) or next(iter(stacks.values()))
        self._report(f"{prefix}at {describe(frames)}", None, is_progress)

    def _count_call(self, subject: Subject) -> None:
        if self._calls is not None:
            self._calls[subject] += not subject.is_evaluation
            if self._calls[subject] > self._step:
                self._set_step(self._calls[subject])

    def _set_step(self, step: int) -> None:
        with self._lock:
            self._step = step
            self._lines_seen.clear()
            self._monitor.set_step(step)

    def _show(self, activity: Activity | None) -> None:
        with self._lock:
            self._moved_at = time.perf_counter()
            self._lines_seen.clear()
            if activity is None or not _is_shown(activity):
                self._report(f"at {describe_stack(_array.current_stack())}", None, True)
            else:
                wait = "to reach it" if activity.kind is Kind.WAITING else None
                doing = activity.doing or f"{_VERBS.get(activity.kind, 'in')} {activity.subject}"
                self._report(doing, wait, True)

    def _report(self, doing: str, wait: str | None, is_progress: bool) -> None:
        encoded = None if wait is None else wait.encode()
        self._monitor.report(doing.encode(errors="replace"), encoded, is_progress)
