# RUN: python3 %s
"""An intended infinity hides no later overflow, and is not searched for again at each step."""

import dagplan
import numpy as np
from dagplan import _planner
from dagplan.array import asarray
from dagplan.lazy.planner import Planner
from graphs import array, graph, node
from origins import failure, mapped, says

inf = np.inf
searches = []
search = _planner.diagnose
_planner.diagnose = lambda *arguments: searches.append(1) or search(*arguments)


def marked(x):
    return np.where(x < 0, inf, 1 / x)


f = dagplan.jit(marked, check="finite")
for x in ([-1.0, -1, 1], [-2.0, -3, 4], [-1.0, 2, 2]):
    assert np.asarray(f(np.array(x)))[0] == inf
assert len(searches) == 1
# An overflow fails beside an intended infinity, at every try, and where one used to be.
for _ in range(2):
    says(failure(f, np.array([-1.0, 1, 0])), "1.0 / 0.0 gave inf in element [2]")
f(-np.ones(3))
f(np.ones(3))
says(failure(f, np.array([0.0, 1, 1])), "1.0 / 0.0 gave inf in element [0]")

# An input's infinity excuses nothing once it has moved, and none excuses the other sign.
f = dagplan.jit(lambda x, d: x[0] / d, check="finite")
f(np.array([inf, 1]), 1.0)
says(failure(f, np.array([1, inf]), 0.0), "1.0 / 0.0 gave inf")
f = dagplan.jit(lambda x: np.where(x < 0, inf, np.log(x)), check="finite")
f(np.float32([-1]))
says(failure(f, np.float32([0])), "log(0.0) gave -inf")

# A state carries its infinities without a search, but one that is given anew is an input.
nodes = [
    array("rows", [2, 1]),
    array("k", [], "int64"),
    array("d", []),
    mapped("new", ["/", ["at", 0, "$1", "i1"], "$2"], "rows", "k", "d", shape=[1, 1]),
    node("next", "update", "rows", "new", "k", axis=0),
]
states = [{"input": "rows", "output": "next"}]
for target in ("cpu", "cuda"):
    f = dagplan.plan(graph(nodes, ["next"], states=states), check="finite", target=target)
    searches.clear()
    f.run({"rows": [[inf], [1]], "k": 0, "d": 2.0}, steps=4)
    assert len(searches) == 1
    says(failure(f, rows=[[1.0], [1]], k=0, d=0.0), "1.0 / 0.0 gave inf")
    f(rows=[[inf], [1]], k=1, d=1.0)
    says(failure(f, k=1, d=0.0), "element [1, 0] of state 'rows' is inf")

# A lazy argument is checked too, though no context has a check.
f = dagplan.jit(lambda x: x + 1, check="finite")
says(failure(f, 1 / asarray([0.0, 1])), "1.0 / 0.0 gave inf in element [0]")
assert np.asarray(1 / asarray([0.0, 1]))[0] == inf

# A context with fast math does not evaluate these arrays, but its check holds. They share a plan.
planner = Planner({"check": "finite", "math": "fast"})
planner.offer()
assert np.asarray(marked(asarray([-1.0, 1])))[0] == inf
says(failure(np.asarray, marked(asarray([1.0, 0]))), "1.0 / 0.0 gave inf in element [1]")
