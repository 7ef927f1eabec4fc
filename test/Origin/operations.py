# RUN: rm -rf %t && python3 %s %t
"""The check blames the first operation whose NaN or infinity reaches a result, and no other."""

import sys

import dagplan
import numpy as np
from checks import refused
from graphs import array, graph, node
from numpy.testing import assert_array_equal
from origins import failure, mapped, says

nan, inf = np.nan, np.inf


def checked(nodes, outputs=("y",), constants=None, check="finite", fields=(), **options):
    return dagplan.plan(graph(nodes, outputs, **dict(fields)), constants, check=check, **options)


def vector(*values):
    return np.array(values, float)


# Each of the earlier faults is discarded or absorbed in its own way.
decoys = [
    array("x", [4]),
    array("z", [4]),
    mapped("root", ["sqrt", "$0"], "x", loc="decoys.py:1"),
    mapped("pole", ["/", 1, "$0"], "x", loc="decoys.py:2"),
    mapped("kept", ["if", [">", "$0", 0], "$1", 0], "x", "root"),
    node("last", "index", "root", index=[3]),
    mapped("soft", ["+", ["/", 1, "$0"], ["exp", ["neg", "$0"]], ["min", "$0", 7]], "pole"),
    mapped("log", ["log", "$0"], "z", loc="model.py:30"),
    mapped("y", ["+", "$0", "$1", "$2", "$3"], "kept", "last", "soft", "log"),
]
x = vector(-1, 0, 1, 4)
for options in ({}, {"target": "cuda"}, {"target": "cuda", "devices": 2}):
    f = checked(decoys, **options)
    assert np.isfinite(f(x=x, z=np.ones(4))["y"]).all()
    error = failure(f, x=x, z=vector(1, 1, -2.5, -3))
    assert str(error) == (
        "not finite: log(-2.5) gave nan in element [2] of node 'log' (model.py:30), on rank 0 in"
        " step 1\n  As a result, element [2] of output 'y' is nan on rank 0."
    ), error
    assert (error.filename, error.lineno) == ("model.py", 30)
    # The function goes on working.
    says(failure(f, x=x, z=vector(1, 0, 1, 1)), "log(0.0) gave -inf in element [1]", "is -inf")
    says(
        failure(f, x=vector(1, 1, 1, -9), z=-x), "sqrt(-9.0) gave nan in element [3] of node 'root'"
    )
    says(failure(f, x=x, z=vector(1, 1, 1, nan)), "nan came in with element [3] of input 'z'")
    assert np.isfinite(f(x=x, z=x + 2)["y"]).all()

f = checked(decoys, check="nan")
assert f(x=x, z=vector(1, 0, 1, 1))["y"][1] == -inf
says(failure(f, x=x, z=vector(1, 0, 1, -1)), "log(-1.0) gave nan in element [3]")
with refused("check must be 'finite', 'nan' or None, not True"):
    checked(decoys, check=True)

# A plan that was made with the check has its graph, and one that was not says what is missing.
checked(decoys, keep=sys.argv[1])
says(failure(dagplan.load(sys.argv[1], check="finite"), x=x, z=x), "node 'log' (model.py:30)")
assert np.isnan(checked(decoys, keep=sys.argv[1], check=None)(x=x, z=x)["y"][0])
error = failure(dagplan.load(sys.argv[1], check="finite"), x=x, z=x)
says(error, "element [0] of output 'y' is nan, on rank 0 in step 0", "--with-graph")

# Constants, literals and streams.
f = checked(
    [
        array("pick", [], "int64", role="stream"),
        node("table", "constant", key="table"),
        node("row", "index", "table", "pick", index=["$1"], loc="table.py:3"),
        mapped("y", ["if", ["==", "$1", 2], "nan", "$0"], "row", "pick", shape=[2]),
    ],
    constants={"table": np.array([[1, 2], [3, nan], [5, 6]])},
)
picks = np.array([0, 1, 2])
f(pick=picks)
says(
    failure(f, pick=picks), "came in with element [1, 1] of the float64[3, 2] constant node 'table'"
)
says(failure(f, pick=picks), "the literal nan was used in element [0] of node 'y'", "in step 2")

# An infinity that the program is given or writes is no fault, until it makes a NaN.
f = checked(
    [
        array("x", [4]),
        array("d", [4]),
        array("n", [], "int64"),
        mapped("low", ["reduce", "min", [["r", 0, "$1"]], ["at", 0, "r"]], "x", "n", shape=[]),
        mapped("y", ["-", ["/", "$0", "$1"], ["*", "$1", 2]], "x", "d"),
    ],
    ["low", "y"],
)
for _ in range(2):
    results = f(x=vector(1, inf, 3, 4), d=np.ones(4), n=0)
    assert results["low"] == inf and results["y"][1] == inf
says(failure(f, x=np.ones(4), d=vector(1, 0, 1, 1), n=0), "1.0 / 0.0 gave inf in element [1]")
error = failure(f, x=vector(1, inf, 3, 4), d=vector(1, inf, 1, 1), n=0)
says(error, "inf / inf gave nan in element [1]", "infinity came from element [1] of input 'x'")

# Sums, products of matrices and casts overflow.
f = checked(
    [
        array("a", [2, 3]),
        array("b", [3]),
        array("s", [3], "float32"),
        node("y", "einsum", "a", "b", spec="ij,j->i"),
        mapped(
            "sum", ["reduce", "sum", [["r", 0, 3]], ["at", 0, "r"]], "s", shape=[], dtype="float32"
        ),
        mapped("narrow", "$0", "b", shape=[3], dtype="float32"),
    ],
    ["y", "sum", "narrow"],
)
ones = {"a": np.ones((2, 3)), "b": np.ones(3), "s": np.ones(3, np.float32)}
error = failure(f, ones | {"a": np.array([[1, 1, 1], [1e308, 0, 1e308]])})
says(error, "1e+308 + 1e+308 gave inf in term [2] of element [1] of the einsum node 'y'")
error = failure(f, ones | {"a": np.full((2, 3), 1e300), "b": vector(1, 1e30, 1)})
says(error, "1e+300 * 1e+30 gave inf in term [1] of element [0]")
says(failure(f, ones | {"s": np.float32([3e38, 1, 3e38])}), "3e+38 + 3e+38 gave inf in term [2]")
says(failure(f, ones | {"b": vector(1, 1, 1e39)}), "float32(1e+39) gave inf in element [2]")

# Complex numbers, and the operations that the compiler's own evaluator declines.
for dtype in ("complex64", "complex128"):
    f = checked(
        [
            array("z", [4], dtype),
            array("m", [4]),
            mapped("w", ["log", ["*", "$0", ["conj", "$0"]]], "z", dtype=dtype),
            mapped("y", ["+", ["abs", "$0"], ["sqrt", ["-", ["%", "$1", 3], 1]]], "w", "m"),
        ]
    )
    z = np.array([1j, -2, 3 - 1j, 4], dtype)
    f(z=z, m=vector(-1, 1, 2, 5))
    says(failure(f, z=z, m=vector(-1, -2.75, 2, 5)), "sqrt(-0.75) gave nan in element [1]")
    z[2] = 0
    says(failure(f, z=z, m=np.ones(4)), "log((0+0j)) gave (-inf+0j) in element [2] of node 'w'")
    z[0] = complex(1, nan)
    says(failure(f, z=z, m=np.ones(4)), "(1+nanj) came in with element [0] of input 'z'")

# The error names each call on the way to a function's node.
inner = [array("v", [4]), mapped("root", ["sqrt", "$0"], "v", loc="inner.py:2")]
outer = [
    array("p", [4]),
    node("c", "call", "p", function="inner", loc="outer.py:5"),
    node("r", "result", "c") | {"name": "w"},
]
functions = {
    "inner": {"params": ["v"], "outputs": {"w": "root"}, "nodes": inner},
    "outer": {"params": ["p"], "outputs": {"w": "r"}, "nodes": outer},
}
nodes = [
    array("x", [4]),
    node("first", "call", "x", function="outer", loc="main.py:8"),
    node("a", "result", "first") | {"name": "w"},
    mapped("less", ["-", "$0", 2], "a"),
    node("second", "call", "less", function="outer", loc="main.py:9"),
    node("y", "result", "second") | {"name": "w"},
]
says(
    failure(checked(nodes, fields={"functions": functions}), x=vector(4, 9, 1, 4)),
    "sqrt(-1.0) gave nan in element [2] of node 'root' (inner.py:2)",
    "\n    called by node 'c' (outer.py:5)\n    called by node 'second' (main.py:9)\n",
)

# An external kernel, which never reads element 0, may pass a NaN on or make its own.
source = """void f(double a, double *x, double *y) {
  y[0] = 0;
  for (int i = 1; i < 4; ++i) y[i] = a / x[i];
}"""
params = [{"name": "a", "role": "scalar", "dtype": "float64"}] + [
    {"name": name, "role": role, "dtype": "float64", "shape": [4]}
    for name, role in (("x", "in"), ("y", "out"))
]
nodes = [
    array("a", []),
    array("x", [4]),
    mapped("root", ["sqrt", "$0"], "x"),
    node("e", "extern", "a", "root", kernel="f", loc="kernels.py:7"),
    node("y", "result", "e") | {"name": "y"},
]
f = checked(nodes, fields={"kernels": {"f": {"entry": "f", "source": source, "params": params}}})
f(a=3.0, x=vector(-1, 1, 1, 1))
says(failure(f, a=3.0, x=vector(-1, 1, 1, -4)), "sqrt(-4.0) gave nan in element [3]")
says(
    failure(f, a=3.0, x=vector(-1, 1, 0, 1)),
    "the external kernel 'f' wrote inf to element [2] of 'y' at node 'e' (kernels.py:7)",
    "'a' is 3.0, element [2] of 'x' is 0.0",
)

# Each step overwrites the row of `rows` that it reads, in place, and `u` trades buffers.
nodes = [
    array("rows", [2, 4]),
    array("u", [4]),
    node("step", "step"),
    mapped("k", ["%", "$0", 2], "step", shape=[], dtype="int64"),
    mapped("new", ["-", ["sqrt", ["at", 0, "$1", "i1"]], 1], "rows", "k", shape=[1, 4]),
    node("rows_next", "update", "rows", "new", "k", axis=0),
    mapped("u_next", ["log", "$0"], "u"),
]
states = [{"input": name, "output": f"{name}_next"} for name in ("rows", "u")]
for target in ("cpu", "cuda"):
    f = checked(nodes, ["rows_next", "u_next"], fields={"states": states}, target=target)
    rows = np.array([[100.0] * 4, [100, 100, 0.25, 100]])
    says(
        failure(f.run, {"rows": rows, "u": np.full(4, 1e300)}, steps=9),
        "sqrt(-0.5) gave nan in element [0, 2] of node 'new', on rank 0 in step 3",
        "element [1, 2] of state 'rows' is nan",
    )
    # The step neither reads nor writes the row that is still bad.
    says(failure(f, u=np.ones(4)), "nan came in with element [1, 2] of input 'rows'")
    assert_array_equal(f(rows=np.full((2, 4), 9.0), u=np.ones(4))["rows_next"], [[9] * 4, [2] * 4])
    says(failure(f), "log(0.0) gave -inf in element [0] of node 'u_next'", "state 'u' is -inf")
    rows[0, 0] = nan
    says(failure(f, rows=rows, u=np.ones(4)), "came in with element [0, 0] of input 'rows'")

# A copy of a state is scanned only if the state was given, or was bad before.
nodes = [array("u", [4]), array("old", [4]), mapped("new", ["/", 1, "$0"], "old")]
states = [{"input": "u", "output": "new"}, {"input": "old", "output": "u"}]
f = checked(nodes, ["new", "u"], fields={"states": states})
says(failure(f, u=vector(1, nan, 1, 1), old=np.ones(4)), "of input 'u'", "state 'old' is nan")
says(failure(f), "of input 'old'", "state 'u' is nan")
says(failure(f, old=np.ones(4)), "of input 'u'", "state 'old' is nan")
f(old=np.ones(4))

# With fast math, the step rounds a product and a difference once, and the search twice.
nodes = [array("x", [4]), array("s", [4])]
nodes.append(mapped("y", ["sqrt", ["-", ["*", "$0", "$0"], "$1"]], "x", "s"))
x = np.full(4, 0.1)
error = failure(checked(nodes, math="fast", target="cuda"), x=x, s=x * x)
says(error, "element [0] of output 'y' is nan on rank 0 in step 0", "depends on rounding")
