"""Finds the communicator of a program, which may not have started MPI yet."""

import sys
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from dagplan import _core

_MPI = "mpi4py.MPI"
_waiting: list[Callable[[Any], None]] = []


class _MpiFinder:
    """Notices the import of mpi4py's `MPI`, which all ranks make together.

    dagplan cannot make that import itself, because programs configure mpi4py before they do, and
    mirgecom refuses to run if it was made earlier.
    """

    def __init__(self) -> None:
        self._is_searching = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != _MPI or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec: Any = find_spec(name)
        finally:
            self._is_searching = False
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_connect(module: ModuleType) -> None:
                execute(module)
                _connect_once_started(module)

            spec.loader.exec_module = execute_and_connect
        return spec  # type: ignore[no-any-return]


_finder = _MpiFinder()


def _connect(comm: Any) -> None:
    while _waiting:
        _waiting.pop(0)(comm)


def _connect_once_started(mpi: Any) -> None:
    """A program that sets `mpi4py.rc.initialize` to False starts MPI with a call of its own."""

    def and_connect(start: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(start)
        def start_and_connect(*args: Any, **kwargs: Any) -> Any:
            result = start(*args, **kwargs)
            _connect(mpi.COMM_WORLD)
            return result

        return start_and_connect

    if mpi.Is_initialized():
        _connect(world())
    else:
        mpi.Init, mpi.Init_thread = and_connect(mpi.Init), and_connect(mpi.Init_thread)


def world() -> Any:
    """Returns the world's communicator, or None unless MPI is running."""
    mpi = sys.modules.get(_MPI)
    return mpi.COMM_WORLD if mpi and mpi.Is_initialized() and not mpi.Is_finalized() else None


def offer(comm: Any) -> None:
    """Gives `comm` to those who wait for the world, as they do if another library started MPI."""
    if _waiting and comm.Get_size() == world().Get_size():
        _connect(comm)


def when_known(comm: Any, callback: Callable[[Any], None]) -> None:
    """Calls back with `comm`, or else the world's communicator, or None for a lone process."""
    if comm is not None or not _core.is_launched():
        return callback(comm)
    when_started(callback)


def when_started(callback: Callable[[Any], None]) -> None:
    """Calls back with the world's communicator once the program starts MPI, if it ever does."""
    _waiting.append(callback)
    if mpi := sys.modules.get(_MPI):
        _connect_once_started(mpi)
    elif _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
