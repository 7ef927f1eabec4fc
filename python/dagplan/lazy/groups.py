"""Keeps a communicator for each set of ranks that plan together."""

import weakref
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

from dagplan.lazy.discovery import Record, discover_ranks
from dagplan.lazy.lockstep import Call, Lockstep


def _free(comm: Any, is_needed: Callable[[], bool]) -> None:
    from mpi4py import MPI

    if not MPI.Is_finalized() and not is_needed():
        comm.Free()


class Group:
    """The ranks `members` and their `comm`, which is freed with the group unless it `is_needed`."""

    def __init__(
        self,
        lockstep: Lockstep,
        members: tuple[int, ...],
        comm: Any,
        is_needed: Callable[[], bool] = bool,
    ) -> None:
        self._lockstep = lockstep
        self.members = members
        self.comm = comm
        weakref.finalize(self, _free, comm, is_needed).atexit = False

    def largest(self, numbers: list[int]) -> list[int]:
        """Returns the maximum of each number over the members. The call is collective."""
        from mpi4py import MPI

        values = np.array(numbers, np.int64)
        with self._lockstep.exchange():
            request = self.comm.Iallreduce(MPI.IN_PLACE, values, MPI.MAX)
            while not request.Test():
                self._lockstep.wait_for(self.members)
        return list(map(int, values))


class Groups:
    """Holds a context's groups, each as long as its plans live. Construction is collective."""

    def __init__(self, comm: Any, timeout: float | None) -> None:
        lockstep = self.lockstep = Lockstep(comm.Dup(), timeout)
        # A communicator with unreceived messages is never freed, since MPI could deliver them to a
        # later communicator that reuses its context.
        self.everyone = Group(
            lockstep, tuple(range(comm.size)), lockstep.comm, lambda: lockstep.has_announced
        )
        self._subgroups = weakref.WeakValueDictionary[Hashable, Group]()

    def peers_among(self, ranks: Iterable[int]) -> frozenset[int]:
        """Drops this rank and any that does not exist, which the planner reports on all ranks."""
        size = len(self.everyone.members)
        return frozenset(rank for rank in ranks if 0 <= rank < size) - {self.lockstep.rank}

    def join(
        self, call: Call, peers: frozenset[int], digest: bytes = b"", tags: bytes = b""
    ) -> tuple[Group, list[Record]]:
        """Finds the ranks that `peers` connect to this one. Returns their group and records."""
        held = dict(self._subgroups)
        own = Record(call, peers, frozenset(map(hash, held)), digest, tags)
        found = discover_ranks(self.lockstep, own)
        members, records = tuple(found), list(found.values())
        if members == self.everyone.members:
            return self.everyone, records
        if all(hash(members) in record.groups for record in records):
            return held[members], records
        everyone = self.everyone.comm.Get_group()
        chosen = everyone.Incl(members)
        group = Group(self.lockstep, members, self.everyone.comm.Create_group(chosen))
        chosen.Free()
        everyone.Free()
        self._subgroups[members] = group
        return group, records
