# RUN: python3 %s %t
"""Each operator and cast on the edge values of each dtype.

Four parts of the compiler compute them: vector code, scalar code, the evaluator of constant
arrays, and the rewrites of an operator with a literal.
"""

import numpy as np
from choices import CPUS, DTYPES
from graphs import Builder
from harness import arguments, execute, plan

UNARY = ["neg", "not", "~", "abs", "isnan", "real", "imag", "conj"]
UNARY += ["floor", "ceil", "trunc", "round", "sign", "signbit", "isinf", "isfinite"]
LIBRARY = ["sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]
LIBRARY += ["exp", "log", "log10", "log1p", "expm1", "log2", "exp2", "cbrt", "erf"]
LIBRARY += ["asinh", "acosh", "atanh"]
BINARY = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "and", "or"]
BINARY += ["==", "!=", "<", "<=", ">", ">=", "min", "max", "atan2"]
BINARY += ["hypot", "copysign", "nextafter", "fmod", "complex"]
LITERALS = [0, -0.0, 1, -1, 2, 3, 4, 7, 64, 0.5, -2.0]
# Which of two zeros NumPy gives depends on its processor.
EITHER_ZERO = ["min", "max"]


def edge_values(dtype):
    kind = np.dtype(dtype).kind
    if kind == "b":
        return np.array([False, True, True, False, True])
    if kind in "iu":
        limits = np.iinfo(dtype)
        values = [0, 1, 2, 7, limits.bits - 1, limits.bits, 100, limits.max, limits.max // 2 + 1]
        return np.array(values + [-1, -7, limits.min] * (kind == "i"), dtype)
    if kind == "f":
        limits = np.finfo(dtype)
        values = [0, -0.0, 1, -1, 0.3, -2.5, 3, 100.5, np.inf, -np.inf, np.nan]
        return np.array([*values, limits.max, limits.smallest_subnormal], dtype)
    values = [0, 1, -1, 2j, 0.3 - 2.5j, 0.3 + 1j, -3 + 0.5j, complex(np.nan, 1), complex(1, np.nan)]
    return np.array([*values, complex(np.inf, 1), complex(-2, -np.inf)], dtype)


def is_defined(expr, x, y, result):
    """Where NumPy's result is the only right one."""
    head = expr[0]
    if head == "cast" and x.dtype.kind in "fc" and result.dtype.kind in "iu":
        limits = np.iinfo(result.dtype)
        return (x.real > limits.min - 1.0) & (x.real < limits.max)
    if head == "**" and x.dtype.kind == "c":
        # Infinities meet in the order of the multiplications, and 0 ** -1 has two values in NumPy.
        is_finite = np.isfinite(x) & (np.isfinite(y) | (expr[2] != "$1")) & np.isfinite(result)
        return is_finite | (x == 0) & (expr[2] != -1)
    return np.ones(x.shape, bool)


def are_equal(head, found, expected):
    if expected.dtype.kind == "c":
        size = np.abs(np.nan_to_num(expected, posinf=0, neginf=0))
        parts = [(found.real, expected.real), (found.imag, expected.imag)]
        slack = 16 * np.finfo(expected.dtype).eps * size
        checks = [np.isclose(a, b, 0, slack, True) for a, b in parts]
        if head not in [*EITHER_ZERO, "**"]:
            # The sign of a zero chooses the side of a branch cut.
            checks += [(a != 0) | (b != 0) | (np.signbit(a) == np.signbit(b)) for a, b in parts]
        return np.all(checks, axis=0)
    if expected.dtype.kind != "f":
        return found == expected
    limits = np.finfo(expected.dtype)
    # 4 ulp for our library functions, and as many for NumPy's.
    ulps = 8 if head in [*LIBRARY, "**", "atan2", "abs", "hypot"] else 0
    is_close = np.isclose(
        found, expected, ulps * limits.eps, ulps * limits.smallest_subnormal, True
    )
    has_sign = (np.signbit(found) == np.signbit(expected)) | np.isnan(expected)
    return is_close & (has_sign | (head in EITHER_ZERO))


def expressions():
    yield from ([head, "$0"] for head in UNARY + LIBRARY)
    yield from ([head, "$0", "$1"] for head in BINARY)
    yield from (["cast", to, "$0"] for to in DTYPES)
    yield ["if", "$1", "$0", "$1"]


def add_cases(builder, way, x, y, exprs):
    give = builder.constant if way == "constant" else builder.input
    operands, natural = (give(x), give(y)), give(np.where(y.real < 0, y.dtype.type(3), y))
    zeros = give(np.zeros(1, "int64"))
    for expr in exprs:
        a, b = (operands[0], natural) if expr[0] == "**" and y.dtype.kind == "i" else operands
        trial = Builder()
        try:
            dtype = trial.map(expr, trial.input(a.value), trial.input(b.value)).value.dtype
        except (TypeError, ValueError, OverflowError):
            continue  # NumPy has no such operation.
        if dtype.name in DTYPES:
            result = builder.map(expr, a, b)
            if way == "scalar":
                # Never true. A loop whose bounds depend on the index keeps vectors away.
                never = ["reduce", "any", [["r0", 0, ["%", "i0", 2]]], ["<", ["at", 2, "r0"], 0]]
                guarded = ["if", never, ["const", dtype.name, dtype.type(0).real.item()], expr]
                result = builder.map(guarded, a, b, zeros)
            yield way, expr, a.value, b.value, builder.output(result), result.value


def check(dtype, cpu):
    builder, values = Builder(), edge_values(dtype)
    x, y = (grid.ravel() for grid in np.meshgrid(values, values))
    cases = []
    for way in ["vector"] if arguments.gpus else ["vector", "constant", "scalar"]:
        cases += add_cases(builder, way, x, y, expressions())
    with_literal = [
        [head, "$0", literal] for head in BINARY[:9] + ["<", "min"] for literal in LITERALS
    ]
    with_literal += [[head, literal, "$0"] for head in "+-*/" for literal in LITERALS[:4]]
    cases += add_cases(builder, "literal", values, values, with_literal)
    plan(builder, "--cpu", cpu)
    outputs = execute()
    for way, expr, x, y, name, expected in cases:
        found = outputs[name]
        wrong = is_defined(expr, x, y, expected) & ~are_equal(expr[0], found, expected)
        for k in np.flatnonzero(wrong)[:3]:
            yield f"{cpu} {way} {dtype} {expr} of {x[k]}, {y[k]}: {found[k]}, not {expected[k]}"


def check_complex_near_zero():
    """Both parts keep the digits of a tiny argument, although NumPy's `log1p` does not."""
    builder, z = Builder(), np.array([1e-20 + 3e-20j, -2e-9 - 1e-9j, 1e-9j])
    for head in "log1p", "expm1":
        builder.output(builder.elementwise(head, builder.input(z)), head)
    plan(builder)
    for head, found in execute().items():
        series = z + z * z / (2 if head == "expm1" else -2)
        for part in np.real, np.imag:
            assert np.allclose(part(found), part(series), 1e-14, 0), (head, found)


check_complex_near_zero()
with np.errstate(all="ignore"):
    faults = [
        fault
        for turn, dtype in enumerate(DTYPES, arguments.seed)
        for fault in check(dtype, CPUS[turn % len(CPUS)])
    ]
assert not faults, "\n".join(faults)
