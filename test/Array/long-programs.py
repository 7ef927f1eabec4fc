# RUN: rm -rf %t && env DAGPLAN_CACHE=%t python3 %s
"""A loop that never asks for a value needs few plans and flat memory, and no depth is too great."""

import gc
import weakref

import dagplan
import numpy as np
from checks import plans_made
from dagplan import _array
from dagplan.array import asarray


def loop(convert, steps):
    """Yields the state after each step, and the array that the step has fed in."""
    u, t = convert(np.arange(8.0)), convert(np.zeros(()))
    for step in range(steps):
        forcing = convert(np.full(8, step % 7.0))
        u = 0.5 * u + forcing * 0.25 - t / (step + 1)
        u *= 0.75
        t += 0.125
        yield u, t, forcing


STEPS = 12_000
plans, largest, fed = [], [], weakref.WeakValueDictionary()
for step, (u, t, forcing) in enumerate(loop(asarray, STEPS)):
    fed[step] = _array.value(forcing)
    if step % 50 == 0:
        plans.append(dagplan.statistics()["plans"])
        largest.append(len(_array.Graph([u, t], False)))
half = len(plans) // 2
assert 0 < plans[half] == plans[-1] <= 5, plans
assert max(largest) < 5000 and len(fed) < 600, (max(largest), len(fed))
*_, (expected, _, _) = loop(np.array, STEPS)
assert u.tolist() == expected.tolist()

# Nothing is evaluated within a trace, so a graph can be a million nodes deep there.
data = asarray([1.0])
source = weakref.ref(_array.value(data))
held = [data]
del data


@dagplan.jit
def discard_chain(x):
    chain, tracked = x + held.pop(), len(gc.get_objects())
    for _ in range(1_000_000):
        chain = -chain
    assert len(_array.Graph([chain], False)) > 1_000_000 and source() is not None
    assert len(gc.get_objects()) < tracked + 100


with plans_made(0):
    discard_chain(1.0)
assert source() is None
