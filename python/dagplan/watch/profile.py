"""Times what a program does for a whole run, and has the result written at its end."""

import gc
import json
import logging
import os
import secrets
import shlex
import shutil
import sys
import threading
import time
import weakref
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from dagplan import _array
from dagplan.errors import Error
from dagplan.watch.activity import Activity, Frame, Kind, Loaded, Observer, under_way
from dagplan.watch.frames import describe, mpi_call_in
from dagplan.watch.page import plan_page, write_page
from dagplan.watch.plans import TimedPlan, Use
from dagplan.watch.sources import Sources
from dagplan.watch.table import format_table
from dagplan.watch.totals import PARTS, PlanRecord, Totals

# These bound the size of the page, and the temporary copies of plans.
_RANKS_WITH_PLANS, _PLANS_WITH_PAGES, _LISTED_PLANS = 4, 500, 5000


def _seconds_since_launch() -> float:
    ticks = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[19])
    return max(time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK"), 0.0)


class Profile(Observer):
    """Each moment counts once: for the main thread's activity, another thread's, or else Python."""

    times_plans = True

    def __init__(self, from_launch: bool) -> None:
        _array.record_stacks()
        self.page: Path | None = None
        self._totals, self._sources = Totals(), Sources()
        self._parts = dict.fromkeys(PARTS, 0.0)
        self._since = time.perf_counter() - (_seconds_since_launch() if from_launch else 0)
        self._current: Activity | None = None
        self._lock = threading.RLock()
        self._rank, self._size, self._run = 0, 1, ""
        # Plans are held by their functions' addresses, so that the functions can be freed.
        self._plans: dict[int, TimedPlan] = {}
        self._dropped: list[TimedPlan] = []
        self._copies: Path | None = None
        self._copied = 0

    def connect(self, comm: Any) -> None:
        """It is collective if there is a page. Without one, a single rank may be profiled."""
        if comm is not None:
            self._rank, self._size = comm.Get_rank(), comm.Get_size()
            if self.page is not None:
                self._run = comm.bcast(secrets.token_hex(4))

    def enter(self, activity: Activity) -> None:
        with self._lock:
            if activity.kind is Kind.RUNNING:
                activity.use = self._use_of(activity)
                activity.use.calls += 1
            self._switch()

    def leave(self, activity: Activity, error: BaseException | None) -> None:
        with self._lock:
            self._switch()
            while self._dropped:
                self._settle(self._dropped.pop())

    def on_load(self, loaded: Loaded, activity: Activity) -> None:
        plan = self._track(loaded.function, activity)
        plan.reason, plan.is_from_cache = activity.reason, loaded.is_from_cache
        plan.stacks = activity.stacks() if activity.stacks else []
        with self._lock:
            self._totals.plan_counts[plan.subject] += 1
            if self.page and self._rank < _RANKS_WITH_PLANS and self._copied < _PLANS_WITH_PAGES:
                self._copied += 1
                # An entry of the disk cache outlives the run, unless the cache overflows.
                plan.folder = loaded.folder if plan.is_from_cache else self._copy(loaded.folder)

    def on_sample(self, stacks: dict[int, list[Frame]], is_outside: bool, since: float) -> None:
        for frames in stacks.values() if is_outside and self._size > 1 else ():
            # The time of an activity is measured, and must not count twice.
            if self._current is None and (call := mpi_call_in(frames)):
                seconds = time.perf_counter() - max(since, self._since)
                self._totals.waits[f"{call} at {describe(frames)}"] += seconds
                break

    def end(self, has_failed: bool) -> None:
        """Ranks meet through files, since a collective could hang a job in which one has failed."""
        # Adding up makes many small objects, for which Python would search the whole heap.
        gc.disable()
        try:
            if not has_failed or self._size == 1:
                with self._lock:
                    self._switch()
                    self._publish()
        except (OSError, Error) as error:
            logging.getLogger("dagplan").error("the profile could not be written: %s", error)
        finally:
            gc.enable()
            if self._copies is not None:
                shutil.rmtree(self._copies, ignore_errors=True)

    def _switch(self) -> None:
        """Charges the time since the last switch to the activity that was current."""
        activity, self._current = self._current, next(iter(under_way()), None)
        now = time.perf_counter()
        seconds, self._since = now - self._since, now
        if activity is not None and activity.use is not None:
            activity.use.seconds += seconds
        elif activity is None or activity.kind is Kind.RUNNING:
            self._parts["python"] += seconds
        else:
            self._parts[activity.kind.value] += seconds
            if activity.subject.place:
                self._totals.subjects[activity.subject, activity.kind.value] += seconds

    def _copy(self, folder: Path) -> Path | None:
        """If the disk is full, the plan gets no page, and the copy leaves its room to the run."""
        with suppress(OSError):
            self._copies = self._copies or Path(mkdtemp(prefix="dagplan-profile-"))
            copy = self._copies / str(self._copied)
            try:
                return shutil.copytree(folder, copy)
            except OSError:
                shutil.rmtree(copy)
        return None

    def _track(self, function: Any, activity: Activity) -> TimedPlan:
        plan = TimedPlan(function._job, function._shares, activity.subject)
        self._plans[id(function)] = plan
        weakref.finalize(function, self._drop, id(function)).atexit = False
        return plan

    def _drop(self, key: int) -> None:
        # A finalizer can run at any point of any thread, so the work is left for later.
        if (plan := self._plans.pop(key, None)) is not None:
            self._dropped.append(plan)

    def _use_of(self, activity: Activity) -> Use:
        plan = self._plans.get(id(activity.plan)) or self._track(activity.plan, activity)
        is_evaluation = activity.subject.is_evaluation
        key = _array.current_stack() if is_evaluation else 0
        if key not in plan.uses:
            stacks = activity.stacks() if is_evaluation and activity.stacks else plan.stacks
            plan.uses[key] = Use(activity.subject, stacks)
        return plan.uses[key]

    def _settle(self, plan: TimedPlan) -> None:
        seconds, report = plan.add_to(self._totals, self._parts, self._sources)
        page = ""
        if plan.folder is not None:
            with suppress(OSError, Error):
                page = plan_page(plan.folder, report, plan.subject)
            if not plan.is_from_cache:
                shutil.rmtree(plan.folder, ignore_errors=True)
        if page or (self._rank < _RANKS_WITH_PLANS and len(self._totals.plans) < _LISTED_PLANS):
            calls = sum(use.calls for use in plan.uses.values())
            facts = plan.reason, plan.is_from_cache, calls, seconds, page
            self._totals.plans.append(PlanRecord(plan.subject, self._rank, *facts))

    def _publish(self) -> None:
        for plan in [*self._dropped, *self._plans.values()]:
            self._settle(plan)
        # Adding up the plans is part of the wall time too.
        self._switch()
        in_mpi = min(sum(self._totals.waits.values()), self._parts["python"])
        self._parts["python"] -= in_mpi
        self._parts["waiting"] += in_mpi
        self._totals.ranks[self._rank] = self._parts
        if self.page is None:
            totals = self._totals if self._rank == 0 else None
        else:
            totals = self._totals if self._size == 1 else self._merge(self.page)
        if totals is not None:
            print(format_table(totals), file=sys.stderr)
            if self.page is not None:
                write_page(self.page, totals, shlex.join(["python", *sys.orig_argv[1:]]))
                print(f"The whole profile is in {self.page}.", file=sys.stderr)

    def _merge(self, page: Path) -> Totals | None:
        """Leaves this rank's totals beside the page. The last rank to do so returns their sum."""
        folder = page.with_name(f"{page.name}.{self._run}")
        folder.mkdir(exist_ok=True)
        staged = folder / f"{self._rank}.new"
        staged.write_text(json.dumps(self._totals.to_json()))
        staged.rename(staged.with_suffix(".json"))
        try:
            if len(list(folder.glob("*.json"))) < self._size:
                return None
            # Several ranks may see all files, but only one can rename the folder.
            folder = folder.rename(f"{folder}.all")
        except FileNotFoundError:
            return None
        totals = Totals()
        for rank in range(self._size):
            totals.add_json(json.loads((folder / f"{rank}.json").read_text()))
        shutil.rmtree(folder)
        return totals
