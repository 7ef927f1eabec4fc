"""Runs a plan for many steps with saving and resuming, and reads the saved checkpoints."""

import json
import logging
import operator
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict

from numpy.typing import NDArray

from dagplan import _core
from dagplan.errors import ArgumentError, Error, StallError, check_options, reason_of
from dagplan.options import PathLike, encode_path

__all__ = ["CheckpointOptions", "Run", "SaveError", "export", "inspect", "verify"]

_log = logging.getLogger(__name__)


class CheckpointOptions(TypedDict, total=False):
    """These match the flags of `dagplan run`. If `stop` returns true, it acts as SIGUSR1 does."""

    checkpoint: PathLike | None
    checkpoint_every: int
    checkpoint_keep: int
    resume: bool
    resume_from: PathLike | None
    status_dir: PathLike | None
    stop: Callable[[], bool] | None


@dataclass(frozen=True)
class Run:
    """The result of `Function.run`. If the run `stopped` early, `outputs` is empty."""

    outputs: dict[str, NDArray[Any]]
    resumed_from: int
    last_saved: int
    saves: int
    failed_saves: int
    background_saves: int
    snapshot_bytes: int
    pause_seconds: float
    stopped: bool


class SaveError(Error):
    """All steps were done, but the last save failed. `run` still has the outputs."""

    run: Run


def inspect(path: PathLike) -> list[dict[str, Any]]:
    """Lists the step, schema and size of a checkpoint, or of each in a folder, oldest first."""
    return list(json.loads(_core.inspect_checkpoints(encode_path(path)))["checkpoints"])


def verify(path: PathLike) -> None:
    """Checks every hash, and raises an Error that names each damaged file."""
    _core.verify_checkpoints(encode_path(path))


def export(path: PathLike, target: PathLike) -> None:
    """Writes the newest checkpoint's states whole, as `target/rank<r>/<input>.npy`."""
    _core.export_checkpoint(encode_path(path), encode_path(target))


def run(
    job: _core.Job,
    arguments: Callable[[], list[Any]],
    convert: Callable[[int, Any], NDArray[Any]],
    steps: int,
    options: CheckpointOptions,
) -> Run:
    """Implements `Function.run`.

    `arguments` is called only once the run is open, so that a bad argument fails all ranks.
    """
    stop = options.get("stop") or bool
    native = _open(job, steps, options)
    try:
        native.start(arguments(), convert)
        log_messages(native)
        while native.advance(bool(stop())):
            log_messages(native)
        return _finish(native, [name for name, *_ in job.outputs()])
    except BaseException as error:
        native.abandon(reason_of(error))
        raise
    finally:
        native.close()
        log_messages(native)


def _open(job: _core.Job, steps: int, options: CheckpointOptions) -> _core.CheckpointedRun:
    check_options("run", options, CheckpointOptions.__annotations__, "; give inputs in a dict")
    folder, source = options.get("checkpoint"), options.get("resume_from")
    status = options.get("status_dir")
    for name in ("resume", "checkpoint_every", "checkpoint_keep", "stop"):
        if folder is None and options.get(name):
            raise ArgumentError(f"{name}= needs checkpoint=")
    if folder is not None and "checkpoint_every" not in options:
        raise ArgumentError("checkpoint= needs checkpoint_every=")
    return _core.CheckpointedRun(
        job,
        operator.index(steps),
        None if folder is None else encode_path(folder),
        operator.index(options.get("checkpoint_every", 0)),
        operator.index(options.get("checkpoint_keep", 2)),
        bool(options.get("resume")),
        None if source is None else encode_path(source),
        None if status is None else encode_path(status),
    )


def _finish(native: _core.CheckpointedRun, names: list[str]) -> Run:
    def result() -> Run:
        report = json.loads(native.report())
        outputs = {} if report["stopped"] else dict(zip(names, native.outputs(), strict=True))
        return Run(outputs, **report)

    try:
        native.finish()
    except StallError:
        raise
    except Error as error:
        failure = SaveError(str(error))
        failure.run = result()
        raise failure from None
    return result()


def log_messages(native: _core.CheckpointedRun | _core.Checkpointer) -> None:
    """Passes the notes and warnings of the runtime to the logger."""
    for line in map(os.fsdecode, native.take_lines()):
        is_info = not line.startswith(("warning: ", "note: "))
        _log.log(logging.INFO if is_info else logging.WARNING, "%s", line)
