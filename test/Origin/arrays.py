# RUN: rm -rf %t && python3 %s %t
"""With lazy arrays, the error gives the lines and the names of the call at hand."""

import inspect
import os
import signal
import sys

import dagplan
import numpy as np
import pytato as pt
import pytato_cases  # noqa: F401
from checks import plans_made, refused
from dagplan.array import asarray
from dagplan.lazy.planner import Planner
from origins import failure, says


def line_of(function, offset):
    return f"{__file__}:{inspect.getsourcelines(function)[1] + offset}"


def speed(p):
    return np.sqrt(1.4 * p)


def rhs(state, dt):
    safe = np.where(state["p"] > 0, speed(state["p"]), 0)
    first = speed(state["p"])
    second = np.log(state["p"])
    return {"rate": second + dt * first + safe}


# Of equal operations, the one that counts is blamed, and of two faults the program's first.
compiled = dagplan.jit(rhs, check="finite")
error = failure(compiled, {"p": np.array([[1.0, 2], [-10, 4]])}, 0.5)
says(
    error,
    "not finite: sqrt(-14.0) gave nan in element [1, 0] of node",
    f"({line_of(speed, 1)}), on rank 0 in a call of 'rhs'\n    in speed\n",
    f"called from {line_of(rhs, 2)} in rhs\n  As a result",
    "element [1, 0] of 'result.rate' is nan",
)
assert f"{error.filename}:{error.lineno}" == line_of(speed, 1)
says(failure(compiled, {"p": np.ones((2, 2))}, np.nan), "nan came in with the argument 'dt'")
assert np.isnan(np.asarray(dagplan.jit(rhs)({"p": -np.ones((2, 2))}, 0.5)["rate"])).all()

x = pt.make_placeholder(name="x", shape=(2,), dtype=float)
compiled = dagplan.compile({"y": pt.log(x)}, check="finite")
says(failure(compiled, x=np.array([1.0, -3])), "log(-3.0) gave nan in element [1]", "output 'y'")

# The plan reads one of all pairs. The search cannot know which, and has no room for them all.
pairs = dagplan.jit(lambda p: np.sqrt(p[:, None] + p)[p.argmin(), 0], check="finite")
says(failure(pairs, -np.ones(1 << 20)), "is nan", "not found: the values of one node need")


def interrupt(step):
    raise KeyboardInterrupt


# A process that runs in the background starts without this handler.
signal.signal(signal.SIGINT, signal.default_int_handler)
compiled._job.set_diagnoser(interrupt)
with refused("", KeyboardInterrupt):
    compiled(x=-np.ones(2))


def one(x):
    return np.log(x) * 2


def other(x):
    return np.log(x) * 3


# The two evaluations share a plan.
planner = Planner({"check": "finite", "no_cache": True})
planner.offer()
x = asarray(np.array([1.0, -1]))
with plans_made(1):
    for function in (one, other):
        error = failure(np.asarray, function(x))
        says(error, f"({line_of(function, 1)}), on rank 0 in an evaluation")
says(failure(float, (asarray([1, np.nan]) + 1).sum()), "element [1] of a float64[2] array that was")

# A fork may come while another thread is about to run the plan.
(known, *_) = planner._local.values()
with known.check._lock:
    if (child := os.fork()) == 0:
        signal.alarm(60)
        for each in (one(asarray([1.0, 1])), (asarray([1.0, 1]) + 1).sum()):
            np.asarray(each)
        os._exit(0)
assert os.waitpid(child, 0)[1] == 0


def costly(x):
    for _ in range(8):
        x = x * 1.5
    return np.sqrt(x)


# An evaluation would keep `held`, which the program has not asked for.
held = costly(x)
assert np.isnan(held).any() and np.asarray(np.where(x > 0, held, 7))[1] == 7
says(failure(np.asarray, held + 1), line_of(costly, 3))
assert float(np.minimum(x, np.inf).max() + np.inf) == np.inf


def advance(u):
    with dagplan.Checkpointer(sys.argv[1], every=1) as saver:
        u = saver.restore(u)
        for _ in range(9):
            u = np.sqrt(u * abs(u)) - 1
            saver.after_step(u)


# The fourth step is bad, and only the checkpointer evaluates it.
says(failure(advance, asarray([2.5])), "sqrt(-0.25) gave nan", line_of(advance, 4))
assert 0 < dagplan.checkpoints.inspect(sys.argv[1])[-1]["step"] <= 3


def loop(u, discards):
    for _ in range(1200):
        root = np.sqrt(u)
        u = np.where(u > 0, root, u) if discards else root + u
    return u


# A long loop is evaluated in pieces, wherever it happens to be.
assert np.asarray(loop(x, discards=True)).tolist() == [1, -1]
says(failure(loop, x, discards=False), "sqrt(-1.0) gave nan in element [1]", line_of(loop, 2))
