# RUN: python3 %s %t
"""Ordinary programs on large arrays take one sweep through memory, and store nothing on the way."""

from choices import CPUS
from graphs import Builder
from harness import check, whole

LONG = 300_007


def total(builder, kind, x):
    return builder.map(["reduce", kind, [["r", 0, LONG]], ["at", 0, "r"]], x, shape=())


# Only the results of the blocks of each reduction are stored.
builder = Builder()
v, w = (builder.input(whole((LONG,), seed=k)) for k in (1, 2))
squares = (v - w) ** 2
for kind, x in ("sum", squares), ("max", squares), ("sum", v * v):
    builder.output(total(builder, kind, x))
assert check(builder)["arena_bytes"] < 2**15

# The conditions of a padding prove its index, so no mask of faults is stored. The arrays are large
# enough to be prefetched.
builder = Builder()
x = builder.input(whole((300, 301, 3)))
inner = x[2:, 1:-1] + x[:-2, 1:-1] + x[1:-1, 2:] + x[1:-1, :-2]
is_inside = ["and", [">=", "i0", 1], ["<", "i0", 299], [">=", "i1", 1], ["<", "i1", 300]]
read = ["at", 0, ["-", "i0", 1], ["-", "i1", 1], "i2"]
builder.output(builder.map(["if", is_inside, read, 0.0], inner, shape=x.shape))
for cpu in CPUS[0], CPUS[-2]:
    assert check(builder, "--cpu", cpu)["arena_bytes"] == 0

# The columns of a wide stack are computed in the tile that joins them.
builder = Builder()
x = builder.input(whole((1000, 53)))
builder.output(builder.stack([x[:, k] * x[:, k - 1] for k in range(53)], axis=1))
assert check(builder)["arena_bytes"] < x.value.nbytes / 10
