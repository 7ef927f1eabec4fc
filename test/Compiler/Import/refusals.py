# RUN: python3 %s %t
"""A faulty graph gives exit status 1, and a message with the place and the cause."""

import sys
from pathlib import Path

from graphs import array, graph, node, refusal, write

PATH = Path(sys.argv[1]) / "bad.json"
GIVEN = [
    array("x", [3]),
    array("m", [2, 3]),
    array("k", [3], "int8"),
    array("j", [2], "int32"),
    array("s", [], "int64"),
    array("none", [2, 0]),
    array("long", [2**32], "int8"),
    node("sent", "send", "x", dest=0, tag=0),
    node("called", "extern", "x", kernel="copy"),
]
PARAMS = [
    {"name": name, "role": role, "dtype": "float64", "shape": [3]}
    for name, role in [("a", "in"), ("b", "out")]
]
KERNELS = {"copy": {"language": "c", "source": "", "entry": "copy", "params": PARAMS}}


def bad(op, *args, **fields):
    return node("bad", op, *args, loc="solver.py:12", **fields)


def bad_map(expr, **fields):
    return bad("map", "x", "k", **{"expr": expr, "shape": [3], "dtype": "float64"} | fields)


def nested(depth, wrap):
    expr = "$0"
    for level in range(depth):
        expr = wrap(level, expr)
    return expr


NODES = [
    (bad("fft", "x"), "unknown op 'fft'"),
    (bad("roll", "ghost"), "args: there is no node 'ghost'"),
    (bad("roll", "bad"), "it depends on itself: bad -> bad"),
    (bad("roll"), "'roll' needs 1 args, but has 0"),
    (bad("roll", "x", "x"), "takes at most 1 args"),
    (bad("roll", "x", axis=0), "the field 'shift' is missing"),
    (bad("roll", "x", axis=0, shift=1.5), "shift: expected a 64-bit integer, found 1.5"),
    (bad("roll", "x", axis=-2, shift=1), "axis -2 is out of range for 1 axes"),
    (bad("roll", "x", axis=0, shift=1, shape=[4]), "float64[3], but is declared as float64[4]"),
    (bad("roll", "x", axis=0, shift=1, dtype="int8"), "but is declared as int8[3]"),
    (bad("roll", "sent", axis=0, shift=1), "'sent' has no value"),
    (bad("roll", "called", axis=0, shift=1), "'called' is not an array"),
    (bad("input", name="y"), "needs a shape and a dtype"),
    (bad("input", name="y", shape=[-1], dtype="int8"), "negative extent"),
    (bad("input", name="y", shape=[1] * 33, dtype="int8"), "at most 32 axes"),
    (bad("input", name="y", shape=[0, 2**40, 2**40], dtype="int8"), "is too large"),
    (bad("input", name="y", shape=[], dtype="float16"), 'found "float16"'),
    (bad("input", name="y", shape=["s"], dtype="int8"), "the extent 's': it depends on 's'"),
    (bad("input", name="x", shape=[], dtype="int8"), "another input named 'x'"),
    (bad("step", stored="yes"), "stored: expected true or false"),
    (bad("size", name="n"), "give --size n=VALUE"),
    (bad("constant"), "either a key or a value"),
    (bad("constant", key="c"), "no field 'data'"),
    (bad("constant", value=[[1, 2], [3]]), "expected a list of 2, found a list of 1"),
    (bad("constant", value=[1, [2]]), "expected a number"),
    (bad("constant", value=[1.5], dtype="int32"), "1.5 does not fit int32"),
    (bad("reshape", "m", shape=[4, -1]), "cannot reshape 6 elements to [4, -1]"),
    (bad("reshape", "m", shape=[6], order="K"), "order: expected"),
    (bad("index", "x", index=[-4]), "index -4 is out of range"),
    (bad("index", "x", index=[0, 0]), "2 indices for an array of shape [3]"),
    (bad("index", "x", index=[[0, 1, 0]]), "step cannot be 0"),
    (bad("index", "x", index=["$1"]), "with k below 1"),
    (bad("assign", "m", "x", index=[2]), "index 2 is out of range for axis 0"),
    (bad("assign", "m", "j", index=[0]), "shape [2] does not broadcast to [3]"),
    (bad("assign", "x", "m", index=[]), "shape [2, 3] does not broadcast to [3]"),
    (bad("assign", "x", "k", index=["$1"]), "axis 0 is not an integer or a slice"),
    (bad("assign", "k", "k", index=["$0"]), "axis 0 is not an integer or a slice"),
    (bad("cumsum", "s", axis=0), "axis 0 is out of range for 0 axes"),
    (bad("cumsum", "k", axis=0, dtype="int8"), "int64[3], but is declared as int8[3]"),
    (bad("argmin", "none", axis=-1), "axis 1 is empty"),
    (bad("argmax", "m"), "the field 'axis' is missing"),
    (bad("scatter", "x", "k", "x"), "the field 'combine' is missing"),
    (bad("scatter", "x", "k", "x", combine="max"), "'max'; expected add or replace"),
    (bad("scatter", "s", "k", "x", combine="add"), "cannot scatter into a scalar"),
    (bad("scatter", "x", "x", "x", combine="add"), "a vector of integers, but are float64[3]"),
    (bad("scatter", "m", "k", "m", combine="add"), "3 indices into [2, 3] need [3, 3]"),
    (bad("scatter", "long", "long", "long", combine="add"), "are too many"),
    (bad("einsum", "m", spec="...i->i"), "lacks the '...'"),
    (bad("einsum", "x", spec="...ij"), "one letter for each axis"),
    (bad("result", "x", name="b"), "a result reads an extern or a call"),
    (bad("result", "called", name="a"), "no result 'a', only [b]"),
    (bad("extern", "x", kernel="ghost"), "there is no kernel 'ghost'"),
    (bad("extern", "m", kernel="copy"), "the parameter 'a' has shape [3]"),
    (bad_map("$0", shape=[2]), "does not broadcast to [2]"),
    (bad_map("$2"), "reads operand 2, but there are 2"),
    (bad_map("i1"), "'i1' is no operand"),
    (bad_map([]), "expected a literal"),
    (bad_map(["gamma", "$0"]), "unknown operator 'gamma'"),
    (bad_map(["-", 1, 2, 3]), "'-' takes 2 operands, but has 3"),
    (bad_map(["+", "$1", 300]), "300 does not fit int8"),
    (bad_map(["/", 1, 0]), "divided by a literal zero"),
    (bad_map(["**", 10, 40]), "exceeds 128 bits"),
    (bad_map(["sin", "$1"]), "in float16"),
    (bad_map(["floor", ["complex", "$0", 1]]), "'floor' is not defined for complex128"),
    (bad_map(["complex", ["complex", "$0", 1], 1]), "'complex' is not defined for complex128"),
    (bad_map(["at", 0, 0.5]), "must be an integer"),
    (bad_map(["at", 0, 0, 0]), "is read with 2 indices"),
    (bad_map(["reduce", "mean", [], 1]), "expected sum, prod"),
    (bad_map(["reduce", "max", [["r", 0, 0]], 1]), "empty range of 'r'"),
    (bad_map(["reduce", "sum", [["r", 0, 2], ["q", 0, "r"]], 1]), "'r' is no operand"),
    (bad_map(nested(33, lambda k, e: ["reduce", "sum", [[f"r{k}", 0, 1]], e])), "more than 31"),
]


def function(name, callee):
    return {"params": [], "nodes": [node(name, "call", function=callee)], "outputs": {}}


def state(**fields):
    return graph(GIVEN[:2], ["x", "m"], states=[{"name": "u", "input": "x"} | fields])


FILES = [
    ([], "the graph: expected an object"),
    ({"nodes": []}, "it is not a graph"),
    (graph([], version=2), "has version 2"),
    (graph([], rank=2, world_size=2), "no rank 2 in a world of size 2"),
    (graph([{"op": "step"}]), "position 0 has no id"),
    (graph([node("a", "step"), node("a", "step")]), "node 'a': its id is empty, or is another"),
    (graph([], ["y"]), "output 'y': there is no node 'y'"),
    (graph([], data="absent.npz"), "absent.npz"),
    (graph([], kernels={"f": {"language": "rust"}}), "kernel 'f': language"),
    (graph([], functions={"f": function("a", "g"), "g": function("b", "f")}), "f -> g -> f"),
    (state(), "a state needs the string 'output'"),
    (state(output="m"), "state 'u': the input is float64[3], but the output is float64[2, 3]"),
]

for faulty, cause in NODES:
    message = refusal(write(PATH, graph([*GIVEN, faulty], kernels=KERNELS)))
    assert "bad.json, rank 0, node 'bad' (solver.py:12): " in message, message
    assert cause in message, (cause, message)
for contents, cause in FILES:
    message = refusal(write(PATH, contents))
    assert "bad.json" in message and cause in message, (cause, message)
