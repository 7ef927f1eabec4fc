# REQUIRES: python-package
# RUN: rm -rf %t.cache && env XDG_CACHE_HOME=%t.cache python3 %s %t
"""Exported DAGs give NumPy's values, with any version of pytato."""

import os
import sys
from pathlib import Path

import dagplan
import loopy as lp
import numpy as np
import pymbolic.primitives as p
import pytato as pt
from checks import refused
from dagplan.export import export_graph
from graphs import call
from pytato_cases import NEW_PYTATO, data, index_lambda

rng = np.random.default_rng(1)
values = {
    "a": rng.uniform(1, 2, (4, 6)),
    "b": rng.uniform(1, 2, (6, 3)),
    "row": rng.uniform(1, 2, 6).astype(np.float32),
    "u": rng.integers(0, 255, 9, dtype=np.uint8),
    "big": rng.integers(2**63, 2**64, 9, dtype=np.uint64),
    "z": rng.uniform(1, 2, 5) + 1j,
}
arrays = {k: pt.make_placeholder(name=k, shape=v.shape, dtype=v.dtype) for k, v in values.items()}
cases = [
    "a * row - 2 / a + a**2",
    "xp.sin(a) + xp.sqrt(a) * xp.exp(-a)",
    "xp.where(xp.greater(a, 1.5), a, -0.25)",
    "-u",
    "u - xp.roll(u, 2, 0)",
    "big - xp.roll(big, 1, 0)",
    "z * (2 + 0.5j)",
    "a @ b",
    "xp.einsum('ij,jk,lk->li', a, b, b)",
    "xp.sum(a, axis=1)",
    "xp.amax(a, axis=0)",
    "xp.stack([a, 2 * a], axis=1)",
    "xp.concatenate([b, 3 * b], axis=1)",
    "xp.transpose(xp.reshape(a, (2, 3, 4)), (2, 0, 1))",
    "a[1:3, 2]",
    "a + data(np.arange(6.0)[::-1])",
    "a * np.inf",
]
if NEW_PYTATO:
    cases += [
        "a[::-1, 4:0:-2]",
        "a[2:1]",
        "a[data(np.array([3, -1, 0])), 1:]",
        "xp.reshape(a, (2, 3, 4))[data(np.array([1, 0])), :, data(np.array([3, 2]))]",
        "xp.reshape(a, (8, 3), order='F')",
        "xp.pad(a, 2, constant_values=7)",
        "xp.where(xp.less(row, 1.5), row.astype(np.float64), 0.1)",
        "xp.amax(a[2:2], axis=0, initial=-np.inf)",
    ]
lazy = {case: eval(case, {"np": np, "xp": pt, "data": data}, arrays) for case in cases}
results = dagplan.compile(lazy)(values)
for case in cases:
    expected = eval(case, {"np": np, "xp": np, "data": np.asarray}, values)
    assert results[case].dtype == expected.dtype, case
    if expected.dtype.kind == "u":
        np.testing.assert_array_equal(results[case], expected, case, strict=True)
    else:
        np.testing.assert_allclose(results[case], expected, 1e-13, err_msg=case, strict=True)

# The importer knows every field.
export_graph(lazy).save(f"{sys.argv[1]}/cases")
assert not call("dagplan", "import", f"{sys.argv[1]}/cases").stderr

# Equal nodes are written once, and literals that only compare equal are kept apart.
a = arrays["a"]
assert len(export_graph({"x": a * 2.0 + 1, "y": a * 2.0 + 1}).graph["nodes"]) == 3
zeros = {str(z): index_lambda(p.Quotient(1.0, np.float64(z)), ()) for z in (0.0, -0.0)}
assert dagplan.compile(zeros)() == {"0.0": np.inf, "-0.0": -np.inf}

# Size parameters stay symbolic, and a saved graph can be planned by the command.
n = pt.make_size_param(name="n")
x = pt.make_placeholder(name="x", shape=(2 * n + 1,), dtype=np.float64)
sized = {"y": pt.roll(x, 1, 0) * data(np.array(3.0))}
assert dagplan.compile(sized, sizes={"n": 1})(x=np.arange(3.0))["y"].tolist() == [6, 0, 3]
export_graph(sized).save(f"{sys.argv[1]}/graph")
call("dagplan", "plan", f"{sys.argv[1]}/graph", "--size", "n=2", "-o", f"{sys.argv[1]}/plan")
assert dagplan.load(f"{sys.argv[1]}/plan")(x=np.ones(5))["y"].tolist() == [3] * 5

# Wrapped data gives a size parameter its value, and must agree with any other source of it.
rows = data(np.arange(6.0).reshape(3, 2), shape=(n, 2))
assert dagplan.compile({"y": rows + 1})()["y"].tolist() == [[1, 2], [3, 4], [5, 6]]
with refused("is float64[3, 2], but is declared as float64[2, 2]"):
    dagplan.compile({"y": rows + 1}, sizes={"n": 2})
with refused("is float64[4], but is declared as float64[3]"):
    dagplan.compile({"y": rows + 1, "z": data(np.ones(4), shape=(n,)) + 1})

if NEW_PYTATO:
    tags = pt.tags.ImplStored(), pt.tags.Named("twice")
else:
    tags = pt.array.ImplementAs(pt.array.ImplStored()), pt.array.CountNamed("twice")
nodes = export_graph({"y": index_lambda(2.0, (3,), tags=frozenset(tags)) + 1}).graph["nodes"]
assert [node["label"] for node in nodes if node.get("stored")] == ["twice"]

# Offsets add parameters to a kernel's C function, and an unused argument removes one.
kernel = lp.make_kernel(
    "{[i, j]: 0 <= i < rows and 0 <= j < 6}",
    "out[j, i] = scale * floor(10 * inp[i, j])",
    [
        lp.GlobalArg("inp", np.float64, shape="rows, 6", offset=lp.auto),
        lp.ValueArg("rows", np.int64),
        lp.ValueArg("unused", np.int32),
        lp.ValueArg("scale", np.float64),
        lp.GlobalArg("out", np.float64, shape="6, rows", offset=lp.auto, order="F"),
    ],
    name="scaled_floor",
    lang_version=(2018, 2),
)
rows = pt.make_placeholder(name="a", shape=(n + 1, 6), dtype=np.float64)
bindings = {"inp": rows, "rows": rows.shape[0], "unused": np.int32(1), "scale": 0.5}
called = pt.loopy.call_loopy(kernel, bindings)["out"]
result = dagplan.compile({"y": called}, sizes={"n": 3})(a=values["a"])["y"]
np.testing.assert_array_equal(result, 0.5 * np.floor(10 * values["a"]).T)

# A barrier only orders loops, but work-items that read each other's results cannot become one.
kernel = lp.make_kernel(
    "{[i, j]: 0 <= i, j < 4}",
    """
    <> twice[i] = 2 * inp[i] {id=write}
    ... gbarrier {id=barrier, dep=write}
    out[j] = twice[3 - j] {dep=barrier}
    """,
    lang_version=(2018, 2),
)
kernel = lp.set_temporary_address_space(kernel, "twice", "global")
called = pt.loopy.call_loopy(kernel, {"inp": data(np.arange(4.0))})["out"]
assert dagplan.compile({"y": called})()["y"].tolist() == [6, 4, 2, 0]
with refused("share 'twice'"):
    parallel = lp.tag_inames(kernel, "i:g.0, j:g.0")
    export_graph({"y": pt.loopy.call_loopy(parallel, {"inp": data(np.arange(4.0))})["out"]})


def run_kernel(domain, statements, given):
    kernel = lp.make_kernel(domain, statements, lang_version=(2018, 2))
    return dagplan.compile({"y": pt.loopy.call_loopy(kernel, {"inp": data(given)})["out"]})()["y"]


# Reductions start from constants of C's headers.
for dtype in ("f4", "f8", "i4", "i8", "u4", "u8"):
    extremes = "out[0] = min(i, inp[i])\nout[1] = max(j, inp[j])"
    given = np.array([5, 2, 9], dtype)
    assert run_kernel("{[i, j]: 0 <= i, j < 3}", extremes, given).tolist() == [2, 9], dtype

# A temporary may be larger than a thread's stack.
size = 1 << 22
reverse = f"<> twice[i] = 2 * inp[i] {{id=write}}\nout[j] = twice[{size - 1} - j] {{dep=write}}"
given = np.arange(size, dtype=float)
result = run_kernel(f"{{[i, j]: 0 <= i, j < {size}}}", reverse, given)
np.testing.assert_array_equal(result, 2 * given[::-1])

if NEW_PYTATO:
    # So may that of a function that the kernel calls, here through another one.
    square, both = f"{{[i, j]: 0 <= i, j < {size}}}", [lp.GlobalArg("inp, out", float, shape=size)]
    forward = "[i]: out[i] = {}([j]: inp[j])".format
    unit = lp.merge(
        [
            lp.make_kernel(square, forward("middle"), both, name="top", lang_version=(2018, 2)),
            lp.make_function(square, forward("inner"), both, name="middle"),
            lp.make_function(square, reverse, name="inner"),
        ]
    )
    called = pt.loopy.call_loopy(unit, {"inp": data(given)}, "top")["out"]
    np.testing.assert_array_equal(dagplan.compile({"y": called})()["y"], 2 * given[::-1])

# Programs that lack dagplan share loopy's disk cache, and must be able to read all of it.
loopy_cache = Path(os.environ["XDG_CACHE_HOME"], "pytools")
stored = [path.read_bytes() for path in loopy_cache.rglob("*") if path.is_file()]
assert stored and not any(b"dagplan.export" in content for content in stored)

# Neither a deep DAG nor a deep expression recurses.
chain = one = data(np.ones(2))
for _ in range(5000):
    chain = chain + one
deep = p.Variable("_0")
for _ in range(1500):
    deep = p.Sum((deep, 1))
result = dagplan.compile({"chain": chain, "deep": index_lambda(deep, (2,))})()
assert result["chain"].tolist() == [5001, 5001] and result["deep"].tolist() == [1500, 1501]


class Unknown(pt.Array):
    _mapper_method = "map_unknown"


with refused("Unknown"):
    export_graph({"y": object.__new__(Unknown)})
with refused("'erf'"):
    export_graph({"y": index_lambda(p.Call(p.Variable("erf"), (1.0,)), ())})
with refused("Lookup"):
    export_graph({"y": index_lambda(p.Lookup(p.Variable("_0"), "field"), (1,))})
with refused("by name"):
    export_graph(a)
with refused("a text for its name, not 0"):
    export_graph({0: a})
with refused("masked elements"):
    export_graph({"y": data(np.ma.masked_all(2))})
with refused("float16"):
    export_graph({"y": data(np.ones(2, np.float16))})
with refused("named 'a'"):
    export_graph({"x": a, "y": pt.make_placeholder(name="a", shape=(1,), dtype=np.float64)})

if NEW_PYTATO:
    doubled = pt.trace_call(lambda v: pt.trace_call(lambda w: 2 * w, v) + v, a)
    np.testing.assert_allclose(dagplan.compile({"y": doubled})(a=values["a"])["y"], 3 * values["a"])

    pt.set_traceback_tag_enabled()
    outside, line = data(np.ones(3))[data(np.array([5]))], sys._getframe().f_lineno
    with refused(f"{__file__}:{line}"):
        dagplan.compile({"y": outside})
