# RUN: python3 %s %t
"""Streams, the step counter, and states that grow or trade places."""

import json
import shutil

import numpy as np
from graphs import Builder, run
from harness import FOLDER, arguments, check, compare, execute, whole

STEPS = 5


def history(is_old_read):
    builder = Builder()
    row = builder.stream(whole((STEPS, 1, 33)), "row")
    old = builder.input(np.zeros((STEPS, 33)), "history")
    new = builder.op("update", old, row * builder.step(), builder.step(), axis=0)
    builder.state(old, new, init="zeros", contents="prefix")
    builder.output(builder.einsum("ij->j", new - old if is_old_read else new))
    return builder


def copies():
    return (FOLDER / "plan" / "plan.json").read_text().count('"do": "copy"')


check(history(is_old_read=True), steps=STEPS)
assert copies() == 1
check(history(is_old_read=False), steps=STEPS)
assert copies() == 0
assert "row" in execute("--steps", STEPS + 1, status=1)

builder = Builder()
a, b, c, kept, reset, first, second = (builder.input(whole((7,), seed=k)) for k in range(7))
for now, then in (a, b), (b, c), (c, a), (kept, kept), (reset, builder.constant(whole((7,)))):
    builder.state(now, then)
shared = first + 2 * second + reset
builder.state(first, shared)
builder.state(second, shared)
builder.state(builder.input(np.int64(9), "count"), builder.step())
builder.output(a)
for steps in 1, 2, STEPS:
    check(builder, steps=steps)

# On a CPU, a state that takes over another gets its memory. A run may resume at any step.
builder = Builder()
u, old, older, twin = (builder.input(whole((40, 3), seed=k)) for k in range(4))
for now, then in (u, u - old + older * twin), (old, u), (older, old), (twin, u):
    builder.state(now, then)
check(builder, steps=STEPS)
assert copies() == (3 if arguments.gpus else 1)
shutil.rmtree(FOLDER / "saved", ignore_errors=True)
for steps in range(1, STEPS + 1):
    saving = "--checkpoint", FOLDER / "saved", "--checkpoint-every", 1, "--resume"
    found = execute("--steps", steps, "--check", "finite", *saving)
    compare(builder.graph, found, run(builder.graph, builder.inputs, steps))

# The check finds a NaN that a state hands on unread.
builder = Builder()
new, old = builder.input(np.array([1, np.nan]), "new"), builder.input(np.ones(2), "old")
builder.state(new, old + 1)
builder.state(old, new)
check(builder, steps=2)
assert "state 'old'" in execute("--check", "finite", status=1)

# Two states take one output, which is an update of one of them.
builder = Builder()
a, b = builder.input(whole((STEPS, 3)), "a"), builder.input(whole((STEPS, 3), seed=1), "b")
builder.state(a, builder.op("update", a, b[:1] + a[-1:], builder.step(), axis=0))
builder.graph.states.append({"name": "b", "input": "b", "output": "a_next"})
builder.output(a + b)
check(builder, steps=STEPS)

# Small assignments to a large state write only the rows or columns around them.
for key, rows in ((3, slice(5, 90, 2)), [1, 400]), ((slice(None), slice(40, 30, -3)), [300, 10]):
    builder = Builder()
    old = builder.input(whole((300, 400)), "grid")
    index = [[k.start, k.stop, k.step] if isinstance(k, slice) else k for k in key]
    new = builder.op("assign", old, old[key] * 2 + builder.step(), index=index)
    new = builder.op("assign", new, new[3, 37:40] + 1, index=[-1, [0, 3, 1]])
    builder.state(old, new)
    check(builder, steps=3)
    (rank,) = json.loads((FOLDER / "plan" / "plan.json").read_text())["ranks"]
    updates = [action for action in rank["actions"] if action["do"] == "update"]
    assert [rank["buffers"][each["rows"]]["shape"] for each in updates] == [rows, [1, 400]]
    assert copies() == 0

# A chain of updates stays in its state's buffer.
builder = Builder()
old = new = builder.input(whole((STEPS + 2, 3)), "log")
for k in range(3):
    row = builder.input(whole((1, 3), seed=k))
    new = builder.op("update", new, row, builder.step() + k, axis=0)
builder.state(old, new)
check(builder, steps=STEPS)
assert copies() == 0
