"""Implements `dagplan.Checkpointer`, which gives a program's state to the runtime's checkpoints."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np

from dagplan import _core
from dagplan.array.values import evaluate
from dagplan.arrays import ArraySpec
from dagplan.checkpoints import log_messages
from dagplan.communicators import Comm, fail_on_all_ranks
from dagplan.errors import ArgumentError, Error
from dagplan.options import PathLike, encode_path
from dagplan.saving import defaults
from dagplan.saving.callbacks import with_callbacks
from dagplan.saving.fields import Evaluate, Fields
from dagplan.saving.overlaps import Overlaps
from dagplan.saving.rows import resolve_rows
from dagplan.watch.activity import Activity, Kind, Subject, announce_checkpointer, report_step

_DEFAULT_INTERVAL = 1000
# Without a subject of its own, the profile would list a checkpointer's time as a plan's.
_SUBJECT = Subject("Checkpointer")
_STARTING, _SAVING, _STEPPING = "opening the checkpoints", "saving a checkpoint", "in after_step"
_MESH_NOTE = (
    "The elements of a mesh are numbered by their coordinates. A missing row means that the mesh"
    " has changed, and a repeated one that two elements coincide."
)
_log = logging.getLogger("dagplan.checkpoints")


class Checkpointer:
    """Saves and restores any container of arrays and scalars, within a `with` statement.

    Call `restore` once, `after_step` after each step, and `save` at the end. With `comm`, these
    calls and the end of the `with` statement are collective. Without `folder` and `resume_from`,
    a checkpointer only counts the steps, and tells all ranks when one has passed `stop`.

    `rows` gives the global numbers of the fields' rows, so that any number of ranks can resume.
    `fixed` is a container of arrays that are not saved, but must be the same on resuming.
    """

    was_used: ClassVar[bool] = False
    """Whether the program has opened a checkpointer, and so looks after its own checkpoints."""
    open_count: ClassVar[int] = 0
    """The number of checkpointers that are within their `with` statement."""

    def __init__(
        self,
        folder: PathLike | None = None,
        *,
        every: int | None = None,
        keep: int | None = None,
        resume: bool | None = None,
        resume_from: PathLike | None = None,
        budget: int | None = None,
        ignore_first_values: bool | None = None,
        rows: Any = None,
        fixed: Any = None,
        comm: Comm | None = None,
    ) -> None:
        given = {
            "checkpoint": folder,
            "checkpoint_every": every,
            "checkpoint_keep": keep,
            "resume": resume,
            "resume_from": resume_from,
            "checkpoint_budget": budget,
            "ignore_first_values": ignore_first_values,
        }
        self.step = 0
        """The number of steps that are done, including the restored ones."""
        self.stopped = False
        """Whether a rank was asked to stop, and any save for that has begun."""
        self.report: dict[str, Any] = {}
        """The counts of saves that `dagplan run` reports, as of the last save or the end."""
        self._given = defaults.checked(given)
        self._inherited: Mapping[str, Any] = {}
        self._evaluate: Evaluate = evaluate
        self._rows, self._fixed, self._comm = rows, fixed, comm
        self._stage = "new"
        self._native: _core.Checkpointer | None = None
        self._specs: dict[str, ArraySpec] = {}
        self._labels: dict[str, Any] = {}
        self._overlaps = Overlaps({})
        self._saves = self._has_stepped = self._wants_stop = False

    def _inherit(self, options: Mapping[str, Any], evaluate: Evaluate) -> Self:
        """Takes the options of a context as defaults, and evaluates arrays in that context."""
        self._inherited, self._evaluate = options, evaluate
        return self

    @property
    def resumed_from(self) -> int:
        """The step of the checkpoint that was restored, or 0."""
        return int(self.report.get("resumed_from", 0))

    def _expect(self, stage: str, call: str) -> None:
        if self._stage != stage:
            raise Error(
                f"{call} is out of order: a Checkpointer serves one `with` statement, in which"
                " restore or callbacks comes first, and only once"
            )

    @contextmanager
    def _on_all_ranks(self, doing: str) -> Iterator[None]:
        """Encloses a rank's own work, after which it waits to learn whether any rank has failed."""
        with (
            Activity(Kind.WAITING, _SUBJECT, doing=doing),
            fail_on_all_ranks(self._comm),
            Activity(Kind.COPYING, _SUBJECT, doing=doing),
        ):
            yield

    def _gather(self, value: Any, doing: str) -> list[Any]:
        if self._comm is None:
            return [value]
        with Activity(Kind.WAITING, _SUBJECT, doing=doing):
            return self._comm.allgather(value)

    def __enter__(self) -> Self:
        self._expect("new", "`with`")
        self._stage = "open"
        Checkpointer.was_used = True
        Checkpointer.open_count += 1
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """Waits for the last save, and raises an Error if that has failed."""
        native, self._native, self._stage = self._native, None, "closed"
        Checkpointer.open_count -= 1
        if native is None:
            return
        try:
            # After an exception the other ranks may be waiting for this one's messages, so it must
            # not wait for them.
            if error is None or (isinstance(error, SystemExit) and not error.code):
                with Activity(Kind.COPYING, _SUBJECT, doing=_SAVING):
                    native.finish()
        finally:
            self._take_news(native)
            native.close()
        is_root = self._comm is None or self._comm.Get_rank() == 0
        if error is None and is_root and not (self.report["saves"] or self.resumed_from):
            _log.warning("warning: nothing was saved; call after_step after each step, then save")

    def _take_news(self, native: _core.Checkpointer) -> None:
        log_messages(native)
        self.report = json.loads(native.report())
        self.stopped |= self.report["stopped"]

    def _create(self, options: Mapping[str, Any]) -> _core.Checkpointer:
        folder, source = options.get("checkpoint"), options.get("resume_from")
        return _core.Checkpointer(
            None if self._comm is None else _core.Communicator(self._comm.py2f()),
            folder and encode_path(folder),
            options.get("checkpoint_every", _DEFAULT_INTERVAL),
            options.get("checkpoint_keep", 2),
            bool(options.get("resume")),
            source and encode_path(source),
            options.get("checkpoint_budget", 0),
            self.step,
        )

    def restore(self, state: Any, step: int = 0) -> Any:
        """Returns the saved state if the run resumes, and otherwise `state`, which is its first.

        Sets the attribute `step` to the saved step, or else to the argument.
        """
        self._expect("open", "restore")
        self._stage = "failed"
        options = {**defaults.of_process, **self._inherited, **self._given}
        with self._on_all_ranks(_STARTING):
            self.step = defaults.count_of("step", step, 0)
            if options.get("resume") and "checkpoint" not in options:
                raise ArgumentError("resume= needs a folder of checkpoints")
        # The runtime compares the other options, but only if all ranks call it.
        named = self._gather(defaults.names_checkpoints(options), _STARTING)
        if len(set(named)) > 1:
            raise Error(
                f"ranks_differ: rank {named.index(True)} was given a folder of checkpoints, but"
                f" rank {named.index(False)} was not"
            )
        self._saves = "checkpoint" in options
        if named[0]:
            with Activity(Kind.COPYING, _SUBJECT, doing=_STARTING):
                state = self._start(state, options)
        self._stage = "stepping"
        report_step(self.step)
        return state

    def _start(self, state: Any, options: Mapping[str, Any]) -> Any:
        defaults.request.meet()
        if self._saves:
            defaults.stop_signal.listen()
        with self._on_all_ranks(_STARTING):
            fields, fixed = Fields(state), Fields(self._fixed, "fixed")
            self._overlaps = Overlaps(fields.leaves)
        spreads, fixed_spreads = resolve_rows(self._rows, [fields, fixed], self._comm)
        # An evaluation may exchange messages, so it follows the checks that only some ranks fail.
        with self._on_all_ranks(_STARTING):
            values, fixed_values = fields.values(self._evaluate), fixed.values(self._evaluate)
            # These take no memory unless a checkpoint is restored into them.
            restored = {name: np.empty_like(value) for name, value in values.items()}
        native = self._create(options)
        try:
            with self._on_all_ranks(_STARTING):
                announce_checkpointer(native)
                for name, value in fixed_values.items():
                    rows, is_same, _ = fixed_spreads[name]
                    native.add(name, value, rows, is_same, None)
                for name, value in values.items():
                    rows, is_same, _ = spreads[name]
                    native.add(name, value, rows, is_same, restored[name])
            saved_step = native.start(bool(options.get("ignore_first_values")))
        except BaseException as error:
            log_messages(native)
            native.close()
            is_on_mesh = any(spread.is_on_mesh for spread in spreads.values())
            if is_on_mesh and str(error).startswith(("row_mismatch", "invalid_rows")):
                error.add_note(_MESH_NOTE)
            raise
        self._native, self._specs, self._labels = native, fields.specs, fields.labels
        self._rows = self._fixed = None
        self._take_news(native)
        self.step = saved_step or self.step
        return fields.build(restored) if saved_step else state

    def _checked_fields(self, state: Any, doing: str) -> Fields:
        with self._on_all_ranks(doing):
            fields = Fields(state)
            fields.check_structure(self._specs, self._labels)
            self._overlaps.check(fields.leaves)
        return fields

    def after_step(self, state: Any, *, stop: bool = False) -> None:
        """Counts a step, and saves `state` if that is due. Only then is it evaluated.

        All ranks set `stopped` soon after one passes `stop`. With a folder they save first, and
        SIGUSR1 has the same effect.
        """
        self._expect("stepping", "after_step")
        self.step += 1
        report_step(self.step)
        if self._native is None or not self._saves:
            self.stopped |= any(self._gather(bool(stop), _STEPPING))
            return
        # The ranks do not compare notes after every step, so a request must last until they do.
        self._wants_stop |= bool(stop) or defaults.stop_signal.take()
        # A state that changes its structure is refused now, and not hours later.
        if not self._has_stepped:
            self._has_stepped = True
            self._checked_fields(state, _STEPPING)
        with Activity(Kind.WAITING, _SUBJECT, doing=_STEPPING):
            is_due = self._native.after_step(self._wants_stop)
        if is_due:
            self.save(state)
        log_messages(self._native)

    def save(self, state: Any) -> None:
        """Saves `state` now, unless the current step has a checkpoint or is step 0."""
        self._expect("stepping", "save")
        if self._native is not None and self._saves:
            fields = self._checked_fields(state, _SAVING)
            with self._on_all_ranks(_SAVING):
                values = fields.values(self._evaluate)
            with Activity(Kind.COPYING, _SUBJECT, doing=_SAVING):
                self._native.save([values[name] for name in self._specs])
            self._take_news(self._native)

    def callbacks(self, **arguments: Any) -> dict[str, Any]:
        """Takes the arguments of mirgecom's `advance_state`, and returns those to call it with.

        They have the restored `state`, `istep`, `t` and `dt`, and a pair of callbacks that call the
        given ones, save, and raise `Stopped` after SIGUSR1.
        """
        return with_callbacks(self, arguments)
