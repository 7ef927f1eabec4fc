"""Finds the communicator of a program, which may not have started MPI yet."""

import sys
from collections.abc import Callable, Sequence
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
                if module.Is_initialized():
                    connect(module.COMM_WORLD)

            spec.loader.exec_module = execute_and_connect
        return spec  # type: ignore[no-any-return]


def connect(comm: Any) -> None:
    """Gives `comm` to all who are waiting for a communicator."""
    while _waiting:
        _waiting.pop(0)(comm)


def when_known(comm: Any, callback: Callable[[Any], None]) -> None:
    """Calls back with `comm`, or else the world's communicator, or None for a lone process."""
    _waiting.append(callback)
    mpi = sys.modules.get(_MPI)
    if comm is not None or not _core.is_launched():
        connect(comm)
    elif mpi is not None and mpi.Is_initialized():
        connect(mpi.COMM_WORLD)
    else:
        sys.meta_path.insert(0, _MpiFinder())
