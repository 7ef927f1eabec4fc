"""Starts the status and the profile of the process, samples its main thread, and ends them."""

import atexit
import logging
import math
import os
import random
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from dagplan import _array
from dagplan.errors import ArgumentError
from dagplan.options import as_path, run_arguments
from dagplan.watch import ranks
from dagplan.watch.activity import (
    EVALUATION,
    UNKNOWN,
    Activity,
    Kind,
    Loaded,
    Observer,
    Subject,
    observers,
)
from dagplan.watch.frames import describe_stack
from dagplan.watch.profile import Profile
from dagplan.watch.status import Status

_SAMPLE_SECONDS = 0.02


class _Subjects(Observer):
    """Gives each activity its subject, before the other observers see it."""

    def __init__(self) -> None:
        self._of_plans = WeakKeyDictionary[Any, Subject]()

    def enter(self, activity: Activity) -> None:
        if activity.kind is Kind.RUNNING and not activity.subject.is_evaluation:
            activity.subject = self._of_plans.get(activity.plan, UNKNOWN)
        if activity.kind is not Kind.COPYING and activity.subject in (UNKNOWN, EVALUATION):
            place = describe_stack(_array.current_stack())
            activity.subject = activity.subject._replace(place=place)

    def on_load(self, loaded: Loaded, activity: Activity) -> None:
        self._of_plans[loaded.function] = activity.subject


class _Session:
    def __init__(self) -> None:
        self.status_options: tuple[Path | None, float] = None, math.inf
        self.status: Status | None = None
        self.profile: Profile | None = None
        self.failure: BaseException | None = None
        self._process = os.getpid()
        self._has_ended = False
        observers.append(_Subjects())
        self._sampler = threading.Thread(target=self._sample, name="dagplan", daemon=True)
        self._sampler.start()
        atexit.register(self._end)

    def _sample(self) -> None:
        main, since = threading.main_thread().ident or 0, time.perf_counter()
        # A fixed period could keep in step with the program. The program's seed is left alone.
        draw = random.Random().uniform
        while not self._has_ended:
            frames, is_outside = _array.sample_thread(main, draw(0.5, 1.5) * _SAMPLE_SECONDS)
            now = time.perf_counter()
            for observer in observers:
                observer.on_sample(frames, is_outside, since)
            since = now

    def _end(self) -> None:
        if os.getpid() != self._process:
            return
        self._has_ended = True
        self._sampler.join()
        observers.clear()
        # An interactive session goes on after its errors.
        uncaught = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
        failure = self.failure or uncaught
        if self.status is not None:
            self.status.end(failure)
        elif self.status_options[0]:
            logging.getLogger("dagplan").warning(
                "no status was written, as the program ran under a launcher but never started MPI"
            )
        if self.profile is not None:
            self.profile.end(has_failed=failure is not None)


_session: _Session | None = None
_is_script = False


def _open() -> _Session:
    global _session
    if threading.current_thread() is not threading.main_thread():
        raise ArgumentError("only the main thread can turn on a status or a profile")
    _session = _session or _Session()
    return _session


def _merge(option: str, earlier: Path | None, given: Any) -> Path | None:
    path = as_path(given).absolute() if isinstance(given, str | os.PathLike) else None
    if earlier and path and earlier != path:
        raise ArgumentError(f"a process has one {option}, which is '{earlier}' and not '{path}'")
    return earlier or path


def _start_profile(wanted: Any, comm: Any) -> None:
    earlier = _session.profile if _session else None
    page = _merge("profile", earlier.page if earlier else None, wanted)
    if page is not None and (page.is_dir() or not os.access(page.parent, os.W_OK)):
        raise ArgumentError(f"the profile cannot be written to '{page}'")
    if earlier is None:
        earlier = _open().profile = Profile(from_launch=_is_script)
        observers.append(earlier)
        ranks.when_known(comm, earlier.connect)
    earlier.page = page


def _start_status(given: Any, timeout: float, comm: Any) -> None:
    earlier = _session.status_options if _session else (None, math.inf)
    folder = _merge("status_dir", earlier[0], None if given is None else as_path(given))
    timeout = timeout if earlier[1] == math.inf else earlier[1]
    # A script may be ended on a stall, for which the ranks of a host need no folder.
    if (folder, timeout) == earlier or not (folder or _is_script):
        return
    session = _open()
    session.status_options = folder, timeout

    def publish(comm: Any) -> None:
        if session.status is not None:
            observers.remove(session.status)
            session.status.end(None)
        path = os.fsencode(folder) if folder else None
        session.status = Status(path, comm, timeout, exits=_is_script)
        observers.append(session.status)

    ranks.when_known(comm, publish)


def start(options: Mapping[str, Any], comm: Any, is_script: bool = False) -> None:
    """Acts on `profile`, `status_dir` and `stall_timeout`, which is collective over `comm`.

    `is_script` says that dagplan has started the program, and so may end it.
    """
    global _is_script
    _is_script |= is_script
    if comm is not None:
        ranks.connect(comm)
    if options.get("profile"):
        _start_profile(options["profile"], comm)
    timeout = run_arguments({"stall_timeout": options.get("stall_timeout")})[2]
    _start_status(options.get("status_dir"), timeout, comm)


def record_failure(error: BaseException) -> None:
    """Records that the program ends with `error`. The status says so at once."""
    if _session is not None:
        _session.failure = error
        if _session.status is not None:
            _session.status.end(error)
