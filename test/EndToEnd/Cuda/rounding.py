# RUN: python3 %s %t --gpus 1
"""The stand-in computes approximate instructions exactly, and fuses nothing by itself, so it cannot
tell where a GPU and its assembler would round otherwise."""

import re

from graphs import Builder
from harness import FOLDER, plan, whole

builder = Builder()
x, y = (builder.input(whole((5,), "float32", seed)) for seed in (0, 1))
z = builder.input(whole((5,), "complex64"))
for result in x / y, builder.elementwise("sqrt", x), builder.elementwise("abs", z), z / (z + 1):
    builder.output(result)
plan(builder)
text = "".join(path.read_text() for path in (FOLDER / "plan").glob("*.ptx"))
found = set(re.findall(r"\b(?:div|sqrt|rsqrt|rcp)\.[a-z.]*f32", text))
assert found == {"div.rn.f32", "rcp.rn.f32", "sqrt.rn.f32"}, found

# ptxas may fuse a product and a sum only if neither names its rounding.
builder = Builder()
for dtype in "float32", "float64":
    a, b = (builder.input(whole((5,), dtype, seed)) for seed in (0, 1))
    builder.output(a * b + a - b * b)
for math, expected in ("exact", {"add.rn", "sub.rn", "mul.rn"}), ("fast", {"fma.rn"}):
    plan(builder, "--math", math)
    text = "".join(path.read_text() for path in (FOLDER / "plan").glob("*.ptx"))
    found = set(re.findall(r"\b((?:add|sub|mul|fma)[a-z.]*)\.f(?:32|64)", text))
    assert found == expected, (math, found)
