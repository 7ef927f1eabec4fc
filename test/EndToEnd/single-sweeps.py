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

# The components of a force between all pairs compute each distance once, and store none.
builder = Builder()
x, y, z = (builder.input(whole((500,), seed=k)) for k in range(3))
gaps = [
    builder.map(["-", ["at", 0, "i0"], ["at", 0, "i1"]], a, shape=(500, 500)) for a in (x, y, z)
]
weight = builder.map(
    ["/", 1.0, "$0"], gaps[0] * gaps[0] + gaps[1] * gaps[1] + gaps[2] * gaps[2] + 1
)
for gap in gaps:
    force = ["reduce", "sum", [["r", 0, 500]], ["at", 0, "i0", "r"]]
    builder.output(builder.map(force, gap * weight, shape=(500,)))
report = check(builder, tolerance=1e-13)
assert report["arena_bytes"] == 0 and report["flops"] == 16 * 500**2, report["flops"]

# Nor are the pairs stored if a row of them is too long for a tile.
builder = Builder()
x, y = (builder.input(whole((n, 3), seed=n)) for n in (64, 11000))
pair = ["-", ["at", 0, "i0", "i2"], ["at", 1, "i1", "i2"]]
gap = builder.map(pair, x, y, shape=(64, 11000, 3))
gap = gap - gap * gap * 0.5
terms = builder.einsum("ijk,ij->ijk", gap, builder.einsum("ijk->ij", gap * gap))
builder.output(builder.einsum("ijk->ik", terms))
assert check(builder)["arena_bytes"] < gap.value.nbytes / 2

# Pairs that are summed down the columns and then along the rows are computed twice.
builder = Builder()
x = builder.input(whole((1000,)))
gap = builder.map(["-", ["at", 0, "i0"], ["at", 0, "i1"]], x, shape=(1000, 1000))
weight = builder.map(["/", 1.0, "$0"], gap * gap + 1)
builder.output(builder.einsum("ij->i", weight * builder.einsum("ij->j", weight)))
assert check(builder, tolerance=1e-13)["arena_bytes"] < weight.value.nbytes / 8

# A stencil that is flattened is not stored if it is far larger than its operands.
builder = Builder()
grid, scales = builder.input(whole((101, 1, 100))), builder.input(whole((32, 1)))
builder.output(builder.einsum("i->", (grid[1:] * scales).reshape(-1)))
assert check(builder)["arena_bytes"] < grid.value.nbytes
