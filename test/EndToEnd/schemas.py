# RUN: python3 %s %t
"""Real graphs and plans fit their JSON Schemas, and damaged ones do not."""

import json
from pathlib import Path

import jsonschema
from harness import FOLDER, dagplan

ROOT = Path(__file__).resolve().parents[2]


def validator(name):
    schema = json.loads((ROOT / "docs" / "schemas" / f"{name}.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


graph_schema, plan_schema = validator("graph"), validator("plan")


def check(graph, *options):
    dagplan("plan", graph, "-o", FOLDER / "plan", *options)
    files = [FOLDER / "plan" / "plan.json", *(FOLDER / "plan").glob("rank[0-9]*.plan.json")]
    plans = [json.loads(file.read_text()) for file in files]
    for plan in plans:
        plan_schema.validate(plan)
    return plans[-1]


def rank(number):
    array = {"shape": [64, 8], "dtype": "float64"}
    params = [{"name": "x", "role": "in", **array}, {"name": "y", "role": "out", **array}]
    kernel = {"entry": "k", "source": "void k(const double *x, double *y) {}", "params": params}
    nodes = [
        {"id": "x", "op": "input", "name": "x", **array},
        {"id": "i", "op": "input", "name": "i", "shape": [], "dtype": "int64"},
        {"id": "send", "op": "send", "args": ["x"], "dest": 1 - number, "tag": "u"},
        {"id": "halo", "op": "recv", "source": 1 - number, "tag": "u", **array},
        {"id": "call", "op": "extern", "kernel": "k", "args": ["halo"]},
        {"id": "y", "op": "result", "name": "y", "args": ["call"]},
        {"id": "row", "op": "map", "args": ["y", "i"], "expr": ["at", 0, "$1", "i1"], **array},
        {"id": "next", "op": "update", "args": ["x", "row", "i"], "axis": 0},
    ]
    return {
        "format": "dagplan.graph",
        "version": 1,
        "rank": number,
        "world_size": 2,
        "nodes": nodes,
        "outputs": {"a": "next", "b": "row"},
        "states": [{"input": "x", "output": "a", "contents": "value"}],
        "kernels": {"k": {**kernel, "checkpoint": {}}},
    }


(FOLDER / "job").mkdir(exist_ok=True)
for number in range(2):
    graph_schema.validate(rank(number))
    (FOLDER / "job" / f"rank{number}.json").write_text(json.dumps(rank(number)))
check(FOLDER / "job")
check(FOLDER / "job", "--target", "cuda", "--devices", 2, "--page-bytes", 1024)
check(FOLDER / "job" / "rank1.json", "--apart", "--target", "none")

examples = sorted(ROOT.glob("examples/*/graph/rank0.json"))
assert examples
for example in examples:
    graph = json.loads(example.read_text())
    graph_schema.validate(graph)
    plan = check(example.parent, "--target", "none")

del graph["nodes"][0]["id"]
assert not graph_schema.is_valid(graph)
assert not graph_schema.is_valid({**rank(0), "nodes": [{"id": "r", "op": "roll", "axis": 0}]})
for op, field in ("assign", {"index": [0, [1, None]]}), ("scatter", {"combine": "add"}):
    assert graph_schema.is_valid({**rank(0), "nodes": [{"id": "r", "op": op, **field}]})
    assert not graph_schema.is_valid({**rank(0), "nodes": [{"id": "r", "op": op}]})
plan.get("ranks", [plan])[0]["buffers"][0]["layout"] = "sparse"
assert not plan_schema.is_valid(plan)
