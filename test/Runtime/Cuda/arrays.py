# RUN: python3 %s %t
"""States, streams and bound arrays behave on a GPU as on the processor."""

import sys
from pathlib import Path

from graphs import array, call, graph, node, write

folder = Path(sys.argv[1])
nodes = [
    array("sum", [3], "int64"),
    array("x", [3], "int64"),
    array("row", [3], "int64", role="stream"),
    node("step", "step"),
    node("next", "map", "sum", "x", "row", "step", shape=[3], dtype="int64")
    | {"expr": ["+", "$0", "$1", "$2", "$3"]},
]
states = [{"name": "sum", "input": "sum", "output": "next"}]
write(folder / "graph.json", graph(nodes, ["next"], states=states))

for target in "cpu", "cuda":
    call("dagplan", "plan", folder / "graph.json", "-o", folder / target, "--target", target)
    trace = call("dagplan-test-rank-trace", folder / target).stdout.splitlines()
    assert trace == [
        "written: 11 22 33",
        "input: 1 2 3",
        "the output is the state: 11 0 33",
        "read: 11 0 10",
        "edited: 1013 3 14",
        "renumbered: 1013 3 14",
        "step 5: 6019 10 22",
        "bound: 12025 16 28",
        "bound: 18932 -77 -65",
    ], (target, trace)
