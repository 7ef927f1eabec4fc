"""The communicators on which ranks plan together, one for each set of ranks."""

import weakref
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

from dagplan.lazy.lockstep import Call, Lockstep
from dagplan.lazy.meeting import Record, meet


def _free(comm: Any, is_needed: Callable[[], bool]) -> None:
    from mpi4py import MPI

    if not MPI.Is_finalized() and not is_needed():
        comm.Free()


class Group:
    """`comm` has the ranks `members`, and is freed with this unless it `is_needed` then."""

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
        """Collective: the largest of each number over the members."""
        from mpi4py import MPI

        values = np.array(numbers, np.int64)
        with self._lockstep.conversation():
            request = self.comm.Iallreduce(MPI.IN_PLACE, values, MPI.MAX)
            while not request.Test():
                self._lockstep.wait_for(self.members)
        return list(map(int, values))


class Groups:
    """Construction is collective. A group of some of the ranks lasts as long as its plans."""

    def __init__(self, comm: Any, timeout: float | None) -> None:
        lockstep = self.lockstep = Lockstep(comm.Dup(), timeout)
        # MPI could hand a message that nobody received to a later communicator in this one's place.
        self.everyone = Group(
            lockstep, tuple(range(comm.size)), lockstep.comm, lambda: lockstep.has_announced
        )
        self._partial: weakref.WeakValueDictionary[Hashable, Group] = weakref.WeakValueDictionary()

    def peers_among(self, ranks: Iterable[int]) -> frozenset[int]:
        """A peer that does not exist is left for the planner, which tells all ranks."""
        size = len(self.everyone.members)
        return frozenset(rank for rank in ranks if 0 <= rank < size) - {self.lockstep.rank}

    def join(
        self, call: Call, peers: frozenset[int], digest: bytes = b"", tags: bytes = b""
    ) -> tuple[Group, list[Record]]:
        """Meets the ranks that `peers` connect this one to. Gives their group and their records."""
        held = dict(self._partial)
        met = meet(self.lockstep, Record(call, peers, frozenset(map(hash, held)), digest, tags))
        members, records = tuple(met), list(met.values())
        if members == self.everyone.members:
            return self.everyone, records
        if all(hash(members) in record.groups for record in records):
            return held[members], records
        everyone = self.everyone.comm.Get_group()
        chosen = everyone.Incl(members)
        group = Group(self.lockstep, members, self.everyone.comm.Create_group(chosen))
        chosen.Free()
        everyone.Free()
        self._partial[members] = group
        return group, records
