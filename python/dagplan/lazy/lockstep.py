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
from dagplan.lazy.identity import Ordinal
from dagplan.watch.activity import Activity, Kind

# All messages about calls share one MPI tag, so that they arrive in order.
_CALLS, _GIVING_UP = 1, 2
_WARN_AFTER_SECONDS = 60
# A waiting rank spins at first, because its peers are usually only a little behind.
_SPIN_SECONDS = 0.05

NOTHING = object()
"""`Lockstep.receive` returns this if no message has come."""


class Call(NamedTuple):
    """Describes the call that a rank has reached."""

    function: str
    failures: int
    """How many of the rank's calls of the function have failed before they reached their plan."""
    plan: int | None
    """The token of the plan, or None if the rank needs a new plan."""
    ordinal: Ordinal | None = None
    """It is set only for a new plan of a compiled function."""


class _Failure(NamedTuple):
    call: Call
    reason: str


def _share_only_a_name(own: Call, other: Call) -> bool:
    return bool(own.ordinal and other.ordinal and own.ordinal.contradicts(other.ordinal))


def _describe_mismatch(own: Call, rank: int, other: Call, peer: int) -> str:
    if own.function != other.function:
        return f"rank {rank} called {own.function}, and rank {peer} called {other.function}"
    if _share_only_a_name(own, other):
        return f"ranks {rank} and {peer} called different functions named {own.function}"
    if own.failures != other.failures:
        failed = rank if own.failures > other.failures else peer
        return f"an earlier call of {own.function} failed on rank {failed}, but not on all ranks"
    return (
        f"ranks {rank} and {peer} need different plans of {own.function}; they must meet new"
        " shapes, dtypes and fields of containers in the same call"
    )


class Lockstep:
    """Exchanges control messages on `comm`, which nothing else may use for sends and receives."""

    def __init__(self, comm: Any, timeout: float | None) -> None:
        self.comm = comm
        self.rank: int = comm.rank
        self.has_announced = False
        """Whether this rank has sent a message that may never be received."""
        self._timeout = timeout
        self._failures: Counter[str] = Counter()
        self._fault: tuple[type[Error], str] | None = None
        self._sends: list[Any] = []
        self._waiting_since = 0.0
        self._has_warned = False

    def call_of(self, function: str, plan: int | None = None) -> Call:
        return Call(function, self._failures[function], plan)

    def record_failure(self, function: str, error: BaseException) -> None:
        """Tells all ranks of a failed call, since its peers are unknown without a trace."""
        if self._fault is None:
            self._failures[function] += 1
            self._announce(_Failure(self.call_of(function), reason_of(error).decode()), _CALLS)

    @contextmanager
    def exchange(self) -> Iterator[None]:
        """Encloses an exchange of messages. An exception within it leaves the ranks out of step."""
        if self._fault is not None:
            raise self._fault[0](self._fault[1])
        self._waiting_since, self._has_warned = time.monotonic(), False
        try:
            with Activity(Kind.WAITING):
                yield
        except BaseException as error:
            if self._fault is None:
                kind = StallError if isinstance(error, StallError) else Error
                self._give_up(kind, f"rank {self.rank} gave up: {reason_of(error).decode()}")
            raise

    def confirm(self, call: Call, peers: Collection[int]) -> None:
        """Returns once all `peers` have reached the same call."""
        with self.exchange():
            self.send(call, peers)
            for peer in peers:
                while (message := self.receive(peer, call)) is NOTHING:
                    self.wait_for([peer])
                # A peer that needs a new plan sends the records of `discover_ranks` instead.
                other = message if isinstance(message, Call) else message[peer].call
                self.compare(call, other, peer)

    def send(self, message: object, peers: Collection[int]) -> None:
        self._sends = [send for send in self._sends if not send.Test()]
        self._sends += [self.comm.isend(message, peer, _CALLS) for peer in peers]

    def receive(self, peer: int, call: Call) -> Any:
        while self.comm.iprobe(peer, _CALLS):
            message = self.comm.recv(source=peer, tag=_CALLS)
            if not isinstance(message, _Failure):
                return message
            if message.call.function == call.function and message.call.failures > call.failures:
                self._refuse(f"rank {peer} failed in {call.function}: {message.reason}")
        return NOTHING

    def compare(self, own: Call, other: Call, peer: int) -> None:
        if own[:3] != other[:3] or _share_only_a_name(own, other):
            self._refuse(_describe_mismatch(own, self.rank, other, peer))

    def wait_for(self, ranks: Collection[int]) -> None:
        """Pauses briefly. Raises if another rank has given up, or if the timeout has passed."""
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
        # Sleeping for a fraction of the time waited adds little delay, and frees the core.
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
