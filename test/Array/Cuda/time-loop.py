# RUN: python3 %s %t
"""A time loop keeps its arrays on the GPU, and asks little of the driver."""

import os
import shutil
import sys

import dagplan
import dagplan.array as xp
import numpy as np
from numpy.testing import assert_array_equal
from traffic import calls

os.environ["STAND_IN_PAGE_BYTES"] = "4096"
N = 2560
WEIGHTS = np.linspace(0.1, 0.2, N)


def advance(u, source, dt):
    flux = WEIGHTS * (np.roll(u, 1) - u)
    return u + dt * (np.roll(flux, -1) - flux + source - flux.max())


def loop(step, u, source, steps):
    """As in a solver, some of each step's work is outside the compiled function."""
    for k in steps:
        u = 0.5 * (u + step(step(u, source, 0.25 * k), source, 0.125))
        largest = float(abs(u).max())
    return u, largest


first = np.arange(N) % 17.0, np.arange(N) % 3.0
expected, largest = loop(advance, *first, range(6))
for options, gpus in [({}, {0}), ({"devices": 2, "page_bytes": 4096, "gpus": [3, 1]}, {1, 3})]:
    step = dagplan.jit(advance, target="cuda", **options)
    u, source = map(xp.asarray, first)
    u, _ = loop(step, u, source, range(2))
    with calls() as seen:
        u, found = loop(step, u, source, range(2, 6))
    assert found == largest and u.device == f"cuda:{options.get('gpus', [0])[0]}"
    assert seen.downloads() == [8] * 4 and set(seen.uploads()) == {8}, seen
    assert not seen.copies_on_gpus() and seen.gpus() == gpus, seen
    assert seen.allocations() == seen["cuStreamBeginCapture"] == 0, seen
    assert_array_equal(u, expected)

    # A call only queues its work.
    with calls() as seen:
        later = step(step(u, source, 0.5), source, 0.25)
    assert seen.waits() == 0 and seen["cuGraphLaunch"] == 2 and not seen.gpus(), seen
    with calls() as seen:
        assert later.block_until_ready() is later
    assert seen.gpus() == gpus and not seen.downloads(), seen
    assert_array_equal(later, advance(advance(expected, first[1], 0.5), first[1], 0.25))

# A constant's pages are shared too, by plans that place them alike.
with calls() as seen:
    again = dagplan.jit(advance, target="cuda", **options)
    assert_array_equal(again(u, source, 0.0), expected)
assert WEIGHTS.nbytes not in seen.uploads(), seen

# An array that several GPUs hold serves a plan for others, and the reverse.
single = dagplan.jit(advance, target="cuda", gpus=[2])
there = single(u, source, 1.0)
assert there.device == "cuda:2" and repr(there) == f"<dagplan.Array float64[{N}] on cuda:2>"
assert_array_equal(step(there, source, 1), advance(advance(expected, first[1], 1), first[1], 1))
assert_array_equal(dagplan.jit(advance)(there, source, 0.0), there)

# A second plan finds the first one's constant, and its arena.
with calls() as seen:
    other = dagplan.jit(lambda u: advance(u, 1.0, 2.0), target="cuda", gpus=[2])
    assert_array_equal(other(there), advance(np.asarray(there), 1.0, 2.0))
(plan,) = other.plans[0].report["ranks"]
assert plan["arena_bytes"] > 0 and plan["constant_bytes"] >= WEIGHTS.nbytes
assert WEIGHTS.nbytes not in seen.uploads() and seen["cuMemAlloc"] == 1, seen

# Reading elements brings down only those, and one plan serves all positions.
for position in 5, -1:
    with calls() as seen:
        element = float(there[position])
    assert element == np.asarray(there)[position] and seen.downloads() == [8], seen
assert not seen["cuStreamBeginCapture"], seen

# The host may change an argument as soon as the call returns, however many calls are queued.
double = dagplan.jit(lambda x: 2 * x[:1], target="cuda")
for size in 30_000, 40_000:
    given, results = np.zeros(size), []
    for k in range(6):
        given[0] = k
        results.append(double(given))
    assert [float(each[0]) for each in results] == [0, 2, 4, 6, 8, 10]

# A kernel with this many arguments reads their addresses from a table.
wide = dagplan.jit(lambda parts: xp.stack(parts).sum(0), target="cuda")
parts = [xp.asarray(np.full(2, k), device="cuda:0") for k in range(510)]
sums = [wide(parts), wide([parts[1]] * 510), wide(parts[:255] * 2)]
assert [int(each[0]) for each in sums] == [sum(range(510)), 510, 2 * sum(range(255))]

# A checkpoint brings the state down only when it is saved, and the run resumes on the GPU.
shutil.rmtree(sys.argv[1], ignore_errors=True)
for last in 4, 6:
    with dagplan.Checkpointer(sys.argv[1], every=2, resume=True) as saver:
        u = saver.restore(xp.asarray(first[0]))
        for k in range(saver.step, last):
            u, _ = loop(single, u, source, [k])
            with calls() as seen:
                saver.after_step(u)
            assert seen.downloads() == [u.nbytes] * (k % 2), seen
assert k == 5 and u.device == "cuda:2"
assert_array_equal(u, expected)

profiled = dagplan.jit(advance, target="cuda", gpus=[2], profile=True)
profiled(u, source, 1.0)
assert all(action["seconds"] > 0 for action in profiled.plans[0].profile(roofline=False))
