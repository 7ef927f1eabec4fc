# RUN: python3 %s
"""Each kind of action follows its arguments and results to new addresses, in any thread."""

from concurrent.futures import ThreadPoolExecutor

import dagplan
import dagplan.array as xp
import numpy as np
from graphs import array, graph, node
from numpy.testing import assert_array_equal
from samples import mapped


def on_gpu(value):
    return xp.asarray(value, device="cuda:0")


def external(name, body, **more):
    """Returns the nodes and the kernel that compute the output `name` from x."""
    vector = {"dtype": "float64", "shape": [4]}
    parameters = [{"name": "x", "role": "in"} | vector, {"name": "y", "role": "out"} | vector]
    kernel = {"source": SIGNATURE + body, "entry": "f", "params": parameters} | more
    called = node(f"call {name}", "extern", "x", kernel=name)
    return [called, node(name, "result", called["id"]) | {"name": "y"}], {name: kernel}


SIGNATURE = "void f(const double *x, double *y)"
one_thread = {"entry": "f", "grid": [1, 1, 1], "block": [1, 1, 1]}
source = f'extern "C" __global__ {SIGNATURE} {{ y[1] += x[2]; }}'
host_nodes, host_kernel = external("negated", "{ for (int k = 0; k < 4; ++k) y[k] = -x[k]; }")
cuda_nodes, cuda_kernel = external("sparse", "{}", cuda={"source": source} | one_thread)
nodes = [array("x", [4]), array("sum", [4]), array("row", [1]), array("at", [], "int64")]
nodes += [*host_nodes, *cuda_nodes, node("updated", "update", "x", "row", "at", axis=0)]
nodes += [mapped("next", ["+", "$0", "$1"], "sum", "x", shape=[4])]
states = [{"name": "sum", "input": "sum", "output": "next"}]
outputs = ["negated", "sparse", "updated", "next", "x"]
whole = graph(nodes, outputs, states=states, kernels=host_kernel | cuda_kernel)

for devices in 1, 2:
    function = dagplan.plan(whole, target="cuda", devices=devices)
    x = np.arange(4.0)
    results = [function(x=on_gpu(x), sum=on_gpu(10 * x), row=[7], at=0)]
    results += [function(x=on_gpu(x + k), row=on_gpu([7.0]), at=on_gpu(k)) for k in (1, 2)]
    # A call with NumPy's arrays must not write to the arrays of earlier calls.
    results += [function(x=x + 3, row=[7], at=3)]
    total = 10 * x
    for k, result in enumerate(results):
        total += x + k
        expected = -(x + k), [0, 2 + k, 0, 0], np.where(x == k, 7, x + k), total, x + k
        for name, value in zip(outputs, expected, strict=True):
            assert_array_equal(result[name], value, name)

# A stream's row passes through pinned memory, which the next call must not overwrite too soon.
nodes = [array("x", [4]), array("row", [4], role="stream")]
nodes += [mapped("y", ["+", "$0", "$1"], "x", "row", shape=[4])]
function = dagplan.plan(graph(nodes, ["y", "row"]), target="cuda")
rows = np.arange(12.0).reshape(3, 4)
results = [function(x=on_gpu(x), row=rows) for _ in rows]
assert_array_equal([[each["y"] - x, each["row"]] for each in results], np.stack([rows, rows], 1))


# These functions share an arena, which grows when the larger one is loaded.
def iterate(size):
    def spread(u):
        return (u.cumsum() % 5).cumsum() % 7

    step = dagplan.jit(spread, target="cuda")
    found = expected = np.arange(size) % 4
    for _ in range(20):
        found, expected = step(found), spread(expected)
    assert step.plans[0].report["ranks"][0]["arena_bytes"] > 0
    assert_array_equal(found, expected)


with ThreadPoolExecutor(3) as pool:
    list(pool.map(iterate, [4, 16, 64]))
