# RUN: python3 %s
"""A function that is planned again says what has changed."""

import logging
from dataclasses import dataclass

import dagplan
import dagplan.array as xp
import numpy as np

reasons = []
handler = logging.Handler()
handler.emit = lambda record: reasons.append(record.getMessage().partition("sends; ")[2])
logging.getLogger("dagplan").addHandler(handler)
logging.getLogger("dagplan").setLevel(logging.INFO)


@dataclass
class State:
    mass: np.ndarray
    scheme: str = "upwind"


offset = xp.zeros(())


def rhs(state, t, order=1):
    return state.mass * t + order + offset


def reason_of(*args, **kwargs):
    compiled(*args, **kwargs)
    (reason,) = reasons
    reasons.clear()
    return reason


compiled = dagplan.jit(rhs, static="order")
three = np.zeros(3)
assert reason_of(State(three), 0.5) == "first call"
assert reason_of(State(np.zeros(4)), 0.5) == "state.mass changed from float64[3] to float64[4]"
# The call is compared with the most similar earlier one, which is not the last.
assert reason_of(State(three), 0) == "t changed from a float to an int"
assert reason_of(State(three, "central"), 0) == "state.scheme changed from 'upwind' to 'central'"
assert reason_of(State(three), 0, 2) == "order is also given"
assert reason_of(State(three), 0, order=3) == "order changed from 2 to 3"
offset[...] = 1
assert reason_of(State(three), 0.5) == "an array of its closure was written to"
compiled = dagplan.jit(rhs)
assert reason_of(State(three), 0.5) == "it was compiled anew, as another function"
