# RUN: python3 %s
"""The error of a call that was only queued is raised later, and none of its values escapes."""

import gc
import os

import dagplan
import dagplan.array as xp
import numpy as np
from graphs import array as input_node
from graphs import graph
from numpy.testing import assert_array_equal
from samples import mapped, raises
from traffic import calls

os.environ["STAND_IN_MEMORY_BYTES"] = str(8 << 20)


def pick(x, at):
    return x[at]


WHERE = f"errors.py:{pick.__code__.co_firstlineno + 1}"
take, twice = dagplan.jit(pick, target="cuda"), dagplan.jit(lambda x: 2 * x, target="cuda")
x, good, bad = xp.asarray(np.arange(4.0), device="cuda:0"), np.array([3, 1]), np.array([0, 4])
before = twice(take(x, good))
before.block_until_ready()

with calls() as seen:
    wrong = take(x, bad)
    derived, unrelated = twice(wrong), twice(before)
assert not seen.gpus(), seen
with raises(dagplan.Error, WHERE):
    np.asarray(unrelated)
assert_array_equal(unrelated, [12, 4])
assert_array_equal(take(x, good), [3, 1])
uses = [np.asarray, twice, dagplan.Array.block_until_ready, dagplan.Array.__dlpack__]
for use in *uses, lambda a: float(a.sum()):
    for array in wrong, derived:
        with raises(dagplan.Error, "out of range"):
            use(array)

with raises(dagplan.Error, WHERE):
    take(x, bad).__dlpack__()

# An evaluation that fails does not spoil the arrays that it would have kept along the way.
costly = np.cumsum(x)
with raises(dagplan.Error, "out of range"):
    float(costly[xp.asarray(bad)].sum())
assert costly.tolist() == [0, 1, 3, 6]

# Of several calls that are queued, only the one that failed loses its results.
results = [take(x, at) for at in (good, bad, good)]
with raises(dagplan.Error, WHERE):
    results[0].block_until_ready()
assert results[0].tolist() == results[2].tolist() == [3, 1]
with raises(dagplan.Error, WHERE):
    results[1].tolist()

# The error outlives its function, and stops a loop that never asks for a value.
wrong = dagplan.jit(pick, target="cuda")(x, bad)
with raises(dagplan.Error, WHERE):
    wrong.tolist()
state = x
with raises(dagplan.Error, WHERE):
    for _ in range(3):
        state = take(state, np.array([0, 1, 2, 9]))

# A function with a state refuses such a result, and its state stays as it was.
nodes = [input_node(name, [2]) for name in ("x", "sum")]
nodes += [mapped("next", ["+", "$0", "$1"], "x", "sum", shape=[2])]
states = [{"name": "sum", "input": "sum", "output": "next"}]
add = dagplan.plan(graph(nodes, ["next"], states=states), target="cuda")
add(x=take(x, good), sum=np.zeros(2))
with raises(dagplan.Error, WHERE):
    add(x=take(x, bad))
assert add(x=take(x, good))["next"].tolist() == [6, 2]

# A forked child makes no call of the driver, even to free what it has inherited.
queued = take(x, good)
with calls() as seen:
    if (child := os.fork()) == 0:
        for use in queued.tolist, lambda: twice(good), lambda: take(x, good):
            with raises(dagplan.Error, "a forked process cannot use CUDA"):
                use()
        del take, add, queued
        gc.collect()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
assert not seen, seen

# The check of results works on the GPU, and names the line at fault.
root = dagplan.jit(lambda x: np.sqrt(x - 1), target="cuda", check="finite")
with raises(dagplan.NotFiniteError, f"errors.py:{root.function.__code__.co_firstlineno}"):
    root(x)
larger = (x + 1).block_until_ready()
with calls() as seen:
    result = root(larger)
assert not seen.downloads() and result.tolist() == np.sqrt(np.arange(4.0)).tolist()

# The pool returns its idle blocks before it reports a lack of memory, once their work is done.
head = dagplan.jit(lambda x: x[:2] + 1, target="cuda")
queued = head(xp.asarray(np.ones(3 << 17), device="cuda:0"))
xp.asarray(np.zeros(5 << 17), device="cuda:0")
assert queued.tolist() == [2, 2]
with raises(dagplan.Error, "GPU 0 (test stand-in) is out of memory for an array"):
    xp.asarray(np.zeros(8 << 17), device="cuda:0")

# It gives up the shared arena too, and a plan that needs it takes it again.
corner = dagplan.jit(lambda x: (x + np.ones((40, 1))).cumsum(1).cumsum(0)[-1, -1], target="cuda")
assert float(corner(np.ones(4096))) == 2 * 40 * 4096
assert corner.plans[0].report["ranks"][0]["arena_bytes"] > 1 << 20
xp.asarray(np.zeros(5 << 17), device="cuda:0")
assert float(corner(np.zeros(4096))) == 40 * 4096

inspection = xp.__array_namespace_info__()
assert x.device in inspection.devices() and "bool" in inspection.dtypes(device=x.device)
assert inspection.default_dtypes(device=x.device) == inspection.default_dtypes()
with raises(dagplan.Error, "there is no GPU 7"):
    x.to_device("cuda:7")
with raises(ValueError, "such as 'cuda:0', not 'gpu'"):
    x.to_device("gpu")
assert x.to_device("cuda:1").to_device("cpu").tolist() == [0, 1, 2, 3]
