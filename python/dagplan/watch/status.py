"""Publishes each rank's step, and the function or the line that it is in."""

import operator
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import Any

from dagplan import _array, _core
from dagplan.communicators import duplicate
from dagplan.errors import ArgumentError, StallError, reason_of
from dagplan.watch.activity import Activity, Frame, Kind, Loaded, Observer, Subject
from dagplan.watch.frames import Place, describe, describe_stack, mpi_call_at, own_place

_VERBS = {Kind.TRACING: "tracing", Kind.PLANNING: "planning"}


class Status(Observer):
    """Construction is collective over `comm`, which is None for a lone process."""

    def __init__(self, folder: bytes | None, comm: Any, timeout: float, exits: bool) -> None:
        self._monitor = _core.Monitor(folder, duplicate(comm), timeout, exits)
        self._ranks = None if comm is None else comm.Get_group()
        self._timeout = timeout
        # The lock keeps a late sample from replacing what a thread has said since.
        self._lock = threading.RLock()
        self._innermost: Activity | None = None
        self._moved_at = time.perf_counter()
        self._lines_seen: set[Place | None] = set()
        # Until the program reports a step, the calls of its most called function stand in.
        self._calls: Counter[Subject] | None = Counter()
        self._step = -1

    def enter(self, activity: Activity) -> None:
        if activity.kind is not Kind.COPYING or activity.doing:
            self._show(activity)

    def leave(self, activity: Activity, error: BaseException | None) -> None:
        # Only the thread that made the monitor may end it.
        is_main = threading.current_thread() is threading.main_thread()
        if isinstance(error, StallError) and is_main and (report := self._monitor.time_out()):
            error.add_note(report.decode(errors="replace"))
        if activity.kind is Kind.RUNNING and error is None:
            self._count_call(activity.subject)
        if activity.kind is not Kind.COPYING or activity.doing:
            self._show(activity.enclosing)

    def on_load(self, loaded: Loaded, activity: Activity) -> None:
        ranks: list[int] = []
        if loaded.comm is not None and self._ranks is not None:
            group = loaded.comm.Get_group()
            ranks = group.Translate_ranks(None, self._ranks)
            group.Free()
        # A plan whose peers are not all watched is shown as one call, without its messages.
        if min(ranks, default=0) >= 0 and (ranks or not loaded.comm or loaded.comm.size == 1):
            self._monitor.follow(loaded.job, ranks)

    def on_checkpointer(self, checkpointer: _core.Checkpointer) -> None:
        checkpointer.set_monitor(self._monitor)

    def on_step(self, step: int) -> None:
        if not 0 <= (step := operator.index(step)) < 1 << 63:
            raise ArgumentError(f"a step must be at least 0, but is {step}")
        self._calls = None
        self._set_step(step)

    def on_sample(self, frames: list[Frame], is_outside_python: bool, since: float) -> None:
        with self._lock:
            activity = self._innermost
            if activity is not None and (activity.kind is Kind.PLANNING or activity.has_own_status):
                self._show(activity)
            elif frames and self._moved_at < since and (not activity or activity.kind in _VERBS):
                # A loop that is stuck soon runs out of new lines.
                is_new = (line := own_place(frames)) not in self._lines_seen
                self._lines_seen.add(line)
                self._report(f"at {describe(frames)}", self._wait_in(frames[-1]), is_new)
        # The job may be ended without Python's knowing, and what it has printed is evidence.
        if time.perf_counter() - self._moved_at > self._timeout / 2:
            with suppress(OSError, ValueError, AttributeError):
                sys.stdout.flush()

    def end(self, error: BaseException | None) -> None:
        if error is None:
            self._monitor.finish()
        else:
            self._monitor.fail(f"{type(error).__name__}: ".encode() + reason_of(error))

    def _wait_in(self, frame: Frame) -> str | None:
        call = None if self._ranks is None else mpi_call_at(frame)
        return call and f"in {call}"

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
            self._innermost, self._moved_at = activity, time.perf_counter()
            self._lines_seen.clear()
            if activity is None:
                self._report(f"at {describe_stack(_array.current_stack())}", None, True)
            else:
                wait = "to reach it" if activity.kind is Kind.WAITING else None
                doing = activity.doing or f"{_VERBS.get(activity.kind, 'in')} {activity.subject}"
                self._report(doing, wait, True)

    def _report(self, doing: str, wait: str | None, is_progress: bool) -> None:
        encoded = None if wait is None else wait.encode()
        self._monitor.report(doing.encode(errors="replace"), encoded, is_progress)
