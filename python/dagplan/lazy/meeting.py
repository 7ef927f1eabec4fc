"""Finds the ranks that a graph's messages connect, without involving any other rank.

A rank whose graph has no messages takes part in nothing, so the others cannot use a collective of
the whole communicator. They flood their records along their messages instead, until each holds the
record of every rank that some record names.
"""

from typing import NamedTuple

from dagplan.lazy.lockstep import NOTHING, Call, Lockstep


class Record(NamedTuple):
    call: Call
    peers: frozenset[int]
    groups: frozenset[int]
    """The hashes of the lists of ranks for which the rank has a communicator."""
    digest: bytes
    """Identifies the rank's graph but for its tags, if the plan may be used for another."""
    tags: bytes
    """Those tags, pickled."""


def _hear(lockstep: Lockstep, peer: int, call: Call) -> dict[int, Record] | None:
    """Any records that have come from `peer`, or None once it has said all."""
    heard = lockstep.receive(peer, call)
    if heard is NOTHING:
        return {}
    if isinstance(heard, Call):
        lockstep.compare(call, heard, peer)
    records: dict[int, Record] | None = heard
    for rank, record in (records or {}).items():
        lockstep.compare(call, record.call, rank)
    return records


def meet(lockstep: Lockstep, own: Record) -> dict[int, Record]:
    """The records of all connected ranks, in the order of their ranks."""
    records = {lockstep.rank: own}
    missing = set(own.peers)
    talking = set(own.peers)
    news = dict(records)
    with lockstep.conversation():
        while True:
            if news:
                lockstep.send(news, own.peers)
            if not missing:
                break
            news = {}
            for peer in sorted(talking):
                while heard := _hear(lockstep, peer, own.call):
                    news |= {rank: heard[rank] for rank in heard.keys() - records.keys()}
                if heard is None:
                    talking.remove(peer)
            records |= news
            missing = missing.union(*(record.peers for record in news.values())) - records.keys()
            if not news:
                lockstep.wait_for(missing)

        # `None` ends what a rank has to say, so that nothing is left over for the next meeting.
        lockstep.send(None, own.peers)
        finished = own.peers - talking
        for rank, record in records.items():
            if lockstep.rank in record.peers and rank not in finished:
                while (heard := _hear(lockstep, rank, own.call)) is not None:
                    if not heard:
                        lockstep.wait_for([rank])
    return dict(sorted(records.items()))
