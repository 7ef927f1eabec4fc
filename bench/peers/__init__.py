"""The sides that tuned.py compares.

A side is a module with a generator `variants(case, folder)`. The sides of one case share the
folder. Before it yields a variant, the generator puts that variant's state at the start.
"""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Advance = Callable[[int], float]
"""Takes a number of steps, and returns the seconds that they took."""

THREADS = len(os.sched_getaffinity(0))


@dataclass
class Variant:
    """One way in which a side can run a case."""

    setting: str
    advance: Advance
    result: Callable[[], Array]
    """Returns what the sides must agree on, with the fields along the first axis."""
    tolerance: float = 0
    """How far a field may be from dagplan's, relative to the largest value of that."""


def timed(step: Callable[[], object]) -> Advance:
    def advance(steps: int) -> float:
        start = time.perf_counter()
        for _ in range(steps):
            step()
        return time.perf_counter() - start

    return advance
