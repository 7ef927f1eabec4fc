# RUN: python3 %s %t
"""The schedules of solvers with many fields give NumPy's values on each kind of processor."""

import json

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import FOLDER, check, execute, plan, same_bits, whole

random = np.random.default_rng(0)


def arena_shapes():
    (rank,) = json.loads((FOLDER / "plan" / "plan.json").read_text())["ranks"]
    return [each["shape"] for each in rank["buffers"] if each["space"] == "arena"]


def bundle(cpu, dtype, rows, count, chain=0):
    """Fields that are gathered alike, and also read by rows, lie in one buffer."""
    b = Builder()
    matrix = b.constant(whole((6, 6), dtype))
    elements, nodes = random.integers(0, rows, (rows, 1)), random.integers(0, 6, (rows, 6))
    for k in range(count):
        field = b.einsum("ij,ej->ei", matrix, b.input(whole((rows, 6), dtype, k)))
        jump = field[b.constant(elements), b.constant(nodes)] - field
        for _ in range(chain):
            jump = field - jump
        b.output(b.einsum("ij,ej->ei", matrix, jump))
    check(b, "--cpu", cpu)
    assert [shape[1:] for shape in arena_shapes()] == [[6, count]], arena_shapes()
    return arena_shapes()[0][0]


def limited_faces(cpu):
    """Work on whole faces is done where they are read, so that no face is stored."""
    b = Builder()
    x = b.input(whole((50, 6)))
    faces = x[b.constant(random.integers(0, 50, (140, 1))), b.constant(np.array([[0, 2, 5]]))]
    lowest = ["reduce", "min", [["r0", 0, 3]], ["at", 0, "i0", "r0"]]
    faces = faces - b.map(lowest, faces, shape=(140,)).reshape(140, 1)
    of_elements = faces[b.constant(random.integers(0, 140, 150))].reshape(3, 50, 3)
    b.output(b.einsum("ifj,fej->ei", b.constant(whole((6, 3, 3))), of_elements))
    check(b, "--cpu", cpu)
    assert arena_shapes() == []


def products_per_row(cpu):
    """Several fields share the loads of a matrix that differs from row to row."""
    b = Builder()
    matrices = b.input(whole((37, 11, 5)))
    for k in range(6):
        b.output(b.einsum("eij,ej->ei", matrices, b.input(whole((37, 5), seed=k))))
    check(b, "--cpu", cpu)


def piecewise(cpu):
    """Vectors lie below the threshold, above it, and on both sides."""
    t = np.concatenate([random.uniform(lo, hi, 67) for lo, hi in [(1, 5), (5, 9), (1, 9)]])
    t[[3, 70, 150]] = np.nan, np.inf, 0
    b, expected = Builder(), []
    x = b.input(t)
    for _ in range(10):
        arms = [
            ["+", ["*", "$0", p], ["/", q, "$0"], r]
            for p, q, r in random.normal(size=(2, 3)).tolist()
        ]
        piece = b.map(["if", ["<", "$0", 5.0], *arms], x)
        expected.append((b.output(piece), piece.value))
    plan(b, "--cpu", cpu)
    found = execute()
    assert all(same_bits(found[name], value).all() for name, value in expected)


def joined_calls(cpu):
    """A power has the same bits whether or not it shares a vector with others."""
    bases, found = random.uniform(0.1, 9, (5, 77)), []
    for group in [bases, bases[3:4]]:
        b = Builder()
        names = [b.output(b.input(base) ** 1.7) for base in group]
        plan(b, "--cpu", cpu)
        outputs = execute()
        found.append([outputs[name] for name in names])
    np.testing.assert_allclose(found[0], bases**1.7, rtol=1e-15)
    assert same_bits(found[0][3], found[1][0]).all()


# The larger one has enough tiles for prefetching.
bundle(CPUS[0], "float64", 3001, 5)
# So many maps get tiles of 8 rows on any processor, and so many fields fill several cache lines.
assert bundle(CPUS[-1], "float64", 37, 18, chain=60) == 40
for cpu in CPUS[1:]:
    bundle(cpu, "float64", 37, 7)
    bundle(cpu, "float32", 21, 6)
    for case in limited_faces, products_per_row, piecewise, joined_calls:
        case(cpu)
