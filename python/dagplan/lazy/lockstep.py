"""Makes sure that ranks which exchange messages are in the same call of the same function.

Before a plan with messages runs, each rank tells its peers which call it has reached. Ranks that
disagree cannot know which of them has skipped what, so no later graph with messages may run.
"""

import logging
import os
import time
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

from dagplan.errors import Error, StallError, reason_of
from dagplan.lazy.identity import Place

# All that a rank says of its calls has one tag, so that it arrives in order.
_CALLS, _GIVING_UP = 1, 2
_WARN_AFTER_SECONDS = 60
# A rank that sleeps holds up its peers, which are mostly only a little behind.
_SPIN_SECONDS = 0.05

NOTHING = object()
"""What `Lockstep.receive` gives if no message has come."""


class Call(NamedTuple):
    function: str
    failures: int
    """How many of the rank's calls of the function have failed before they reached their plan."""
    plan: int | None
    """None if the rank needs a new one."""
    place: Place | None = None
    """For a new plan of a compiled function."""


class _Failure(NamedTuple):
    call: Call
    reason: str


def _are_namesakes(own: Call, other: Call) -> bool:
    return bool(own.place and other.place and own.place.contradicts(other.place))


def _describe_mismatch(own: Call, rank: int, other: Call, peer: int) -> str:
    if own.function != other.function:
        return f"rank {rank} called {own.function}, and rank {peer} called {other.function}"
    if _are_namesakes(own, other):
        return f"ranks {rank} and {peer} called different functions named {own.function}"
    if own.failures != other.failures:
        failed = rank if own.failures > other.failures else peer
        return f"an earlier call of {own.function} failed on rank {failed}, but not on all ranks"
    return (
        f"ranks {rank} and {peer} need different plans of {own.function}; they must meet new"
        " shapes, dtypes and fields of containers in the same call"
    )


class Lockstep:
    """Talks on `comm`, which nothing else may use for sends and receives."""

    def __init__(self, comm: Any, timeout: float | None) -> None:
        self.comm = comm
        self.rank: int = comm.rank
        self.has_announced = False
        """Whether it has sent something that may never be received."""
        self._timeout = timeout
        self._failures: Counter[str] = Counter()
        self._fault: tuple[type[Error], str] | None = None
        self._sends: list[Any] = []
        self._waiting_since = 0.0
        self._has_warned = False

    def call_of(self, function: str, plan: int | None = None) -> Call:
        return Call(function, self._failures[function], plan)

    def note_failure(self, function: str, error: BaseException) -> None:
        """Only a trace would tell whom the function has messages for, so all ranks are told."""
        if self._fault is None:
            self._failures[function] += 1
            self._announce(_Failure(self.call_of(function), reason_of(error).decode()), _CALLS)

    @contextmanager
    def conversation(self) -> Iterator[None]:
        """A rank that leaves one half way is out of step for good."""
        if self._fault is not None:
            raise self._fault[0](self._fault[1])
        self._waiting_since, self._has_warned = time.monotonic(), False
        try:
            yield
        except BaseException as error:
            if self._fault is None:
                kind = StallError if isinstance(error, StallError) else Error
                self._give_up(kind, f"rank {self.rank} gave up: {reason_of(error).decode()}")
            raise

    def confirm(self, call: Call, peers: Collection[int]) -> None:
        """Returns once all `peers` have reached the same call."""
        with self.conversation():
            self.send(call, peers)
            for peer in peers:
                while (heard := self.receive(peer, call)) is NOTHING:
                    self.wait_for([peer])
                # A peer that needs a new plan sends the records of a meeting.
                self.compare(call, heard if isinstance(heard, Call) else heard[peer].call, peer)

    def send(self, message: object, peers: Collection[int]) -> None:
        self._sends = [send for send in self._sends if not send.Test()]
        self._sends += [self.comm.isend(message, peer, _CALLS) for peer in peers]

    def receive(self, peer: int, call: Call) -> Any:
        while self.comm.iprobe(peer, _CALLS):
            heard = self.comm.recv(source=peer, tag=_CALLS)
            if not isinstance(heard, _Failure):
                return heard
            if heard.call.function == call.function and heard.call.failures > call.failures:
                self._refuse(f"rank {peer} failed in {call.function}: {heard.reason}")
        return NOTHING

    def compare(self, own: Call, other: Call, peer: int) -> None:
        if own[:3] != other[:3] or _are_namesakes(own, other):
            self._refuse(_describe_mismatch(own, self.rank, other, peer))

    def wait_for(self, ranks: Collection[int]) -> None:
        """Lets a little time pass, or raises if there is no more to wait for."""
        waited = time.monotonic() - self._waiting_since
        if self.comm.iprobe(tag=_GIVING_UP):
            self._fault = kind, text = self.comm.recv(tag=_GIVING_UP)
            raise kind(text)
        expired = self._timeout and waited > self._timeout
        if expired or (waited > _WARN_AFTER_SECONDS and not self._has_warned):
            text = (
                f"rank {self.rank} has waited {waited:.0f} s for ranks {sorted(ranks)} to reach a"
                " graph with the other ends of the messages for them"
            )
            if expired:
                raise StallError(text)
            logging.getLogger("dagplan").warning(text)
            self._has_warned = True
        # Sleeping for a share of the time so far costs little delay, and frees the core.
        if waited > _SPIN_SECONDS:
            time.sleep(min(waited / 64, 0.01))
        else:
            os.sched_yield()

    def _refuse(self, reason: str) -> NoReturn:
        text = f"the ranks are out of step, and can exchange no more messages: {reason}"
        self._give_up(Error, text)
        raise Error(text)

    def _give_up(self, kind: type[Error], text: str) -> None:
        self._fault = kind, text
        self._announce(self._fault, _GIVING_UP)

    def _announce(self, message: object, tag: int) -> None:
        self.has_announced = True
        for peer in range(self.comm.size):
            if peer != self.rank:
                self._sends.append(self.comm.isend(message, peer, tag))
