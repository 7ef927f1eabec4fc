# RUN: python3 %s %t
"""Checks the text of the summary, of --node and of diff, on graphs and on plans."""

import json
import re

from harness import FOLDER, dagplan
from samples import SIZE, array, exchange, save, stencils


def says(words, *patterns, status=0):
    done = dagplan(*words, status=status)
    text = done.stderr if status else done.stdout
    for pattern in patterns:
        assert re.search(pattern, text), (pattern, text)
    return text


graph, plan = stencils(), FOLDER / "plan"
dagplan("plan", graph, "-o", plan)
summary = says(
    ["explain", plan], r"391 KiB +0-1\* +flux \(costly\) .* src/heat.py:12 +'.*' reads it"
)
assert summary.split("\n")[1:] == says(["explain", graph]).split("\n")[1:]

for subject in plan, graph:
    for query in "costly", "flux", "heat.py:12", "src/heat.py:12":
        lives = "lives +from group 0 to group 1: 2 of 2 actions"
        says(["explain", subject, "--node", query], "stored .*other tiles", "the arena at", lives)
    says(["explain", subject, "--node", "eat.py:12"], "no node has", status=1)
says(["explain", graph, "--node", "costly"], "computed +once, in group 0")
says(["explain", graph, "--node", "cheap"], "inlined +cheaper", "3.00 times over, in group 1")
says(["explain", graph, "--node", "unused"], "removed")
assert "costly" not in says(["explain", graph, "--node", "heat.py:1"], "node cheap")
says(["explain", graph, "--node", "flux", "--memory-budget", 1000], "inlined", "3.00 times")
says(["explain", plan, "--node", "cheap"], "give the graph", status=1)
says(["explain", plan, "--strategy", "mpms"], "is a plan already", status=1)
says(["explain", plan, "--rank", 1], "has no rank 1", status=1)
lines = json.loads(says(["explain", plan, "--json"]))["ranks"][0]["lines"]
assert dict(lines) == {"src/heat.py:12": 2 * SIZE, "src/heat.py:20": 4 * SIZE}

# A long sum becomes two maps, and only the second is the output.
total = {"id": "total", "op": "einsum", "args": ["x"], "spec": "i->"}
summed = save("sum", [{"nodes": [array("x", "input", name="x"), total], "outputs": {"t": "total"}}])
says(["explain", summed, "--node", "total"], "stored +output", "computed +once")

# A gather reads its source, and does not compute it again.
table = {"id": "at", "op": "constant", "dtype": "int64", "value": [k * k % 97 for k in range(200)]}
nodes = [array("x", "input", name="x"), array("y", "map", "x", expr=["sin", "$0"], stored=True)]
nodes += [table, {"id": "g", "op": "index", "args": ["y", "at"], "index": ["$1"]}]
nodes += [array("h", "map", "g", expr=["cos", "$0"], shape=[200])]
gathered = save("gather", [{"nodes": nodes, "outputs": {"h": "h"}}])
says(["explain", gathered, "--node", "y"], r"computed +once, in group 0\n")

# Nor is it stored because the mask of its bounds check is.
nodes[2] = array("at", "input", name="at", shape=[200], dtype="int64")
checked = save("gather", [{"nodes": nodes, "outputs": {"h": "h"}}])
assert "stored" not in says(["explain", checked, "--node", "g"], "inlined", "once")

says(["diff", plan, graph], "the same work")
other = stencils("other", stored=True)
says(["diff", plan, other], r"arena +391 KiB +781 KiB +\+391 KiB", r"B +391 KiB +cheap .* stored")
assert "flux" not in says(["diff", other, plan], r"A +391 KiB +cheap")


def with_contract(at_end):
    like = {"shape": [SIZE], "dtype": "float64"}
    params = [{"name": role, "role": role, **like} for role in ("in", "out")]
    states = [{"param": name, "contents": "value"} for name in ("in", "out")]
    contract = {"at_end": at_end, "states": states}
    kernel = {"source": "", "entry": "f", "params": params, "checkpoint": contract}
    call = {"id": "call", "op": "extern", "args": ["x"], "kernel": "f"}
    nodes = [array("x", "input", name="x"), call, array("y", "result", "call", name="out")]
    state = {"name": "x", "input": "x", "output": "y", "contents": "value"}
    fields = {"nodes": nodes, "outputs": {"y": "y"}, "states": [state], "kernels": {"f": kernel}}
    return save(f"at-end-{at_end}", [fields])


says(["diff", with_contract(True), with_contract(False)], r"A: .*, or none\nB: .* of 1\n")

# A run needs no notes, and nobody reads those of another plan.
notes = plan / "notes.plan.json"
intact = notes.read_text()
for damaged in (
    intact[:-20],
    intact.replace('"plan":"', '"plan":"0'),
    intact.replace("[[0,", "[[99,"),
):
    notes.write_text(damaged)
    says(["explain", plan], "invalid_notes: .*notes.plan.json", status=1)
    dagplan("verify", plan)
notes.unlink()
assert "heat.py" not in says(["explain", plan], "391 KiB .* costly")

planned = json.loads(dagplan("plan", exchange(), "-o", plan, "--json").stdout)["ranks"]
explained = json.loads(says(["explain", plan, "--json"]))["job"]["ranks"]
for expected, found in zip(planned, explained, strict=True):
    assert all(found[name] == expected[name] for name in ("flops", "traffic_bytes", "groups"))
    parts = [{"recvs": [], "sends": []} for _ in range(found["parts"])]
    for end in found["ends"]:
        parts[end["part"]]["sends" if end["sends"] else "recvs"].append([end["peer"], "u"])
    assert parts == expected["parts"]

profile = FOLDER / "profile.json"
profile.write_text(dagplan("run", plan, "--json").stdout)
says(["explain", plan, "--profile", profile], "it has no times", status=1)
profile.write_text(dagplan("run", plan, "--profile", "--json").stdout)
says(["explain", plan, "--profile", profile], "as measured", "of roof")
page = FOLDER / "page.html"
page.write_text("older")
says(["explain", graph, "--profile", profile, "--html", page], "of another plan", status=1)
assert page.read_text() == "older"
for same in page, f"{page.parent}/./{page.name}":
    says(["explain", plan, "--html", page, "--dot", same], "the file of --html", status=2)
