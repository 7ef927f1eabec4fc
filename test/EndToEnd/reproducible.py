# RUN: python3 %s %t
"""Neither threads, the cache nor a trip through MLIR text change a bit."""

import numpy as np
import problems
from graphs import Builder
from harness import FOLDER, check, dagplan, execute


def sums():
    builder, random = Builder(), np.random.default_rng(0)
    x = builder.input(random.normal(size=(701, 523)))
    for spec in "ij,ij->", "ij,ij->i", "ij,ij->j":
        builder.output(builder.einsum(spec, x, builder.elementwise("sin", x)))
    builder.output(builder.einsum("ij,kj->ik", x, x[:90]))
    return builder


def planned(graph, *options):
    folder = FOLDER / "again"
    dagplan("plan", graph, "-o", folder, *options)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


for builder in sums(), problems.make("shallow-water:300"), problems.make("wave:4:2"):
    check(builder, "--no-cache", tolerance=1e-11)
    runs = [execute("--steps", 2, "--threads", threads) for threads in (1, 2, 3)]
    for name in builder.graph.outputs:
        assert len({outputs[name].tobytes() for outputs in runs}) == 1, name

graph, cache = FOLDER / "graph", FOLDER / "cache"
uncached = planned(graph, "--no-cache")
assert not cache.exists()
assert planned(graph) == uncached
entries = {path: path.stat().st_ino for path in sorted(cache.glob("llvmcache-*"))}
assert planned(graph) == uncached
assert entries and all(path.stat().st_ino == inode for path, inode in entries.items())

first, second, *_ = entries
intact = first.read_bytes()
for damaged in b"", intact[:-9], intact[:-200] + bytes(200), second.read_bytes():
    first.write_bytes(damaged)
    assert planned(graph) == uncached
    assert first.read_bytes() == intact

assert planned(graph, "--cpu", "x86-64") == planned(graph, "--cpu", "x86-64", "--no-cache")

dagplan("import", graph, "-o", FOLDER / "graph.mlir")
assert planned(FOLDER / "graph.mlir") == uncached
