"""Numbers the messages that have one peer and tag, so that they pair in program order.

An eager program uses the same tags at every step, and one graph may hold several steps.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

_outside_traces = Counter[Hashable]()
_counts = ContextVar("counts", default=_outside_traces)


class Repeated(NamedTuple):
    """Takes the place of the tag of a message that is not the first with that tag."""

    tag: Hashable
    earlier: int


def next_tag(peer_field: str, peer: int, tag: Hashable) -> Hashable:
    """Counts a new send or receive, and returns the tag that tells it from the earlier ones."""
    counts = _counts.get()
    earlier = counts[peer_field, peer, tag]
    counts[peer_field, peer, tag] += 1
    return Repeated(tag, earlier) if earlier else tag


def restart_counting() -> None:
    """Is called for a new communicator, in which the numbers of the ranks mean other peers."""
    _outside_traces.clear()


@contextmanager
def counting_apart() -> Iterator[None]:
    """Encloses a trace, whose messages are a plan of their own."""
    token = _counts.set(Counter())
    try:
        yield
    finally:
        _counts.reset(token)
