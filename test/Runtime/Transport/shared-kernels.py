# RUN: python3 %s %t
"""Ranks that carry the same C kernel share one compiled copy."""

import json
import sys
from pathlib import Path

from graphs import array, call, graph, node, write

folder = Path(sys.argv[1])
params = [
    {"name": name, "role": role, "dtype": "float64", "shape": [1]}
    for name, role in (("x", "in"), ("y", "out"))
]
for rank, factor in enumerate([2, 2, 2, 3]):
    source = f"void scale(const double *x, double *y) {{ *y = {factor} * *x; }}"
    kernel = {"language": "c", "source": source, "entry": "scale", "params": params}
    nodes = [array("x", [1]), node("c", "extern", "x", kernel="k")]
    nodes.append(node("y", "result", "c", name="y"))
    contents = graph(nodes, ["y"], rank=rank, world_size=4, kernels={"k": kernel})
    write(folder / f"graph/rank{rank}.json", contents)
done = call("dagplan", "plan", folder / "graph", "-o", folder / "plan", "--no-cache", "--json")
assert json.loads(done.stdout)["distinct_kernels"] == 2
