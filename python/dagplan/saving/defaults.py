"""Holds the checkpoint options of contexts and flags, and warns if a program never uses them."""

import atexit
import logging
import operator
import os
import signal
import threading
from collections.abc import Mapping
from typing import Any, TypedDict

from dagplan.communicators import Comm
from dagplan.errors import ArgumentError
from dagplan.options import PathLike, ProgramOptions, as_path
from dagplan.watch.ranks import when_started

# A run that is killed never reaches its exit, so it gets the warning after this long too.
_PATIENCE_SECONDS = 300.0
_log = logging.getLogger("dagplan.checkpoints")


class SavingOptions(TypedDict, total=False):
    """The defaults of a `Checkpointer`. The planning option `checkpoint_budget` is one too."""

    checkpoint: PathLike | None
    checkpoint_every: int | None
    checkpoint_keep: int | None
    resume: bool | None
    resume_from: PathLike | None
    ignore_first_values: bool | None


class ContextOptions(ProgramOptions, SavingOptions, total=False):
    """The options of the array contexts and of `install`."""


_LEAST = {"checkpoint_every": 1, "checkpoint_keep": 1, "checkpoint_budget": 0}

of_process: dict[str, Any] = {}
"""The options that `install` and the flags of `python -m dagplan` give to all checkpointers."""


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the checkpoint options among `options` that are set.

    Paths become absolute, because the program may change its directory before it saves.
    """
    names = *SavingOptions.__annotations__, "checkpoint_budget"
    own = {name: options[name] for name in names if options.get(name) is not None}
    for name, value in own.items():
        if name in ("checkpoint", "resume_from"):
            own[name] = as_path(value).absolute()
        elif name in _LEAST:
            own[name] = count_of(name, value, _LEAST[name])
    return own


def count_of(name: str, value: Any, least: int) -> int:
    """Accepts a whole float too, as in checkpoint_budget=4e9."""
    is_whole = hasattr(value, "__index__") or (isinstance(value, float) and value.is_integer())
    if not is_whole or not least <= int(value) < 1 << 63:
        raise ArgumentError(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(value) if isinstance(value, float) else operator.index(value)


def names_checkpoints(options: Mapping[str, Any]) -> bool:
    """Tells whether checked options give anything to save to or to restore."""
    return "checkpoint" in options or "resume_from" in options


def without_own(options: Mapping[str, Any]) -> Any:
    """Returns the options that concern planning and running."""
    return {key: each for key, each in options.items() if key not in SavingOptions.__annotations__}


class _StopSignal:
    """Records a SIGUSR1 that comes before or after a checkpointer's own handler is in place.

    A solver may take minutes to reach its first step, and the signal may reach one rank only after
    all have stopped because another got it. Neither must kill the job.
    """

    def __init__(self) -> None:
        self._was_raised = False

    def listen(self) -> None:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGUSR1) == signal.SIG_DFL:
            self._install()
            # MPICH installs a handler of its own, after which a lone process hangs in MPI.
            when_started(lambda _: self._restore())
            # Python removes its handlers before mpi4py waits for the other ranks to end.
            atexit.register(signal.signal, signal.SIGUSR1, signal.SIG_IGN)

    def _install(self) -> None:
        signal.signal(signal.SIGUSR1, self._record)
        signal.siginterrupt(signal.SIGUSR1, False)

    def _restore(self) -> None:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGUSR1) == self._record:
            self._install()

    def _record(self, *_: object) -> None:
        self._was_raised = True

    def take(self) -> bool:
        if not self._was_raised:
            return False
        self._was_raised = False
        return True


class _Request:
    """Remembers that the user has asked for checkpoints, until a checkpointer starts."""

    def __init__(self) -> None:
        self._is_met = False
        self._option = ""
        self._process = 0
        self._timer: threading.Timer | None = None

    def make(self, options: Mapping[str, Any], comm: Comm | None = None) -> None:
        """`options` are checked ones. Only rank 0 gives the warnings."""
        asked = [name for name in ("checkpoint", "resume_from", "resume") if options.get(name)]
        if "checkpoint" in asked:
            stop_signal.listen()
        if asked and comm is not None and comm.Get_rank() > 0:
            self.meet()
        if not asked or self._is_met or self._timer is not None:
            return
        self._option, self._process = f"{asked[0]}={options[asked[0]]}", os.getpid()
        self._timer = threading.Timer(_PATIENCE_SECONDS, self._warn, ["so far "])
        self._timer.daemon = True
        self._timer.start()
        atexit.register(self._warn, "")

    def meet(self) -> None:
        self._is_met = True
        if self._timer is not None:
            self._timer.cancel()

    def _warn(self, when: str) -> None:
        if not self._is_met and os.getpid() == self._process:
            _log.error(
                "warning: dagplan was given %s, but %sthe program has neither used a Checkpointer"
                " nor called mirgecom's advance_state, so it has saved and restored nothing",
                self._option,
                when,
            )


stop_signal = _StopSignal()
request = _Request()


def set_for_process(options: Mapping[str, Any]) -> dict[str, Any]:
    """Makes the checkpoint options among `options` the process's defaults, and returns them."""
    own = checked(options)
    of_process.update(own)
    request.make(of_process)
    return own
