"""Finds the ranks that a graph's messages connect, without involving any other rank.

A rank whose graph has no messages takes part in nothing, so the others cannot use a collective of
the whole communicator. They flood their records along their messages instead, until each holds the
record of every rank that some record names.
"""

from typing import NamedTuple

from dagplan.lazy.lockstep import NOTHING, Call, Lockstep


class Record(NamedTuple):
    """What one rank tells all the ranks that are connected to it."""

    call: Call
    peers: frozenset[int]
    groups: frozenset[int]
    """The hashes of the lists of ranks for which the rank has a communicator."""
    digest: bytes
    """Identifies the rank's graph apart from its tags. It is empty if the plan is not cached."""
    tags: bytes
    """The graph's message tags, pickled."""


def _receive(lockstep: Lockstep, peer: int, call: Call) -> dict[int, Record] | None:
    """Returns any records that have come from `peer`, or None once it has sent them all."""
    received = lockstep.receive(peer, call)
    if received is NOTHING:
        return {}
    if isinstance(received, Call):
        lockstep.compare(call, received, peer)
    records: dict[int, Record] | None = received
    for rank, record in (records or {}).items():
        lockstep.compare(call, record.call, rank)
    return records


def discover_ranks(lockstep: Lockstep, own: Record) -> dict[int, Record]:
    """Returns the records of all connected ranks, in the order of their ranks."""
    records = {lockstep.rank: own}
    missing = set(own.peers)
    sending = set(own.peers)
    fresh = dict(records)
    with lockstep.exchange():
        while True:
            if fresh:
                lockstep.send(fresh, own.peers)
            if not missing:
                break
            fresh = {}
            for peer in sorted(sending):
                while received := _receive(lockstep, peer, own.call):
                    fresh |= {rank: received[rank] for rank in received.keys() - records.keys()}
                if received is None:
                    sending.remove(peer)
            records |= fresh
            missing = missing.union(*(record.peers for record in fresh.values())) - records.keys()
            if not fresh:
                lockstep.wait_for(missing)

        # Each rank ends its records with `None`, so that no message is left for the next discovery.
        lockstep.send(None, own.peers)
        finished = own.peers - sending
        for rank, record in records.items():
            if lockstep.rank in record.peers and rank not in finished:
                while (received := _receive(lockstep, rank, own.call)) is not None:
                    if not received:
                        lockstep.wait_for([rank])
    return dict(sorted(records.items()))
