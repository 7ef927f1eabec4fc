"""Works on the user's mpi4py communicator. mpi4py is imported only once there is one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Protocol

from dagplan import _core
from dagplan.errors import Error, StallError


class Comm(Protocol):
    """The methods of `mpi4py.MPI.Intracomm` that this package calls."""

    def Get_rank(self) -> int: ...
    def Get_size(self) -> int: ...
    def py2f(self) -> int: ...
    def allgather(self, sendobj: Any) -> list[Any]: ...
    def Get_attr(self, keyval: int) -> Any: ...
    def Set_attr(self, keyval: int, attrval: Any) -> None: ...


@cache
def _attribute_key() -> int:
    from mpi4py import MPI

    return MPI.Comm.Create_keyval()


def _duplicate(comm: Comm) -> _core.Communicator:
    """Caches the duplicate as an attribute of `comm`, so all plans on `comm` share it."""
    own: _core.Communicator | None = comm.Get_attr(_attribute_key())
    if own is None:
        own = _core.Communicator(comm.py2f())
        comm.Set_attr(_attribute_key(), own)
    return own


def duplicate(comm: Comm | None) -> _core.Communicator | None:
    return None if comm is None else _duplicate(comm)


def rank_in_program() -> int:
    """Returns this process's rank in `COMM_WORLD`, or 0 if the program is not using MPI."""
    mpi = sys.modules.get("mpi4py.MPI")
    is_in_use = mpi is not None and mpi.Is_initialized() and not mpi.Is_finalized()
    return int(mpi.COMM_WORLD.Get_rank()) if mpi and is_in_use else 0


def core_share(comm: Comm) -> int:
    """Returns how many threads this rank can run without crowding the other ranks on its host.

    The call is collective. Functions that were given `comm` use that many threads. Pass the number
    as `threads` to those that were not.
    """
    return _duplicate(comm).core_share()


def deal_gpus(comm: Comm, devices: int) -> None:
    """Settles which GPUs this rank takes for all its plans. The call is collective."""
    _duplicate(comm).deal_gpus(devices)


@contextmanager
def fail_on_all_ranks(comm: Comm | None) -> Iterator[None]:
    """Raises on all ranks if the block raises on any. All ranks must enter it."""
    if comm is None:
        yield
        return
    try:
        yield
    except StallError:
        # The rank that has not answered would not hear of it either.
        raise
    except Exception as error:
        comm.allgather(f"rank {comm.Get_rank()} failed: {error}")
        raise
    if fault := next(filter(None, comm.allgather(None)), None):
        raise Error(fault)
