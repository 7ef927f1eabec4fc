# RUN: python3 %s %t
"""What is stored, why, and how a memory budget changes it."""

import json

import numpy as np
from graphs import Builder
from harness import FOLDER, check, dagplan

builder = Builder()
x = builder.input(np.linspace(1, 2, 100_000))
cheap, costly = x * 3, builder.map(["**", "$0", ["sin", "$0"]], x)
for field in cheap, costly:
    builder.output(field + field.roll(1, 0) + field.roll(-1, 0) + field.roll(2, 0))
assert check(builder, tolerance=1e-13)["arena_bytes"] >= costly.value.nbytes

done = dagplan("analyze", FOLDER / "graph", "--strategy", "auto", "--json")
(rank,) = json.loads(done.stdout)["ranks"]
for field, storage in (cheap, "inlined"), (costly, "global"):
    assert rank["storage"][field.node["id"]] == storage and rank["reasons"][field.node["id"]]

assert check(builder, "--memory-budget", 100_000, tolerance=1e-13)["arena_bytes"] <= 100_000

costly.node["stored"] = True
builder.save(FOLDER)
options = ["-o", FOLDER / "refused", "--memory-budget", 100_000]
message = dagplan("plan", FOLDER / "graph", *options, status=1).stderr
assert "800000 bytes" in message and f"node '{costly.node['id']}'" in message, message
assert not (FOLDER / "refused").exists()

# An index table does not speak for the array that it indexes.
builder = Builder()
x = builder.input(np.linspace(1, 2, 50))
builder.output(x[builder.constant(np.arange(50) ** 2 % 50)] * 2)
builder.save(FOLDER)
done = dagplan("analyze", FOLDER / "graph", "--strategy", "auto", "--json")
assert json.loads(done.stdout)["ranks"][0]["reasons"][x.node["id"]] == ["input"]
