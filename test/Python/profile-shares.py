# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""`f.profile()` names kernels by what they compute, and divides time among the nodes as written."""

import json
import math
import sys
from pathlib import Path

import dagplan
import numpy as np
from graphs import array, call, graph, node
from samples import mapped, raises

FOLDER = Path(sys.argv[1])
N = 4096
random = np.random.default_rng(0)


def profiled(nodes, outputs=("y",), constants=None, **options):
    function = dagplan.plan(graph(nodes, list(outputs)), constants, profile=True, **options)
    for _ in range(13):
        function({name: np.ones(spec.shape) for name, spec in function.inputs.items()})
    return function


def shares_of(function):
    """Returns the shares of the nodes in a plan's only group, and the names of its kernels."""
    (group,) = function.profile()
    shares = dict(group["nodes"])
    assert math.isclose(sum(shares.values()), 1) and min(shares.values()) > 0, shares
    assert list(shares.values()) == sorted(shares.values(), reverse=True)
    return shares, {launch["kernel"] for launch in group["launches"]}


def elementwise(name, expr, *args):
    return mapped(name, expr, *args, shape=[N])


def constant(name, values):
    return node(name, "constant", key=name, shape=list(values.shape), dtype=values.dtype.name)


X = array("x", [N], "float64")
SUM = ["+", "$0", "$1"]

# Library functions have their real weights, and equal nodes share their one computation.
nodes = [X, elementwise("e", ["exp", "$0"], "x"), elementwise("again", ["exp", "$0"], "x")]
nodes += [elementwise("s", SUM, "e", "again"), elementwise("p", ["**", "$0", 1.7], "s")]
nodes += [elementwise("y", ["+", "$0", 1.0], "p")]
kept = profiled(nodes, keep=FOLDER / "plan")
shares, names = shares_of(kept)
assert shares.keys() == {"e", "again", "s", "p", "y"} and names == {"pow, exp, arithmetic"}, names
assert shares["p"] > shares["e"] > 5 * shares["s"] and math.isclose(shares["e"], shares["again"])

# A node that is inlined into a reduction keeps its work.
nodes = [array("m", [64, 64], "float64"), mapped("e", ["exp", "$0"], "m", shape=[64, 64])]
shares, names = shares_of(profiled([*nodes, node("y", "einsum", "e", spec="ij->i")]))
assert shares.keys() == {"e", "y"} and shares["e"] > shares["y"], shares
assert "sum, exp" in names, names

# Composed gathers become one, which belongs to them and not to the array that it reads.
tables = {"a": random.permutation(N), "b": random.permutation(N)}
nodes = [X, *(constant(name, table) for name, table in tables.items())]
nodes += [node("first", "index", "x", "a", index=["$1"]), elementwise("s", ["sin", "$0"], "first")]
nodes += [node("y", "index", "s", "b", index=["$1"])]
shares, names = shares_of(profiled(nodes, constants=tables))
assert shares.keys() == {"first", "s", "y"} and names == {"sin, gather"}, (shares, names)

# A matrix that is folded into another shares the product, and the loads of its operand.
matrices = {"d": random.random((10, 10)), "mass": random.random((10, 10))}
nodes = [array("u", [N, 10], "float64"), *(constant(*each) for each in matrices.items())]
nodes += [node("du", "einsum", "d", "u", spec="ij,ej->ei")]
nodes += [node("y", "einsum", "mass", "du", spec="ij,ej->ei")]
folded = profiled(nodes, constants=matrices)
shares, names = shares_of(folded)
assert folded.report["ranks"][0]["flops"] < 3 * N * 100
assert shares.keys() == {"du", "y"} and math.isclose(shares["du"], 0.5, rel_tol=0.01), shares
assert names - {"prefetch"} == {"load rows", "matrix product", "store rows"}, names

# The peaks can be left out, and a page can be made with or without them.
assert kept.profile()[0]["roofline"] > 0
assert "roofline" not in kept.profile(roofline=False)[0]
(FOLDER / "times.json").write_text(json.dumps(kept.profile(roofline=False)))
text = call("dagplan", "explain", FOLDER / "plan", "--profile", FOLDER / "times.json").stdout
assert "as measured" in text and "of roof" not in text and "pow, exp, arithmetic" in text, text
kept.explain(FOLDER / "page.html")
assert (FOLDER / "page.html").read_text().lower().startswith("<!doctype html")
with raises(dagplan.Error, "keep="):
    folded.explain(FOLDER / "other.html")

# The shares come from the plan's notes, without which a plan still runs.
notes = FOLDER / "plan" / "notes.plan.json"
assert shares_of(dagplan.load(FOLDER / "plan", profile=True))[0].keys() == shares_of(kept)[0].keys()
notes.write_text('{"texts": [], "ranks": [{"shares": [[5, 1]]}]}')
with raises(dagplan.Error, "invalid_notes"):
    dagplan.load(FOLDER / "plan", profile=True).profile()
notes.unlink()
assert dagplan.load(FOLDER / "plan", profile=True).profile()[0]["nodes"] == []
