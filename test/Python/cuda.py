# RUN: python3 %s
"""Calls functions that were planned for a GPU, on the stand-in for the driver."""

from concurrent.futures import ThreadPoolExecutor

import dagplan
import numpy as np
from graphs import array, graph, node
from numpy.testing import assert_array_equal
from samples import mapped, raises, scaled

twice = dagplan.plan(scaled(2, 3), target="cuda", gpus=[2], profile=True)
x = np.arange(6.0).reshape(2, 3)
first = twice(x=x)["y"]
x += 1
with ThreadPoolExecutor(1) as pool:
    assert_array_equal(pool.submit(twice, x=x).result()["y"], 2 * x)
assert_array_equal(first, 2 * (x - 1))
assert twice.profile()[0]["seconds"] > 0 and twice.traffic()["downloaded"]["count"] == 0

# A failed call leaves no fault behind.
nodes = [array("x", [4]), array("at", [2], "int64"), node("y", "index", "x", "at", index=["$1"])]
gather = dagplan.plan(graph(nodes, ["y"]), target="cuda")
with raises(dagplan.Error, "out of range"):
    gather(x=np.arange(4.0), at=np.array([0, 4]))
assert list(gather(x=np.arange(4.0), at=np.array([3, 1]))["y"]) == [3, 1]

# Any byte but 0 is true, in an input that is also an output.
flags = np.tile(np.array([0, 2, 1], np.uint8), 6000)
same = dagplan.plan(graph([array("x", flags.shape, "bool")], ["x"]), target="cuda")
assert_array_equal(same(x=flags.view(bool))["x"].view(np.uint8), flags != 0)

nodes = [array("u", [3]), mapped("next", ["*", 2, "$0"], "u", shape=[3])]
states = [{"name": "u", "input": "u", "output": "next"}]
doubling = dagplan.plan(graph(nodes, ["next"], states=states), target="cuda", devices=2)
doubling(u=np.ones(3))
assert [doubling()["next"][0] for _ in range(3)] == [4, 8, 16]

with raises(dagplan.Error, "there is no GPU 9"):
    dagplan.plan(scaled(2), target="cuda", gpus=[9])
