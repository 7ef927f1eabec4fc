# RUN: rm -rf %t && python3 %s %t
"""A large result is scanned tile by tile, and no element of it is missed."""

import json
import sys
from pathlib import Path

import dagplan
import numpy as np
from graphs import array, graph, node
from origins import mapped

folder = Path(sys.argv[1])
rng = np.random.default_rng(0)
footprints = []


def check_scan(shape, dtype, *nodes):
    """Element k of the result must be bad if element k of x is."""
    contents = graph([array("x", shape, dtype), *nodes], ["y"])
    function = dagplan.plan(contents, check="finite", keep=folder, threads=2)
    (rank,) = json.loads((folder / "plan.json").read_text())["ranks"]
    launches = [launch for action in rank["actions"] for launch in action.get("launches", ())]
    (footprint,) = [launch["footprint"] for launch in launches if "footprint" in launch]
    footprints.append(footprint)
    # An exempt output is scanned all the same, but costs no diagnosis.
    function._job.exempt_outputs([True])
    x = np.ones(shape, dtype)
    flat = x.reshape(-1)
    edges = [footprint["stride"], footprint["segment"], x.size // footprint["blocks"], shape[-1]]
    near = [(k * edge + side) % x.size for edge in edges for k in (0, 1, 2) for side in (-1, 0)]
    for position in [*near, *rng.integers(x.size, size=60)]:
        for value, unclean in ((1, []), (np.inf if position % 2 else np.nan, [0])):
            flat[position] = value
            function(x=x)
            assert function._job.unclean_outputs() == unclean, (shape, position, footprint)
        flat[position] = 1


for shape, dtype in [([40001], "float32"), ([9001], "complex128")]:
    check_scan(shape, dtype, mapped("y", ["+", "$0", 1], "x", shape=shape, dtype=dtype))
for shape in ([3, 9001], [13, 11, 131], [9001, 3], [7, 601, 2, 2]):
    check_scan(shape, "float64", mapped("y", ["+", "$0", "i0"], "x", shape=shape))
for shape in ([4001, 5], [3, 2003, 5]):
    matrix = node("m", "constant", value=rng.random((5, 5)).tolist())
    product = node("p", "einsum", "w", "m", spec="...j,jk->...k")
    weights = mapped("w", ["if", ["isfinite", "$0"], "$0", 1], "x", shape=shape)
    total = mapped("y", ["+", "$0", "$1"], "x", "p", shape=shape)
    check_scan(shape, "float64", matrix, weights, product, total)
assert any(each["blocks"] > 1 for each in footprints), footprints
assert any(each["segments"] > 1 for each in footprints), footprints
