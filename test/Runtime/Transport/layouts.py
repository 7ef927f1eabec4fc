# RUN: python3 %s %t
"""A layout and its fill on their way from the graph through the IR to plan.json."""

import json
import re
import sys

import numpy as np
from graphs import call, node
from jobs import Job

TILE = {"tile": [4, 4]}

job = Job(sys.argv[1], 2)
square = job.input(0, np.arange(64, dtype="float32").reshape(8, 8), layout=TILE)
for tag, layout in [("same", TILE), ("again", TILE), ("other", {"tile": [4, 1]})]:
    job.send(square, 1, tag)
    job.output(job.receive(1, square, tag, layout=layout))

transfers = job.plan()["ranks"][0]["transfers"]
assert [(t["layout"], t["fill"]) for t in transfers] == [
    (TILE, "copy"),
    (TILE, "staged"),
    ("dense", "copy"),
]
assert "an earlier transfer staged it" in transfers[1]["reason"]
sender = job.run()["ranks"][0]
assert [sender[key]["bytes"] for key in ("converted", "copied", "sent")] == [512, 512, 1536]
for rank in (0, 1):
    records = json.loads((job.folder / f"plan/rank{rank}.plan.json").read_text())["transfers"]
    assert records[1]["staging"] == {"layout": TILE, "fill": "staged"}


def staging_in(ir):
    return re.search(r'tag = "again".*staging = <(.*), (\w+)>, message', ir).groups()


# Losing the layout before the IR or within it leaves the fill as it was.
dag = call("dagplan", "import", job.write()).stdout
planned = call("dagplan-opt", "--dagplan-pipeline", "--dagplan-verify-plan", stdin=dag).stdout
assert staging_in(planned) == ("tile [4, 4]", "staged")
lost = dag.replace("<tile = [4, 4]>", "<>")
assert staging_in(call("dagplan-opt", "--dagplan-pipeline", stdin=lost).stdout) == (
    "dense",
    "staged",
)
lost = planned.replace("<tile [4, 4], staged>", "<dense, staged>")
assert staging_in(call("dagplan-opt", stdin=lost).stdout) == ("dense", "staged")
assert "not_staged" in call("dagplan-opt", "--dagplan-verify-plan", stdin=lost, status=1).stderr

# Between computed arrays, only an end whose own tile differs from the record's converts.
# The bytes are those written, with any padding.
for rows, peer_tile, travels, converted in [
    ([4, 10], TILE, TILE, [0, 0]),
    ([3, 9], TILE, "dense", [0, 256]),
    ([4, 10], {"tile": [4, 1]}, "dense", [144, 192]),
]:
    pair = Job(sys.argv[1] + "-computed", 2)
    given = pair.input(0, np.arange(60, dtype="float32").reshape(10, 6))
    whole = pair.map(["*", 2, "$0"], lambda x: 2 * x, given, layout=TILE)
    slices = [[*rows, 1], [0, 6, 1]]
    part = pair.add(0, node("", "index", whole[1], index=slices), pair.values[whole][slice(*rows)])
    pair.send(part, 1, "part")
    arrived = pair.receive(1, part, "part", layout=peer_tile)
    pair.output(pair.map(["+", 1, "$0"], lambda x: 1 + x, arrived))
    assert pair.plan()["ranks"][0]["transfers"][0]["layout"] == travels
    ranks = pair.run(steps=1)["ranks"]
    assert [rank["converted"]["bytes"] for rank in ranks] == converted, ranks

for layout in ({"tile": [4]}, {"tile": [4, 0]}, {"tile": [2**62, 4]}, "rows", {"tile": [4, 1.5]}):
    job.nodes[0][0]["layout"] = layout
    errors = call("dagplan", "run", job.write(), "--no-cache", status=1).stderr
    assert "node 'n0': invalid_layout" in errors, errors
