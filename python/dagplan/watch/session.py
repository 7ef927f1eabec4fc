"""Starts the status and the profile of the process, samples its threads, and ends them."""

import atexit
import logging
import math
import os
import random
import sys
import threading
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from dagplan import _array, _core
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
from dagplan.watch.frames import describe_stack, runs_program
from dagplan.watch.profile import Profile
from dagplan.watch.status import Status

_SAMPLE_SECONDS = 0.02
_NO_STATUS: tuple[Path | None, float] = None, math.inf
_log = logging.getLogger("dagplan")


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


class _LastThread(Observer):
    """Knows which thread has used dagplan last, since a solver may not run in the main one."""

    def __init__(self) -> None:
        self.ident = threading.get_ident()

    def enter(self, activity: Activity) -> None:
        self.ident = threading.get_ident()

    def on_step(self, step: int) -> None:
        self.ident = threading.get_ident()


class _Session:
    def __init__(self) -> None:
        self.status_options = _NO_STATUS
        self.status: Status | None = None
        self.profile: Profile | None = None
        self.failure: BaseException | None = None
        self._process = os.getpid()
        self._has_ended = False
        self._last_thread = _LastThread()
        observers.extend([_Subjects(), self._last_thread])
        self._sampler = threading.Thread(target=self._sample, name="dagplan", daemon=True)
        self._sampler.start()
        atexit.register(self._end)

    def _sample(self) -> None:
        main, since = threading.main_thread().ident or 0, time.perf_counter()
        # A fixed period could keep in step with the program. The program's seed is left alone.
        draw = random.Random().uniform
        while not self._has_ended:
            threads = list(dict.fromkeys([main, self._last_thread.ident]))
            samples, is_outside = _array.sample_threads(threads, draw(0.5, 1.5) * _SAMPLE_SECONDS)
            now = time.perf_counter()
            pairs = zip(threads, samples, strict=True)
            stacks = {thread: frames for thread, frames in pairs if runs_program(frames)}
            for observer in observers:
                observer.on_sample(stacks, is_outside, since)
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
        elif self.status_options != _NO_STATUS:
            _log.warning(
                "the program had no status and no stall timeout, as it ran under a launcher but"
                " never started MPI through mpi4py"
            )
        if self.profile is not None:
            self.profile.end(has_failed=failure is not None)


_session: _Session | None = None
_is_script = False


def _open() -> _Session:
    global _session
    _session = _session or _Session()
    return _session


@cache
def _warn_of_second(option: str, first: Path, second: Path) -> None:
    _log.warning("a process has one %s, which stays '%s' and not '%s'", option, first, second)


def _merge(option: str, earlier: Path | None, given: Any) -> Path | None:
    path = None if given is None else as_path(given).absolute()
    if earlier and path and earlier != path:
        _warn_of_second(option, earlier, path)
    return earlier or path


def _check_page(page: Path) -> None:
    """The page takes the place of whatever has its name, which must not be a device or a link."""
    try:
        is_free = not page.is_symlink() and (page.is_file() or not page.exists())
        if is_free and page.parent.is_dir() and os.access(page.parent, os.W_OK):
            return
    except OSError:
        pass
    raise ArgumentError(
        f"the profile cannot be written to '{page}'; it needs a plain file in a writable folder"
    )


def _start_profile(wanted: Any, comm: Any) -> None:
    profile = _session.profile if _session else None
    is_path = isinstance(wanted, str | os.PathLike)
    page = _merge("profile", profile.page if profile else None, wanted if is_path else None)
    if profile is not None and page == profile.page:
        return
    if page is not None:
        _check_page(page)
    if profile is None:
        profile = _open().profile = Profile(from_launch=_is_script)
        observers.append(profile)
    profile.page = page
    ranks.when_known(comm, profile.connect)


def _reaches_all_watched_ranks(comm: Any) -> bool:
    status = _session.status if _session else None
    if comm is None:
        return not _core.is_launched()
    return status is not None and status.size == comm.Get_size()


def _start_status(given: Any, timeout: float, comm: Any, is_script: bool) -> None:
    earlier = _session.status_options if _session else _NO_STATUS
    folder = _merge("status_dir", earlier[0], given)
    timeout = timeout if earlier[1] == math.inf else earlier[1]
    if (folder, timeout) == earlier:
        return
    # A script may be ended on a stall, for which the ranks of a host need no folder. But the
    # timeout of one function or context is no collective request, unless all ranks give it.
    if not is_script and folder == earlier[0] and not (folder and _reaches_all_watched_ranks(comm)):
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
        ranks.offer(comm)
    if options.get("profile"):
        _start_profile(options["profile"], comm)
    timeout = run_arguments({"stall_timeout": options.get("stall_timeout")})[2]
    _start_status(options.get("status_dir"), timeout, comm, is_script)


def record_failure(error: BaseException) -> None:
    """Records that the program ends with `error`. The status says so at once."""
    if _session is not None:
        _session.failure = error
        if _session.status is not None:
            _session.status.end(error)
