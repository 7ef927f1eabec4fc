# RUN: python3 %s %t
"""Each library function is within 4 ulp, and has the same bits however it is computed."""

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import arguments, execute, plan, same_bits

COUNT = arguments.count or 4001
random = np.random.default_rng(arguments.seed)
NUMPY_NAMES = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "atan2": "arctan2"}
NUMPY_NAMES |= {"**": "power", "abs": "hypot"}
# The double that is nearest to a multiple of pi / 2.
HARDEST_ANGLE = 6381956970095103 * 2.0**797


def between(lo, hi):
    return random.uniform(lo, hi, COUNT)


def anywhere(limits):
    exponents = random.integers(limits.minexp - limits.nmant, limits.maxexp + 1, COUNT)
    return np.ldexp(between(-1, 1), exponents)


def edges(limits):
    sizes = [0, 0.5, 1, 2, 3, 2.5, 2.0**limits.nmant + 1, 1e30, np.inf, np.nan]
    sizes += [limits.max, limits.tiny, limits.smallest_subnormal, 3 * limits.smallest_subnormal]
    sizes += [1 + limits.eps, 1 - limits.epsneg]
    return np.concatenate([sizes, np.negative(sizes)])


def single_arguments(head, limits):
    largest = np.log(limits.max)
    near_one = 1 + between(-1, 1) * 2.0 ** between(-50, 0)
    parts = [edges(limits), anywhere(limits), between(-2, 2), between(-30, 30), near_one]
    if head in ("sin", "cos", "tan"):
        turns = np.round(2.0 ** between(0, 34))
        parts += [turns * np.pi / 2, 2.0 ** between(0, 70), [HARDEST_ANGLE]]
    if head in ("exp", "sinh", "cosh"):
        parts += [between(-1.2, 1.05) * largest, largest + between(-1, 1)]
    return (np.concatenate(parts),)


def paired_arguments(head, limits):
    pairs = [np.reshape(np.meshgrid(edges(limits), edges(limits)), (2, -1))]
    pairs += [[anywhere(limits), anywhere(limits)], [between(-3, 3), between(-3, 3)]]
    if head == "**":
        # These reach every size of result, which magnifies the logarithm's error most.
        for x in np.abs(anywhere(limits)), between(0.5, 2), 1 + between(-1e-4, 1e-4):
            pairs.append([x, between(-1.1, 1.02) * np.log(limits.max) / np.log(x)])
        pairs.append([between(-9, 9), np.round(between(-40, 40))])
    else:
        x = anywhere(limits)
        pairs.append([x, x * between(-4, 4)])
    return np.concatenate(pairs, axis=1)


def ulps(found, exact):
    rounded = exact.astype(found.dtype)
    unit = np.spacing(np.minimum(np.abs(rounded), np.finfo(found.dtype).max / 2))
    is_special = ~np.isfinite(rounded) | ~np.isfinite(found) | (exact == 0)
    return np.where(
        is_special, np.where(same_bits(found, rounded), 0, np.inf), abs(found - exact) / unit
    )


def apply(builder, head, values, give):
    if head != "abs":
        return builder.output(builder.map([head, *["$0", "$1"][: len(values)]], *map(give, values)))
    numbers = np.empty(len(values[0]), np.result_type(values[0], 1j))
    numbers.real, numbers.imag = values
    return builder.output(builder.map(["abs", "$0"], give(numbers)))


def check_accuracy(dtype, cpu):
    limits, builder, cases = np.finfo(dtype), Builder(), []
    singles = ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]
    singles += ["exp", "log", "log10"]
    for head in [*singles, "**", "atan2", "abs"]:
        draw = single_arguments if head in singles else paired_arguments
        values = [x.astype(dtype) for x in draw(head, limits)]
        few = random.integers(0, len(values[0]), 40)
        ways = {apply(builder, head, values, builder.constant): ...}
        # These arrays are too short for a whole vector, or for any.
        for part in few[:3], *few[3:9, None]:
            ways[apply(builder, head, [x[part] for x in values], builder.input)] = part
        cases.append((head, values, apply(builder, head, values, builder.input), ways))
    plan(builder, "--cpu", cpu)
    outputs = execute()
    for head, values, name, ways in cases:
        exact = getattr(np, NUMPY_NAMES.get(head, head))(*(x.astype(np.longdouble) for x in values))
        errors = ulps(outputs[name], exact)
        worst = np.argmax(errors)
        print(f"{cpu} {dtype} {head}: {errors[worst]:.2f} ulp")
        assert errors[worst] <= 4, (cpu, head, [x[worst] for x in values], outputs[name][worst])
        for other, part in ways.items():
            assert same_bits(outputs[other], outputs[name][part]).all(), (cpu, dtype, head, part)


def check_exact_values(dtype, cpu):
    """Programs round these results down, or compare them."""
    limits, builder = np.finfo(dtype), Builder()
    bases, exponents = np.reshape(np.meshgrid(np.arange(-40, 41), np.arange(60)), (2, -1))
    powers = np.array([int(b) ** int(e) for b, e in zip(bases, exponents, strict=True)], object)
    fits = abs(powers) <= 2 ** (limits.nmant + 1)
    twos = np.arange(limits.minexp - limits.nmant, limits.maxexp)
    tens = np.arange(int(np.log10(limits.tiny)), int(np.log10(limits.max)) + 1)
    roots = np.arange(1, 200)
    cases = [
        ("**", [bases[fits], exponents[fits]], powers[fits]),
        ("**", [twos * 0 + 2, twos], np.ldexp(1.0, twos)),
        ("**", [roots**2, roots * 0 + 1.5], roots**3),
        ("log10", [[float(f"1e{k}") for k in tens]], tens),
        ("abs", [[3, 5, 8, 7], [4, 12, 15, 0]], [5, 13, 17, 7]),
        ("atan2", [[1, 0, 1, 0], [1, -1, 0, 1]], [np.pi / 4, np.pi, np.pi / 2, 0]),
        ("atan", [[1, np.inf]], [np.pi / 4, np.pi / 2]),
        ("asin", [[0, 1]], [0, np.pi / 2]),
        ("acos", [[1, 0, -1]], [0, np.pi / 2, np.pi]),
        ("sin", [[np.pi / 2, -np.pi / 2]], [1, -1]),
        ("cos", [[0, np.pi]], [1, -1]),
        ("tanh", [[0, 30, -30]], [0, 1, -1]),
        ("cosh", [[0]], [1]),
        ("exp", [[0]], [1]),
        ("log", [[1]], [0]),
    ]
    names = [
        apply(builder, head, [np.array(x, dtype) for x in values], builder.input)
        for head, values, _ in cases
    ]
    plan(builder, "--cpu", cpu)
    outputs = execute()
    for name, (head, _, expected) in zip(names, cases, strict=True):
        wrong = outputs[name] != np.array(expected, dtype)
        assert not wrong.any(), (cpu, dtype, head, outputs[name][wrong])


def check_long_kernel():
    """So many calls that the later ones are not inlined."""
    builder, x = Builder(), between(0.5, 2)[:37]
    step = ["+", ["**", "$0", 0.3], ["*", ["sin", ["*", "$0", 1e10]], 0.1]]
    chain = builder.input(x)
    for _ in range(70):
        last, chain = chain, builder.map(step, chain)
    names = builder.output(last), builder.output(chain)
    plan(builder)
    before, after = map(execute().get, names)

    builder = Builder()
    once = builder.output(builder.map(step, builder.input(before)))
    plan(builder)
    assert same_bits(execute()[once], after).all()


with np.errstate(all="ignore"):
    for cpu in CPUS[:1] if arguments.gpus else CPUS:
        for dtype in "float64", "float32":
            check_accuracy(dtype, cpu)
            check_exact_values(dtype, cpu)
    check_long_kernel()
