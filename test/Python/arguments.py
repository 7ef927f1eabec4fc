# RUN: python3 %s
"""Checks which arguments a function accepts, and what it returns."""

import array as stdlib
import ctypes
import sys

import dagplan
import numpy as np
from graphs import array, graph, node
from numpy.testing import assert_array_equal
from samples import external, mapped, raises, scaled

assert not {"mpi4py", "pytato", "dagplan._planner"} & sys.modules.keys()


class OnlyDlpack:
    def __init__(self, value):
        self.__dlpack__ = value.__dlpack__
        self.__dlpack_device__ = value.__dlpack_device__


# The kernel reports the addresses that it was given.
addresses = dagplan.plan(external("y[0] = (long)x; y[1] = (long)y;"))
x = np.arange(3)[1:]
frozen = x.view()
frozen.flags.writeable = False
of_c = (ctypes.c_int64 * 2).from_buffer(x)
for form in x, frozen, memoryview(x), of_c, np.ma.array(x), OnlyDlpack(x), OnlyDlpack(frozen):
    y = addresses(x=form)["y"]
    assert list(y) == [x.ctypes.data, y.ctypes.data] and y[1] % 64 == 0 and y.flags.writeable

twice = dagplan.plan(scaled(2, 3))
x = np.arange(6.0).reshape(2, 3)
misaligned = np.zeros(49, np.uint8)[1:].view(float).reshape(2, 3)
misaligned[...] = x
for form in [
    np.asfortranarray(x),
    x[::-1].copy()[::-1],
    OnlyDlpack(np.asfortranarray(x)),
    misaligned,
    x.astype(">f8"),
    x.astype("float16"),
    x.astype("int32"),
    x.tolist(),
    memoryview(stdlib.array("d", range(6))).cast("B").cast("d", (2, 3)),
]:
    assert_array_equal(twice(x=form)["y"], 2 * x, strict=True)
assert_array_equal(twice({"x": np.broadcast_to(1.0, (2, 3))})["y"], np.full((2, 3), 2))
assert_array_equal(twice.call([x])[0], 2 * x)

for words, call in {
    "expected float64[2, 3], found float64[3, 2]": lambda: twice(x=x.T),
    "found complex128[2, 3]": lambda: twice(x=x * 1j),
    "found <class 'NoneType'>": lambda: twice(x=None),
    "found <U1[]": lambda: twice(x="x"),
    "'x' has masked elements": lambda: twice(x=np.ma.masked_equal(x, 1)),
    "found float64[]": lambda: twice(x=1.0),
    "input 'x' (float64[2, 3]) is missing": twice,
    "no input 'z' among ['x']": lambda: twice(x=x, z=x),
    "did you mean 'x'?": lambda: twice(xx=x),
    "given by name": lambda: twice(x),
    "given twice": lambda: twice({"x": x}, x=x),
    "expected 1 inputs, found 2": lambda: twice.call([x, x]),
}.items():
    with raises(dagplan.ArgumentError, words):
        call()

byte = dagplan.plan(scaled(dtype="int8"))
assert_array_equal(byte(x=3)["y"], np.int8(6), strict=True)
for value, words in (300, "out of bounds"), (1.5, "found float64"), (np.int64(1), "found int64"):
    with raises(dagplan.ArgumentError, words):
        byte(x=value)
assert dagplan.plan(scaled(dtype="float32"))(x=0.1)["y"] == np.float32(0.2)

# An output may be an input, a constant or another output, in every dtype.
values = {str(np.dtype(code)): np.arange(3).astype(code) for code in "?bhilBHILfdFD"}
values |= {"empty": np.zeros((0, 2)), "bool": np.array([0, 2, 255], np.uint8).view(bool)}
nodes = [array(name, value.shape, value.dtype.name) for name, value in values.items()]
nodes += [node(f"c_{name}", "constant", key=name) for name in values]
nodes.append(mapped("y", ["neg", "$0"], "float64", shape=[3]))
contents = graph(nodes, [each["id"] for each in nodes])
contents["outputs"]["y again"] = "y"
constants = {name: np.repeat(value, 2, 0)[::2] for name, value in values.items()}
echo = dagplan.plan(contents, constants)
for _ in range(2):
    results = echo(values)
    for name, value in values.items():
        assert_array_equal(results[name], value, strict=True)
        assert_array_equal(results[f"c_{name}"], value, strict=True)
    assert results["bool"].tobytes() == results["c_bool"].tobytes() == b"\0\1\1"
    assert_array_equal(results["y again"], -values["float64"])
    everything = [*results.values(), *values.values()]
    assert not any(np.shares_memory(a, b) for k, a in enumerate(everything) for b in everything[:k])
    for result in results.values():
        result[...] = 7

# A state is updated in place from a stream.
nodes = [
    array("log", [3, 1]),
    array("row", [1, 1], role="stream"),
    node("now", "step"),
    node("next", "update", "log", "row", "now", axis=0),
]
log = dagplan.plan(graph(nodes, ["next"], states=[{"input": "log", "output": "next"}]))
start, rows = np.full((3, 1), 9.0), np.arange(3.0).reshape(3, 1, 1)
with raises(dagplan.Error, "'log' was not given"):
    log(row=rows)
first, second = log(log=start, row=rows)["next"], log(row=rows)["next"]
assert [a.ravel().tolist() for a in (start, first, second)] == [[9, 9, 9], [0, 9, 9], [0, 1, 9]]
with raises(dagplan.ArgumentError, "a stream of float64[1, 1]"):
    log(row=rows[0])
