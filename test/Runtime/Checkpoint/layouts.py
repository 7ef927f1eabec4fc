# RUN: python3 %s %t
"""What the planner derives, and that loading derives it again."""

import json
import shutil

from cases import Case, counter, decoder, formula, named, pde, state, tool
from graphs import array, call, graph, node

NONE = ("--target", "none")


def cache(rank, ranks, axis=0, **fields):
    """4 bytes a position, and a value of 4 bytes."""
    shape, row = ([64, 1], [1, 64])[axis], [1, 1]
    nodes = [
        array("k", shape, "float32"),
        array("h", row, "float32"),
        node("p", "step"),
        node("k2", "update", "k", "h", "p", axis=axis),
        formula("h2", ["+", "$0", 1], "h", shape=row, dtype="float32"),
    ]
    states = [state("k", "prefix", axis=axis, **fields), state("h")]
    return graph(nodes, ["k2", "h2"], states=states), {}


def ranges(case, step):
    rank = json.loads(tool("layout", case.plans[0], "--step", step, "--json").stdout)["ranks"][0]
    names = {each["buffer"]: each["name"] for each in rank["checkpoint"]["states"]}
    found = sorted((names[each["buffer"]], each["begin"], each["end"]) for each in rank["ranges"])
    return rank["bytes"], found


for axis in (0, 1):
    layouts = []
    for storage in ("contiguous", {"paged": 65536}):
        case = Case(cache, axis=axis, storage=storage)
        layouts.append(case.plan(*NONE)["layout"])
        assert ranges(case, 3) == (16, [("h", 0, 4), ("k", 0, 12)])
        assert ranges(case, 64)[0] == 260
        for step in (0, 65, 2**64 - 1):
            assert "illegal_step" in tool("layout", case.plans[0], "--step", step, status=1).stderr
    assert layouts[0]["schema_fingerprint"] == layouts[1]["schema_fingerprint"]
    assert layouts[0]["layout_fingerprint"] != layouts[1]["layout_fingerprint"]

case = Case(cache, length=5, per_step=2)
case.plan(*NONE)
assert ranges(case, 3)[0] == 4 * 11 + 4
case = Case(decoder)
case.plan(*NONE)
columns = [("v", 256 * row, 256 * row + 24) for row in range(4)]
assert ranges(case, 3) == (224, [("h", 0, 32), ("k", 0, 96), *columns])


def roles(case):
    case.plan(*NONE)
    ranks = json.loads(tool("layout", case.plans[0], "--json").stdout)["ranks"]
    return [{each["name"]: each["role"] for each in r["checkpoint"]["inputs"]} for r in ranks]


assert roles(case) == [{"token": "stream", "w": "fixed"}]
case = Case(pde, 2)
assert roles(case) == 2 * [{"speed": "fixed", "probe": "output_only"}]
# One input reaches a state only on the other rank, and one only an output there.
for name in ("near", "far"):
    case.graphs[0]["nodes"] += [array(name, []), node(f"s{name}", "send", name, dest=1, tag=name)]
    arrival = node(name, "recv", source=0, tag=name, shape=[], dtype="float64")
    case.graphs[1]["nodes"].append(arrival)
named(case.graphs[1]["nodes"], "u2")["args"].append("near")
case.graphs[1]["outputs"]["far"] = "far"
assert [roles(case)[0][name] for name in ("near", "far")] == ["fixed", "output_only"]


def combined(**contracts):
    """A counter, and a stateless kernel on its output."""
    case = Case(counter, contract=contracts["counter"])
    contents = case.graphs[0]
    contents["kernels"]["g"] = contents["kernels"]["f"] | {"checkpoint": contracts["output"]}
    contents["kernels"]["unused"] = contents["kernels"]["f"] | {"checkpoint": {"depends": "whole"}}
    contents["nodes"] += [
        node("other", "extern", "add", "add", kernel="g"),
        node("y", "result", "other") | {"name": "c"},
    ]
    contents["outputs"]["y"] = "y"
    return case.plan(*NONE)["layout"]


first = {"at_end": True, "before": {"min": 5, "multiple": 4}}
layout = combined(counter=first, output={"before": {"min": 2, "multiple": 6}, "after": {"min": 3}})
assert not layout["whole"] and layout["steps"] == {
    "before": {"min": 5, "multiple": 12},
    "after": {"min": 3, "multiple": 1},
    "at_end": False,
}
layout = combined(counter=first, output={"at_end": True, "depends": "whole"})
assert layout["steps"]["at_end"] and layout["whole"]

layouts = [Case(counter, contract={"numerics": each}).plan(*NONE) for each in ("bitwise", None)]
layouts.append(Case(counter).plan(*NONE, "--checkpoint-budget", 8))
assert len({each["layout"]["layout_fingerprint"] for each in layouts}) == 3
assert len({each["layout"]["schema_fingerprint"] for each in layouts}) == 1


def edited(case, file, change):
    copy = case.folder / "edited"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(case.plans[0], copy)
    contents = json.loads((copy / file).read_text())
    change(contents)
    (copy / file).write_text(json.dumps(contents))
    return call("dagplan-run", "verify", copy, status=1).stderr


for ranks in (1, 2):
    case = Case(counter, ranks)
    assert case.plan(*NONE) == json.loads((case.plans[0] / "plan.json").read_text())["checkpoint"]
    call("dagplan-run", "verify", case.plans[0])
    for change, words in [
        (lambda top: top["checkpoint"]["layout"]["steps"].update(at_end=True), "layout_mismatch"),
        (lambda top: top["checkpoint"].pop("layout"), "layout_mismatch"),
        (lambda top: top["checkpoint"]["layout"].pop("whole"), "layout_mismatch"),
        (lambda top: top.pop("checkpoint"), "layout_mismatch"),
        (lambda top: top["checkpoint"].update(version=2, novelty=1), "unknown_version"),
    ]:
        assert words in edited(case, "plan.json", change), words
    for change, words in [
        (lambda own: own["states"][0].update(offset=64), '"offset": 64, but the plan gives'),
        (lambda own: own["states"][0].update(contents="prefix", axis=9), "axis 9"),
        (lambda own: own["kernels"][0]["contract"]["steps"].update(at_end=True), "fingerprint"),
        (lambda own: own["inputs"][0].update(role="output_only"), "fingerprint"),
        (lambda own: own.pop("states"), "does not list"),
    ]:
        message = edited(
            case,
            "plan.json" if ranks == 1 else "rank1.plan.json",
            lambda top, change=change: change(top.get("ranks", [top])[0]["checkpoint"]),
        )
        assert "layout_mismatch" in message and words in message, message
