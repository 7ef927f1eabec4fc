# RUN: python3 %s %t
"""Stencils that run as one wavefront give NumPy's values on any number of threads."""

import json

import graphs
from choices import CPUS
from differential.fuzzer import Fuzzer
from differential.large import BOUNDARIES, neighbours, subtract_line_maximum
from harness import FOLDER, compare, dagplan, execute, plan, whole


def groups():
    (rank,) = json.loads((FOLDER / "plan" / "plan.json").read_text())["ranks"]
    return [action for action in rank["actions"] if action["do"] == "group"]


def check(builder, cpu):
    report = plan(builder, "--cpu", cpu)
    expected = graphs.run(builder.graph, builder.inputs)
    for threads in 1, 5:
        compare(builder.graph, execute("--threads", threads), expected)
    return report


# The first shape has several planes in each tile, and the second is cut into strips.
SHAPES = (301, 230), (35, 67, 190)
in_strips = 0
for seed, boundary in enumerate(dict.fromkeys(BOUNDARIES)):
    for shape in SHAPES:
        builder = graphs.Builder()
        f = Fuzzer(builder, seed)
        first = neighbours(f, f.fresh(shape, constant=0), boundary)
        builder.output(neighbours(f, first, boundary))
        builder.output(first)
        check(builder, CPUS[seed % len(CPUS)])
        group = groups()[0]
        assert any("warm_up" in launch for launch in group["launches"]), (boundary, shape)
        in_strips += group["tiles"] > 1.5 * shape[0]
assert in_strips >= 3, in_strips

# A reduction along each line joins the wavefront, and nothing is stored on the way.
builder = graphs.Builder()
f = Fuzzer(builder, 0)
x = neighbours(f, f.fresh(SHAPES[0], constant=0), "periodic")
builder.output(neighbours(f, subtract_line_maximum(f, x), "periodic"))
assert check(builder, "native")["arena_bytes"] < x.value.nbytes / 4
assert "wavefront" in dagplan("explain", FOLDER / "graph", "--node", x.node["id"]).stdout


def blur(x):
    for _ in range(3):
        x = x + x.roll(1, 0) + x.roll(-1, 0) + x.roll(1, 1)
    return x


# In the first tiles a late stage has nothing to do, and its ring holds what another group left in
# the scratch. None of that may serve as an index, or as the bound of a sum.
WINDOW_SUM = ["reduce", "sum", [["r0", 0, 40]], ["at", 0, ["+", ["at", 1, "i0"], "r0"]]]
PREFIX_SUM = ["reduce", "sum", [["r0", 0, ["at", 1, "i0"]]], ["at", 0, "r0"]]
for lookup in WINDOW_SUM, PREFIX_SUM:
    builder = graphs.Builder()
    x = blur(builder.input(whole((100, 2100))))
    count = ["reduce", "sum", [["r0", 0, 2100]], ["if", [">", ["at", 0, "i0", "r0"], 400], 1, 0]]
    index = builder.map(["%", count, 8], x, shape=[100])
    builder.output(builder.map(lookup, builder.input(whole((48,))), index, shape=[100]))
    builder.output(blur(builder.input(whole((64, 6000)) + 10)))
    plan(builder)
    expected = graphs.run(builder.graph, builder.inputs)
    compare(builder.graph, execute("--threads", 1, "--steps", 2), expected)

# An unrolled recurrence along the last axis needs neither of its stacks.
builder = graphs.Builder()
x = builder.input(whole((70, 80, 12)))
layers = [x[:, :, 0]]
for k in range(1, 12):
    layers.append(x[:, :, k] - layers[-1])
backward = builder.stack(layers)[::-1]
layers = [backward[0]]
for k in range(1, 12):
    layers.append(backward[k] + layers[-1])
builder.output(builder.stack(layers)[::-1].transpose(1, 2, 0))
check(builder, "native")
assert '"update"' not in (FOLDER / "plan" / "plan.json").read_text()

# A grid with no long axis before its last is cut along shorter ones. Around the second, a shift by
# almost half of its extent must not be taken for one in the other direction.
for shift in 1, 8, 9:
    builder = graphs.Builder()
    x = builder.input(whole((29, 19, 2000)))
    for _ in range(2):
        x = x * x.roll(1, 0) - x.roll(-1, 0) * x.roll(shift, 1) + x.roll(-shift, 1) * x
    builder.output(x)
    check(builder, "native")
    assert shift > 1 or (len(groups()) == 1 and groups()[0]["tiles"] > 2 * 29)
