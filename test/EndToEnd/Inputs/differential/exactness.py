"""Decides whether NumPy's result is the only right one, in whatever order a plan sums."""

import warnings

import graphs
import numpy as np

# Floats with fewer bits than these leave room for the sums within a node.
EXACT_BITS = {"float32": 20, "complex64": 20, "float64": 40, "complex128": 40}


class Inexact(Exception):
    pass


def finite_parts(value):
    parts = np.append(value.real, value.imag) if value.dtype.kind == "c" else np.ravel(value)
    return parts[np.isfinite(parts)].astype("float64")


def fraction_bits(value):
    if value.dtype.kind not in "fc":
        return 0
    parts = finite_parts(value)
    scaled = (parts - np.floor(parts)) * 2.0**40
    if (scaled != np.floor(scaled)).any():
        return 41
    bits = int(np.bitwise_or.reduce(scaled.astype("int64"), initial=1 << 40))
    return 41 - (bits & -bits).bit_length()


def may_round(node, args, value):
    if value.dtype.kind not in "fc":
        return False
    bits = list(map(fraction_bits, args))
    needed = sum(bits) if node["op"] in ("einsum", "csr_matmul") else max(bits, default=0)
    room = EXACT_BITS[value.dtype.name] - max(needed, fraction_bits(value))
    return np.abs(finite_parts(value)).max(initial=1) >= 2.0**room


def may_distribute(node, args):
    """`inf * (2 - 1)` is infinite, but `inf * 2 - inf * 1` is NaN."""
    if node["op"] != "einsum" or len(args) == 1:
        return False
    # A square matrix may be folded into an earlier one.
    if len(args) > 2 or any(x.ndim == 2 and x.shape[0] == x.shape[1] for x in args):
        return True
    terms, result = node["spec"].split("->")
    left, right = (
        {letter for letter, n in zip(term, x.shape, strict=True) if n != 1}
        for term, x in zip(terms.split(","), args, strict=True)
    )
    return not left ^ right <= set(result)


def is_exact(case):
    arrays = [*case.inputs.values(), *case.graph.constants.values()]
    has_infinity = any(np.isinf(x).any() for x in arrays)

    def apply(xp, node, args):
        with np.errstate(invalid="warn"), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "invalid value")
            warnings.filterwarnings("error", "invalid value encountered in cast")
            value = np.asarray(graphs.apply(xp, node, args))
        if may_round(node, args, value):
            raise Inexact
        # Which parts of a complex result are NaN depends on the order of its operations.
        if not all(np.isfinite(x).all() for x in args) and (
            value.dtype.kind == "c" or (has_infinity and may_distribute(node, args))
        ):
            raise Inexact
        return value

    try:
        case.expected(apply=apply)
    except (Inexact, RuntimeWarning):
        return False
    return True
