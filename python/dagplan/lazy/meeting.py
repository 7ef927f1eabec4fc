"""Finds the ranks that a graph's messages connect, without involving any other rank.

A rank whose graph has no messages takes part in nothing, so the others cannot use a collective of
the whole communicator. They flood their records along their messages instead, until each holds the
record of every rank that some record names.
"""

import logging
import time
from typing import Any, NamedTuple

from dagplan.errors import StallError

_TAG = 1
_WARN_AFTER_SECONDS = 60
# Even the shortest sleep takes longer than ranks that are in step need to answer.
_SPIN_SECONDS = 0.001


class Record(NamedTuple):
    peers: frozenset[int]
    digest: bytes
    """Identifies the rank's graph."""


class _Patience:
    def __init__(self, rank: int, timeout: float | None) -> None:
        self._rank = rank
        self._timeout = timeout
        self._start = time.monotonic()
        self._warned = False

    def wait_for(self, ranks: set[int]) -> None:
        waited = time.monotonic() - self._start
        expired = self._timeout and waited > self._timeout
        if expired or (waited > _WARN_AFTER_SECONDS and not self._warned):
            text = (
                f"rank {self._rank} has waited {waited:.0f} s for ranks {sorted(ranks)} to reach a"
                " graph with the other ends of the messages for them"
            )
            if expired:
                raise StallError(text)
            logging.getLogger("dagplan").warning(text)
            self._warned = True
        # Sleeping for a share of the time so far costs little delay, and frees the core.
        if waited > _SPIN_SECONDS:
            time.sleep(min(waited / 16, 0.01))


def _hear_out(comm: Any, rank: int, patience: _Patience) -> None:
    """A rank that ran out of patience has sent its record, but will never send the end."""
    while True:
        if not comm.iprobe(rank, _TAG):
            patience.wait_for({rank})
        elif comm.recv(source=rank, tag=_TAG) is None:
            return


def meet(comm: Any, own: Record, timeout: float | None) -> dict[int, Record]:
    """The records of all connected ranks, in the order of their ranks."""
    records = {comm.rank: own}
    missing = set(own.peers)
    talking = set(own.peers)
    sends = []
    patience = _Patience(comm.rank, timeout)
    news = dict(records)
    while True:
        if news:
            sends += [comm.isend(news, peer, _TAG) for peer in own.peers]
        if not missing:
            break
        news = {}
        for peer in sorted(talking):
            while peer in talking and comm.iprobe(peer, _TAG):
                heard = comm.recv(source=peer, tag=_TAG)
                if heard is None:
                    talking.remove(peer)
                else:
                    news |= {rank: heard[rank] for rank in heard.keys() - records.keys()}
        records |= news
        missing = missing.union(*(record.peers for record in news.values())) - records.keys()
        if not news:
            patience.wait_for(missing)

    # `None` ends what a rank has to say, so that nothing is left over for the next meeting.
    sends += [comm.isend(None, peer, _TAG) for peer in own.peers]
    finished = own.peers - talking
    for rank, record in records.items():
        if comm.rank in record.peers and rank not in finished:
            _hear_out(comm, rank, patience)
    while sends := [send for send in sends if not send.Test()]:
        patience.wait_for(set(own.peers))
    return dict(sorted(records.items()))
