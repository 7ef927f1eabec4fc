"""Evaluates a map's expression on whole arrays."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

import numpy as np

# Python's operators keep the result of two weak literals weak.
OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod",
    "**": "pow", "<<": "lshift", ">>": "rshift", "&": "and_", "|": "or_", "^": "xor",
    "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge",
}  # fmt: skip
FUNCTIONS = {
    "and": "logical_and", "or": "logical_or", "not": "logical_not", "~": "invert",
    "min": "minimum", "max": "maximum", "neg": "negative", "if": "where",
    "round": "rint",
}  # fmt: skip


def error_function(x: Any) -> Any:
    dtype = np.result_type(x, 1.0)
    if dtype.kind == "c":
        raise TypeError("erf takes real numbers")
    return np.vectorize(math.erf, [dtype])(x)


def from_parts(real: Any, imag: Any) -> Any:
    """`real + 1j * imag` would lose infinities and the signs of zeros."""
    dtype = np.result_type(real, imag)
    if dtype.kind == "c":
        raise TypeError("the parts of a complex number are real")
    result = np.empty(np.broadcast(real, imag).shape, np.result_type(dtype, 1j))
    result.real, result.imag = real, imag
    return result


NOT_IN_NUMPY: dict[str, Callable[..., Any]] = {"erf": error_function, "complex": from_parts}


@dataclass(frozen=True)
class Scope:
    """Each variable in scope has an axis: the map's indices first, then the reductions'."""

    xp: ModuleType
    operands: Sequence[Any]
    rank: int
    variables: tuple[tuple[str, range], ...]

    def axis_of(self, name: str) -> int:
        return max(axis for axis, (known, _) in enumerate(self.variables) if known == name)

    def value(self, expr: Any) -> Any:
        match expr:
            case str() if expr.startswith("$"):
                return self.deepen(self.operands[int(expr[1:])], len(self.variables) - self.rank)
            case str():
                axis = self.axis_of(expr)
                span = self.variables[axis][1]
                values = self.xp.arange(span.start, span.start + len(span))
                return self.deepen(values, len(self.variables) - 1 - axis)
            case ["const", dtype, [real, imag]]:
                return np.dtype(dtype).type(complex(float(real), float(imag)))
            case ["const", dtype, value]:
                return np.dtype(dtype).type(value)
            case ["cast", dtype, operand]:
                return self.xp.asarray(self.value(operand)).astype(dtype)
            case ["at", operand, *indices]:
                return self.element(self.operands[operand], indices)
            case ["reduce", _, [], body]:
                return self.value(body)
            case ["reduce", kind, [bounds, *others], body]:
                return self.reduce(kind, bounds, ["reduce", kind, others, body])
            case [head, *operands]:
                return self.apply(head, [self.value(operand) for operand in operands])
        return expr

    def apply(self, head: str, values: list[Any]) -> Any:
        if head in OPERATORS:
            function = getattr(operator, OPERATORS[head])
        elif head in NOT_IN_NUMPY:
            function = NOT_IN_NUMPY[head]
        else:
            function = getattr(self.xp, FUNCTIONS.get(head, head))
        if head == "if" or len(values) == 1:
            return function(*values)
        result = values[0]
        for value in values[1:]:
            result = function(result, value)
        return result

    def deepen(self, value: Any, axes: int) -> Any:
        return self.xp.reshape(value, np.shape(value) + (1,) * axes)

    def element(self, array: Any, indices: list[Any]) -> Any:
        if array.size == 0:
            return self.xp.zeros((), array.dtype)
        axes = [self.axis_of(i) for i in indices if isinstance(i, str) and i[0] != "$"]
        spans = [self.variables[axis][1] for axis in axes]
        if len(set(axes)) == array.ndim and spans == [range(n) for n in array.shape]:
            # XLA would not see that this gather is only a transpose.
            missing = [axis for axis in range(len(self.variables)) if axis not in axes]
            return self.xp.expand_dims(array.transpose(np.argsort(axes).tolist()), missing)
        # Branches that are not chosen are computed too, and may be out of range.
        positions = (self.xp.asarray(self.value(index)).astype("int64") for index in indices)
        clipped = (self.xp.clip(at, 0, n - 1) for at, n in zip(positions, array.shape, strict=True))
        return array[tuple(clipped)]

    def reduce(self, kind: str, bounds: list[Any], body: Any) -> Any:
        name, lo, hi = bounds[0], self.value(bounds[1]), self.value(bounds[2])
        span = range(int(np.min(lo)), int(np.max(hi))) if np.size(lo) * np.size(hi) else range(0)
        inner = replace(self, variables=(*self.variables, (name, span)))
        terms = self.xp.asarray(inner.value(body))
        counter = inner.value(name)
        options: dict[str, Any] = {}
        if np.ndim(lo) or np.ndim(hi):
            options["where"] = (self.deepen(lo, 1) <= counter) & (counter < self.deepen(hi, 1))
        if kind in ("min", "max") and (options or not span):
            options["initial"] = extreme(terms.dtype, is_highest=kind == "min")
        shape = np.broadcast_shapes(terms.shape, counter.shape, np.shape(options.get("where", 0)))
        return getattr(self.xp, kind)(self.xp.broadcast_to(terms, shape), axis=-1, **options)


def extreme(dtype: np.dtype[Any], is_highest: bool) -> Any:
    if dtype.kind == "b":
        return is_highest
    if dtype.kind in "iu":
        return np.iinfo(dtype).max if is_highest else np.iinfo(dtype).min
    return np.inf if is_highest else -np.inf


def evaluate_map(xp: ModuleType, expr: Any, operands: Sequence[Any], shape: Sequence[int]) -> Any:
    indices = tuple((f"i{axis}", range(extent)) for axis, extent in enumerate(shape))
    return xp.broadcast_to(Scope(xp, operands, len(shape), indices).value(expr), tuple(shape))
