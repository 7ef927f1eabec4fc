# RUN: python3 %s %t
"""Streams, the step counter, and states that grow or trade places."""

import numpy as np
from graphs import Builder
from harness import FOLDER, check, execute, whole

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

# Two states take one output, which is an update of one of them.
builder = Builder()
a, b = builder.input(whole((STEPS, 3)), "a"), builder.input(whole((STEPS, 3), seed=1), "b")
builder.state(a, builder.op("update", a, b[:1] + a[-1:], builder.step(), axis=0))
builder.graph.states.append({"name": "b", "input": "b", "output": "a_next"})
builder.output(a + b)
check(builder, steps=STEPS)

# A chain of updates stays in its state's buffer.
builder = Builder()
old = new = builder.input(whole((STEPS + 2, 3)), "log")
for k in range(3):
    row = builder.input(whole((1, 3), seed=k))
    new = builder.op("update", new, row, builder.step() + k, axis=0)
builder.state(old, new)
check(builder, steps=STEPS)
assert copies() == 0
