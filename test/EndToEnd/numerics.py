# RUN: python3 %s %t
"""What a program may rely on under the default arithmetic, and what `--math fast` gives up."""

import graphs
import numpy as np
from choices import CPUS
from graphs import Builder
from harness import arguments, execute, plan, same_bits, whole

random = np.random.default_rng(arguments.seed)


def results(builder, *options):
    plan(builder, *options)
    return execute()


def check_bits(builder, *options):
    found, expected = results(builder, *options), graphs.run(builder.graph, builder.inputs)
    for name, value in expected.items():
        assert same_bits(found[name], value).all(), (options, name, found[name], value)


def cancelling_products():
    builder = Builder()
    a, b = (builder.input(x) for x in 1e3 * random.random((2, 300, 20)))
    f = a * b
    peak = builder.map(["reduce", "max", [["r", 0, 20]], ["at", 0, "i0", "r"]], f, shape=(300, 1))
    builder.output(f - builder.input(a.value) * b, "jump")
    builder.output(builder.elementwise("sqrt", peak - f), "gap")
    builder.output(f - f.roll(1, 0))
    return builder


def signed_zeros():
    builder = Builder()
    y = builder.input(np.array([0.0, -0.0, 1.0, -0.0]))
    for zero in 0, 0.0, -0.0, builder.constant(0.0), builder.map(0.0, shape=(4,)):
        for head in "+-":
            builder.output(builder.elementwise(head, zero, y))
            builder.output(builder.elementwise(head, y, zero))
    for terms in 1, 3, 9:
        builder.output(builder.map(["reduce", "sum", [["r", 0, terms]], "$0"], y))
    return builder


def extreme_matrices():
    """Their product is out of range, and the results are not. Powers of two keep the sums exact."""
    builder = Builder()
    for dtype, exponent in ("f4", 80), ("f4", -80), ("f8", 600), ("f8", -600):
        outer, inner, x = random.integers(1, 4, (3, 8, 8)).astype(dtype)
        y = builder.input(np.ldexp(x, -exponent))
        for matrix in inner, outer:
            y = builder.einsum("ij,ej->ei", builder.constant(np.ldexp(matrix, exponent)), y)
        builder.output(y)
    return builder


def equal_matrix_products():
    """On a GPU's matrix units, these could share their sums."""
    builder = Builder()
    matrix, x = builder.constant(random.normal(size=(10, 20))), random.normal(size=(70, 20))
    left, right = (builder.einsum("ij,ej->ei", matrix, builder.input(x)) for _ in range(2))
    builder.output(left - right, "jump")
    return builder


def sparse_products():
    """Each NaN and infinity spoils the very results that it spoils in NumPy."""
    builder = Builder()
    matrix = np.zeros((24, 40))
    for row in range(1, 24):
        matrix[row, random.choice(30, random.integers(1, 4), replace=False)] = 2
    x = whole((130, 40))
    x[np.arange(120), np.arange(120) % 40] = np.repeat([np.nan, np.inf, -np.inf], 40)
    x[np.arange(40, 120, 3), random.integers(0, 40, 27)] = np.inf
    x[5] = np.where(matrix[1] != 0, np.inf, 1)
    sparse, dense = builder.constant(matrix), builder.input(x)
    summed = [["r", 0, 40]]
    product = ["reduce", "sum", summed, ["*", ["at", 0, "i1", "r"], ["at", 1, "i0", "r"]]]
    builder.output(builder.map(product, sparse, dense, shape=(130, 24))[:, 3:5], "rows")
    builder.output(builder.einsum("ij,ej->ie", sparse, dense))
    builder.output(builder.einsum("j,ej->e", builder.constant(matrix[1]), dense))
    builder.output(builder.einsum("ij,ij->i", sparse, dense[20:44]))
    return builder


def long_product():
    """Taken lane by lane or block by block, these factors would overflow."""
    builder = Builder()
    for count in 64, 40_000:
        factors = builder.input(np.tile([2.0**900, 2.0**-900], count))
        product = ["reduce", "prod", [["r", 0, 2 * count]], ["at", 0, "r"]]
        builder.output(builder.map(product, factors, shape=()))
    return builder


def constant_and_input():
    """A boundary's state is a constant, and the flux between it and an equal one is 0."""
    builder, x = Builder(), random.uniform(0.1, 3, 200)
    for expr in ["exp", "$0"], ["**", "$0", 1.4], ["**", "$0", 3], ["sin", "$0"]:
        known, given = (builder.map(expr, give(x)) for give in (builder.constant, builder.input))
        builder.output(known - given)
    # Where one layer of the stack is read, its exponent is known.
    exponents = builder.stack([builder.map(k, shape=(200,)) for k in (3.0, 2.5)])
    powers = builder.map(["**", "$0", "$1"], builder.input(x), exponents)
    builder.output(powers[0] - powers[builder.input(np.int64(0))])
    return builder


def gather_under_rounded_condition():
    """Row 335 is chosen only if the product fuses, and then it must have the gathered value."""
    builder = Builder()
    gathered = builder.input(np.arange(640.0))[builder.constant(np.arange(640) ** 2 % 640)]
    condition = [">", ["-", ["*", "i0", 0.1], 33.5], 0.0]
    builder.output(builder.map(["if", condition, "$0", -1.0], gathered))
    return builder


with np.errstate(all="ignore"):
    for cpu in CPUS[:1] if arguments.gpus else CPUS:
        for make in cancelling_products, signed_zeros, sparse_products, long_product:
            check_bits(make(), "--cpu", cpu)
        check_bits(extreme_matrices(), "--cpu", cpu)
        for make in equal_matrix_products, constant_and_input:
            assert not any(map(np.any, results(make(), "--cpu", cpu).values())), (cpu, make)

    fast = ["--math", "fast"]
    if arguments.gpus or len(CPUS) > 2:
        jump = results(cancelling_products(), *fast)["jump"]
        assert jump.any() and np.abs(jump).max() < 1e-9
    assert np.signbit(results(signed_zeros(), *fast)["out0"][1])
    assert results(gather_under_rounded_condition(), *fast)["out0"][335] in (-1, 335**2 % 640)
    sparse = sparse_products()
    exact, skipping = (results(sparse, *options)["rows"] for options in ([], fast))
    assert np.isnan(skipping).sum() < np.isnan(exact).sum()
    assert (skipping == exact)[np.isfinite(exact)].all()
