# RUN: python3 %s %t
"""Each library function is within 4 ulp, and has the same bits however it is computed."""

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import arguments, check, execute, plan, same_bits

COUNT = arguments.count or 4001
random = np.random.default_rng(arguments.seed)
NUMPY_NAMES = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "atan2": "arctan2"}
NUMPY_NAMES |= {"**": "power", "abs": "hypot", "round": "rint"}
EXACT = ["floor", "ceil", "trunc", "round", "sign", "copysign", "nextafter", "fmod"]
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
    if head in ("exp", "expm1", "sinh", "cosh"):
        parts += [between(-1.2, 1.05) * largest, largest + between(-1, 1)]
    if head == "exp2":
        parts += [between(-1.2, 1.05) * limits.maxexp, limits.maxexp + between(-1, 1)]
    if head in ("log1p", "expm1", "erf", "asinh", "acosh", "atanh"):
        parts += [-near_one, between(-1, 1) * 2.0 ** between(-60, 70), between(-6, 6)]
    if head in EXACT:
        halves = np.round(between(-1, 1) * 2.0 ** between(0, limits.nmant + 3)) / 2
        parts += [halves, *(np.nextafter(halves.astype(limits.dtype), to) for to in (0, np.inf))]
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


def error_function(x):
    """Sums a series that has only positive terms. Beyond 7, erf is 1 even in a long double."""
    x = np.clip(x, -7, 7)
    term = total = x
    for n in range(1, 200):
        term = term * 2 * x * x / (2 * n + 1)
        total = total + term
    return total * np.exp(-x * x) / np.sqrt(np.arctan(np.longdouble(1)))


def true_values(head, values):
    function = error_function if head == "erf" else getattr(np, NUMPY_NAMES.get(head, head))
    return function(*(x if head in EXACT else x.astype(np.longdouble) for x in values))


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
    singles += ["exp", "log", "log10", "log1p", "expm1", "log2", "exp2", "cbrt", "erf"]
    singles += ["asinh", "acosh", "atanh", "floor", "ceil", "trunc", "round", "sign"]
    for head in [*singles, "**", "atan2", "abs", "hypot", "copysign", "nextafter", "fmod"]:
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
        errors = ulps(outputs[name], true_values(head, values))
        worst = np.argmax(errors)
        print(f"{cpu} {dtype} {head}: {errors[worst]:.2f} ulp")
        limit = 0 if head in EXACT else 4
        assert errors[worst] <= limit, (cpu, head, [x[worst] for x in values], outputs[name][worst])
        for other, part in ways.items():
            assert same_bits(outputs[other], outputs[name][part]).all(), (cpu, dtype, head, part)


def check_constant_powers(dtype, cpu):
    """A constant exponent is multiplied out, whatever the sign and size of the base."""
    limits, builder, cases = np.finfo(dtype), Builder(), []
    for n in 5, 6, 7, 31, 48, 61, 63, 64, -2, -3, -11, -12, -59, -63, -1.5, -0.5, 1.5, 2.5:
        # These reach every size of result, including overflow and underflow.
        sizes = np.exp(between(-1.2, 1.05) * np.log(limits.max) / n) * np.sign(between(-1, 1))
        # The power of one of these bases is the last that does not overflow.
        root = np.array(np.longdouble(limits.max) ** (1 / np.longdouble(n)), dtype)
        last = [np.nextafter(root, 0), root, np.nextafter(root, np.inf)]
        if n % 1:
            last = root * (1 + limits.eps * np.array([-4, 4]))
        x = np.concatenate([edges(limits), between(-2, 2), sizes, last]).astype(dtype)
        cases.append((n, x, builder.output(builder.input(x) ** n)))
    plan(builder, "--cpu", cpu)
    outputs = execute()
    for n, x, name in cases:
        powers = np.power(x.astype(np.longdouble), np.full(len(x), n, np.longdouble))
        errors = ulps(outputs[name], powers)
        assert (np.signbit(outputs[name]) == np.signbit(powers))[~np.isnan(powers)].all(), n
        assert errors.max() <= 4, (cpu, dtype, n, x[np.argmax(errors)], errors.max())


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
        ("exp2", [twos], np.ldexp(1.0, twos)),
        ("log2", [np.ldexp(1.0, twos)], twos),
        ("cbrt", [-(roots**3)], -roots),
        ("cbrt", [np.ldexp(1.0, twos[twos % 3 == 0])], np.ldexp(1.0, twos[twos % 3 == 0] // 3)),
        ("erf", [[0, 6, -np.inf]], [0, 1, -1]),
        ("expm1", [[0, -50, -np.inf]], [0, -1, -1]),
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


def check_signs_of_zero():
    """An added zero must stay if a function shows the sign that it changes."""
    builder = Builder()
    for expr in ["signbit", "$0"], ["copysign", 1.0, "$0"], ["signbit", ["ceil", "$0"]]:
        builder.output(builder.map(expr, builder.input([-0.0, 0.0, -1.0]) + 0.0))
    check(builder)


def check_long_kernel():
    """So many calls that the later ones are not inlined."""
    builder, x = Builder(), between(0.5, 2)[:37]
    step = ["+", ["**", "$0", 0.3], ["*", ["sin", ["*", "$0", 1e10]], 0.1]]
    step = ["if", ["isfinite", "$0"], step, 0]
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
            check_constant_powers(dtype, cpu)
            check_exact_values(dtype, cpu)
    check_signs_of_zero()
    check_long_kernel()
