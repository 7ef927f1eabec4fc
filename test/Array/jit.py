# RUN: rm -rf %t && env DAGPLAN_CACHE=%t/cache python3 %s %t
"""`dagplan.jit` takes containers, plans once for each signature, and saves graphs."""

import json
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import dagplan
import numpy as np
from checks import plans_made, refused
from dagplan.array import asarray
from graphs import call

folder = Path(sys.argv[1])
x = np.arange(4.0)


@dagplan.jit
def axpy(a, u, v):
    return a * u + v


# Keywords and positions share a plan, and so do all values of a number and both kinds of array.
with plans_made(1):
    assert axpy(2.0, x, x).tolist() == (3 * x).tolist()
    assert axpy(3.0, v=x + 1, u=asarray(x)).tolist() == (4 * x + 1).tolist()
    assert axpy(v=x, a=0.0, u=x).tolist() == x.tolist()
assert len(axpy.plans) == 1
single = x.astype("f4")
with plans_made(2):
    assert [axpy(a, single, single).dtype for a in (0.1, np.float64(0.1))] == ["f4", "f8"]

with refused("a Python int fits the dtype"):
    axpy(300, x.astype("i1"), x.astype("i1"))

# Within another compiled function, it joins that function's plan.
with plans_made(1):
    assert dagplan.jit(lambda u: axpy(2.0, axpy(1.0, u, u), u))(x).tolist() == (5 * x).tolist()


@dagplan.jit(static="count")
def first(*arrays, count):
    return [each[:count] for each in arrays]


with plans_made(2):
    for count in 1, 2, 1:
        assert first(x, -x, count=count)[1].tolist() == (-x[:count]).tolist()
with refused("no parameter 'size'"):
    dagplan.jit(lambda count: count, static=["size"])


class Pair(NamedTuple):
    left: object
    right: object


@dataclass
class Gas:
    gamma: float

    def __post_init__(self):
        self.less_one = self.gamma - 1

    @cached_property
    def doubled(self):
        return 2 * self.gamma


@dagplan.jit
def mix(gas, fields):
    pair = fields["pair"]
    return {"pair": Pair(pair.right * gas.less_one, [pair.left * gas.doubled]), "name": "mixed"}


# What a dataclass derives from its fields is never that of the call which was traced.
with plans_made(1):
    for gas in Gas(2.0), Gas(4.0):
        assert gas.doubled
        result = mix(gas, {"pair": Pair(x, x + 1), "unused": None})
        assert result["name"] == "mixed" and len(result["pair"].right) == 1
        assert result["pair"].left.tolist() == ((x + 1) * gas.less_one).tolist()
        assert result["pair"].right.pop().tolist() == (x * gas.doubled).tolist()

with refused("SimpleNamespace"):
    axpy(SimpleNamespace(), x, x)
with refused("SimpleNamespace"):
    dagplan.jit(lambda u: SimpleNamespace(u=u))(x)
for needs_value in (lambda u: bool(u[0]), lambda u: u[u > 0], np.asarray, np.sort):
    with refused("compiled function"):
        dagplan.jit(needs_value)(asarray(x))

# Inexact arithmetic stays within the function that asks for it.
values = np.random.default_rng(0).random(64)
lazy = asarray(values) * values + 0.1
dagplan.jit(lambda u: -u, math="fast")(lazy)
assert lazy.tolist() == (values * values + 0.1).tolist()

# Equal constants are kept once.
table = np.arange(10_000.0)


@dagplan.jit
def look_up(u):
    return [u * asarray(each) for each in (table, table.copy(), table + 0, table + 1)]


assert [each.tolist()[1] for each in look_up(2.0)] == [2, 2, 2, 4]
assert look_up.plans[0].report["ranks"][0]["constant_bytes"] // table.nbytes == 2


def step(u, counts, dt):
    counts["steps"] += 1
    new = u + dt * np.roll(u, 1) * table[1:5]
    return new, new.max() + counts["steps"]


# A saved graph runs without Python. Its states are those that are named, and those written to.
counts = {"steps": np.zeros((), int)}
dagplan.jit(step).save(folder / "graph", x, counts, dt=0.5, states={"u": "result.0"})
assert counts["steps"] == 0
states = json.loads((folder / "graph/rank0.json").read_text())["states"]
assert {each["input"] for each in states} == {"u", "counts.steps"}
np.savez(folder / "in.npz", u=x, dt=0.25, **{"counts.steps": counts["steps"]})
call("dagplan", "plan", folder / "graph", "-o", folder / "plan")
files = "--inputs", folder / "in.npz", "--outputs", folder / "out.npz"
call("dagplan", "run", folder / "plan", "--steps", 3, *files)
u = x
for _ in range(3):
    u, peak = step(u, counts, 0.25)
found = {name: value.tolist() for name, value in np.load(folder / "out.npz").items()}
assert found == {"result.0": u.tolist(), "result.1": peak, "counts.steps.next": 3}, found
with refused("a state needs"):
    dagplan.jit(step).save(folder / "other", x, counts, 0.5, states={"u": "result"})
