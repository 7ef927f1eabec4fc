# RUN: python3 %s %t
"""Imported expressions have NumPy's dtype and bits, and are refused where it raises.

Each is evaluated twice: as written, by NumPy and Python, and as printed, by an
interpreter that promotes nothing.
"""

import itertools
import operator
import random
import re
import sys
import warnings

import numpy as np
from graphs import array, graph, imported, node, refusal, write

warnings.simplefilter("ignore")
INTEGERS = [f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES = ["bool", *INTEGERS, "float32", "float64", "complex64", "complex128"]
SHORT = {"bool": "bool"} | {f"{np.dtype(d).kind}{8 * np.dtype(d).itemsize}": d for d in DTYPES[1:]}
LITERALS = [True, False, 0, 2, 3, -1, -7, 300, 2**40 + 1, 2**63, 2**70, 0.5, 2.0, -1.5, 0.1, 1e60]
OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod",
    "**": "pow", "<<": "lshift", ">>": "rshift", "&": "and_", "|": "or_", "^": "xor",
    "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge",
}  # fmt: skip
FUNCTIONS = {"and": "logical_and", "or": "logical_or", "min": "minimum", "max": "maximum"}
UNARY = [
    "neg", "not", "~", "abs", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "sinh",
    "cosh", "tanh", "exp", "log", "log10", "isnan", "real", "imag", "conj", "floor", "ceil",
    "trunc", "round", "sign", "log1p", "expm1", "log2", "exp2", "cbrt", "asinh", "acosh", "atanh",
    "signbit", "isinf", "isfinite",
]  # fmt: skip
BINARY = [*OPERATORS, *FUNCTIONS, "atan2", "hypot", "copysign", "nextafter", "fmod"]
WRITTEN = FUNCTIONS | {"neg": "negative", "not": "logical_not", "~": "invert", "if": "where"}
WRITTEN |= {"round": "rint"}
PRINTED = {
    "sub": "subtract", "mul": "multiply", "div": "divide", "floordiv": "floor_divide",
    "pow": "power", "min": "minimum", "max": "maximum", "shl": "left_shift",
    "shr": "right_shift", "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor",
    "eq": "equal", "ne": "not_equal", "lt": "less", "le": "less_equal", "neg": "negative",
    "not": "invert", "select": "where", "round": "rint",
}  # fmt: skip


def sample(dtype):
    if dtype == "bool":
        return np.array([0, 1, 1, 0, 1, 0], dtype)
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        return np.array([0, 1, 3, limits.max, limits.max // 2, max(limits.min, -5)], dtype)
    values = np.array([0, 0.1, -2.5, np.nan, -np.inf, 3], dtype)
    return values + 0.5j if "complex" in dtype else values


OPERANDS = [sample(dtype) for dtype in DTYPES]


class Unsupported(Exception):
    """Raised where NumPy gives a dtype that graphs do not have."""


def as_written(expr):
    if isinstance(expr, str):
        return OPERANDS[int(expr[1:])]
    if not isinstance(expr, list):
        return expr
    head, *rest = expr
    if head == "cast":
        value = np.asarray(as_written(rest[1]))
        if value.dtype == object:
            raise Unsupported
        return value.astype(rest[0])
    values = [as_written(e) for e in rest]
    if head in OPERATORS:
        value = getattr(operator, OPERATORS[head])(*values)
    else:
        value = getattr(np, WRITTEN.get(head, head))(*values)
    if type(value) is complex or getattr(value, "dtype", None) in (np.float16, object):
        raise Unsupported
    return value


def as_printed(text):
    """Evaluates a printed expression, and returns its value before the last cast."""
    values = []
    pattern = r"= (\w+)\.(\w+)(?:\[(.*?)\])?(?:\((.*?)\))?"
    for op, short, immediate, names in re.findall(pattern, text):
        dtype = np.dtype(SHORT[short])
        args = [values[int(k)] for k in re.findall(r"\d+", names)]
        if op == "const":
            value = constant(immediate, dtype)
        elif op == "operand":
            value = OPERANDS[int(immediate)]
        elif op == "cast":
            value = args[0].astype(dtype)
        else:
            value = getattr(np, PRINTED.get(op, op))(*args)
        assert value.dtype == dtype, text
        values.append(value)
    return args[0] if op == "cast" else value


def constant(text, dtype):
    if dtype.kind == "b":
        return np.full(6, text == "true")
    if dtype.kind in "iu":
        return np.full(6, int(text), dtype)
    parts = [np.nan if "0x" in part else float(part) for part in text.strip("()").split(",")]
    return np.full(6, complex(*parts) if dtype.kind == "c" else parts[0], dtype)


def expressions(rng):
    operands = [f"${k}" for k in range(len(DTYPES))]
    for a, b in itertools.product(operands + LITERALS, repeat=2):
        if isinstance(a, str) or isinstance(b, str):
            yield from ([head, a, b] for head in BINARY)
            if 2**70 not in (a, b):
                yield ["if", "$9", a, b]
    for head, a in itertools.product(UNARY, operands + LITERALS[:10] + LITERALS[11:]):
        yield ["*", [head, a], rng.choice(operands)]
        if isinstance(a, str):
            yield [head, a]
    small = [True, False, 0, 2, 3, -1, -7, 0.5, 2.0, -1.5, 0.1]
    for head, a, b in itertools.product(BINARY, small, small):
        yield ["+", [head, a, b], rng.choice(["$0", "$1", "$9"])]
    # Before it is rounded, this quotient lies halfway between two integers.
    yield ["*", ["//", 2.6e16, 7.0], "$10"]
    for dtype, a in itertools.product(DTYPES, operands + small):
        yield ["*", ["cast", dtype, a], True]


def numpy_cannot_take(expr):
    """Whether a difference is due to NumPy's loops or to the values, and not to the importer."""
    head, *rest = expr
    past_int64 = any(e in (2**63, 2**70) for e in rest)
    compares_bool = head in ("==", "!=", "<", "<=", ">", ">=") and "$0" in rest
    negative_power = head == "**" and rest[1] in ("$1", "$2", "$3", "$4")
    return negative_power or (past_int64 and (compares_bool or head in ("and", "or")))


def agree(expr, got, want):
    if expr[0] == "**" and want.dtype.kind in "fc":
        # NumPy rounds a power differently when the exponent is a scalar.
        return np.allclose(got, want, rtol=2 * np.finfo(want.dtype).eps, atol=0, equal_nan=True)
    return np.array_equal(got, want, equal_nan=True)


def graph_of(cases):
    names = [f"x{k}" for k in range(len(DTYPES))]
    inputs = [array(name, [6], dtype) for name, dtype in zip(names, DTYPES, strict=True)]
    maps = [
        node(f"m{k}", "map", *names, expr=expr, shape=[6], dtype=dtype)
        for k, (expr, dtype) in enumerate(cases)
    ]
    return write(sys.argv[1], graph(inputs + maps))


def main():
    rng = random.Random(1)
    accepted, refused = [], []
    for expr in expressions(rng):
        try:
            accepted.append((expr, as_written(expr)))
        except (TypeError, ValueError, ArithmeticError, Unsupported):
            if not numpy_cannot_take(expr):
                refused.append(expr)
    assert len(accepted) > 10_000 and len(refused) > 1000

    # Declaring another dtype makes the importer show its own, under a final cast.
    declared = [(e, "complex64" if v.dtype == "complex128" else "complex128") for e, v in accepted]
    lines = re.findall(r"dag.map.*", imported(graph_of(declared)))
    wrong = []
    for (expr, want), line in zip(accepted, lines, strict=True):
        got = as_printed(line)
        if got.dtype != want.dtype or not agree(expr, got, np.broadcast_to(want, 6)):
            wrong.append((expr, want, got))
    assert not wrong, "\n".join(map(repr, wrong[:20]))
    for expr in rng.sample(refused, 60):
        print(expr)
        assert "node 'm0'" in refusal(graph_of([(expr, "float64")]))


main()
