# RUN: rm -rf %t && python3 %s %t
"""A rank that is stuck in a generated kernel is said to be in what that kernel computes."""

import sys
from pathlib import Path

import numpy as np
from graphs import array, call, graph, node, write

folder, size = Path(sys.argv[1]), 400_000
pairs = node("pairs", "map", "a", "b", expr=["exp", ["*", "$0", "$1"]], dtype="float64")
nodes = [array("a", [size, 1]), array("b", [size]), pairs | {"shape": [size, size]}]
path = write(
    folder / "graph.json", graph([*nodes, node("y", "einsum", "pairs", spec="ij->i")], ["y"])
)
np.savez(folder / "in.npz", a=np.ones((size, 1)), b=np.ones(size))
call("dagplan", "plan", path, "-o", folder / "plan")
flags = ["--inputs", folder / "in.npz", "--threads", 1, "--stall-timeout", 1]
report = call("dagplan", "run", folder / "plan", *flags, status=3).stderr
assert "in kernel group 0 (node 'y'): sum, exp" in report, report
