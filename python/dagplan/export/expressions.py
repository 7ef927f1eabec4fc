"""Writes the scalar expression of an IndexLambda in the graph format."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from dagplan.errors import Error
from dagplan.export.graph import dtype_text

Fragments = Sequence[Any]
"""A mix of finished text and subexpressions that are still to be written."""

_CHAINS = {
    "map_sum": "+",
    "map_product": "*",
    "map_logical_and": "and",
    "map_logical_or": "or",
    "map_bitwise_and": "&",
    "map_bitwise_or": "|",
    "map_bitwise_xor": "^",
    "map_min": "min",
    "map_max": "max",
}
_OPERATORS = {
    "map_quotient": ("/", "numerator", "denominator"),
    "map_floor_div": ("//", "numerator", "denominator"),
    "map_remainder": ("%", "numerator", "denominator"),
    "map_left_shift": ("<<", "shiftee", "shift"),
    "map_right_shift": (">>", "shiftee", "shift"),
    "map_logical_not": ("not", "child"),
    "map_bitwise_not": ("~", "child"),
}
_FUNCTIONS = {
    f"pytato.c99.{name}": name
    for name in (
        *("abs", "isnan", "real", "imag", "conj", "sqrt", "exp", "log", "log10"),
        *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
    )
}
_REDUCTIONS = {"sum": "sum", "product": "prod", **{op: op for op in ("min", "max", "all", "any")}}
_CHEAP_EXPONENTS = (-1, 0.5, 1, 2, 3, 4)
_NUMBERS = (int, float, complex, np.generic)


def _number_text(number: bool | int | float | complex) -> str:
    if isinstance(number, complex):
        return f"[{_number_text(number.real)},{_number_text(number.imag)}]"
    if isinstance(number, float):
        return repr(number) if math.isfinite(number) else f'"{number}"'
    return json.dumps(number)


def _literal_text(value: Any) -> str:
    if isinstance(value, np.generic | complex):
        typed = np.asarray(value)
        return f'["const",{dtype_text(typed.dtype)},{_number_text(typed.item())}]'
    return _number_text(value)


def _is_weak(expr: Any) -> bool:
    return type(expr) in (int, float, complex)


def _kind(expr: Any) -> str:
    return getattr(expr, "mapper_method", "")


def _form(head: str, operands: Iterable[Any]) -> list[Any]:
    fragments = [f'["{head}"']
    for operand in operands:
        fragments += (",", operand)
    return [*fragments, "]"]


class ExpressionWriter:
    """Writes one expression. With `lift`, its float `literals` are operands after `bindings`."""

    def __init__(
        self, bindings: dict[str, Any], shape: tuple[Any, ...], dtype: Any, *, lift: bool
    ) -> None:
        self.literals: list[np.inexact[Any]] = []
        self._bindings = bindings
        self._slots = {name: slot for slot, name in enumerate(bindings)}
        self._shape = shape
        self._dtype = np.dtype(dtype)
        self._lifts = lift

    def write(self, expr: Any) -> str:
        written = []
        pending = [*reversed(self._widened_difference(expr) or [self._as_result(expr)])]
        while pending:
            fragment = pending.pop()
            if type(fragment) is str:
                written.append(fragment)
            elif type(fragment) is _Result:
                pending += reversed(self._if(fragment.expr, self._as_result))
            elif isinstance(fragment, _NUMBERS):
                written.append(self._literal(fragment))
            else:
                pending += reversed(self._expand(fragment))
        return "".join(written)

    def _expand(self, expr: Any) -> Fragments:
        kind = _kind(expr)
        if kind in _CHAINS:
            return self._chain(_CHAINS[kind], expr.children)
        if kind in _OPERATORS:
            head, *operands = _OPERATORS[kind]
            return self._apply(head, [getattr(expr, name) for name in operands])
        expand = _EXPANDERS.get(kind)
        if expand is None:
            raise Error(f"dagplan cannot express a scalar expression of type {type(expr).__name__}")
        return expand(self, expr)

    def _literal(self, value: Any) -> str:
        if not self._lifts or not isinstance(value, np.inexact):
            return _literal_text(value)
        self.literals.append(value)
        return f'"${len(self._slots) + len(self.literals) - 1}"'

    def _as_result(self, expr: Any) -> Any:
        """pytato gives a literal that is the result the node's dtype, whatever the other branch."""
        if _is_weak(expr) and (self._dtype.kind in "fc" or type(expr) is int):
            return np.asarray(expr).astype(self._dtype)[()]
        return _Result(expr) if _kind(expr) == "map_if" else expr

    def _widened_difference(self, expr: Any) -> Fragments | None:
        """pytato 2021 writes `a - b` as `a + -1 * b` with no cast, so an integer `b` wraps."""
        if _kind(expr) != "map_sum" or len(expr.children) != 2:
            return None
        first, second = expr.children
        factors = list(second.children) if _kind(second) == "map_product" else []
        if len(factors) != 2 or type(factors[0]) is not int or factors[0] != -1:
            return None
        dtype = self._read_dtype(factors[1])
        if dtype is None or dtype.kind not in "iub" or dtype == self._dtype:
            return None
        widened = _form("cast", [dtype_text(self._dtype), factors[1]])
        return '["-",', self._as_result(first), ",", *widened, "]"

    def _read_dtype(self, expr: Any) -> np.dtype[Any] | None:
        """Returns the dtype of `expr`, if it only reads an operand."""
        variable = expr.aggregate if _kind(expr) == "map_subscript" else expr
        array = self._bindings.get(variable.name) if _kind(variable) == "map_variable" else None
        return None if array is None else np.dtype(array.dtype)

    def _factor_dtype(self, expr: Any) -> np.dtype[Any] | None:
        if isinstance(expr, np.generic) or _kind(expr) == "map_type_cast":
            dtype: np.dtype[Any] = np.dtype(expr.dtype)
            return dtype
        if _kind(expr) == "map_variable" and expr.name not in self._slots:
            return np.dtype(np.int64)
        return self._read_dtype(expr)

    def _typed_by(self, expr: Any, other: Any) -> Any:
        """Gives a Python float the dtype that it would take from `other`, so it can be lifted."""
        if type(expr) not in (float, complex):
            return expr
        # pytato writes `t - x` as `t + -1 * x`, and `arange` as `start + index * step`. With
        # more than two factors, the order of promotion could matter.
        factors = other.children if _kind(other) == "map_product" else (other,)
        dtypes = [self._factor_dtype(factor) for factor in factors if type(factor) is not int]
        known = [dtype for dtype in dtypes if dtype is not None]
        if not known or len(known) < len(dtypes) or len(factors) > 2:
            return expr
        return np.result_type(np.result_type(*known), expr).type(expr)

    def _apply(self, head: str, operands: Sequence[Any]) -> Fragments:
        if len(operands) != 2:
            return _form(head, operands)
        a, b = operands
        return f'["{head}",', self._typed_by(a, b), ",", self._typed_by(b, a), "]"

    def _chain(self, head: str, operands: Sequence[Any]) -> Fragments:
        if len(operands) == 1:
            return operands
        if head == "*" and type(operands[0]) is int and operands[0] == -1 and self._has_unsigned():
            # This is pytato's negation, but NumPy refuses to multiply an unsigned array by -1.
            rest = operands[1:]
            if self._read_dtype(rest[0]) != np.dtype(bool):
                return '["neg",', *(rest if len(rest) == 1 else _form("*", rest)), "]"
        return self._apply(head, operands)

    def _has_unsigned(self) -> bool:
        return self._dtype.kind == "u" or any(
            np.dtype(array.dtype).kind == "u" for array in self._bindings.values()
        )

    def _variable(self, expr: Any) -> Fragments:
        name = expr.name
        if name in self._slots:
            return (f'"${self._slots[name]}"',)
        if name[0] == "_" and name[1:].isdigit():
            return (f'"i{name[1:]}"',)
        return (json.dumps(f"r:{name}"),)

    def _subscript(self, expr: Any) -> Fragments:
        name = getattr(expr.aggregate, "name", None)
        if name not in self._slots:
            raise Error(f"the expression subscripts '{expr.aggregate}', which is not bound")
        indices = expr.index_tuple
        if self._broadcasts(self._bindings[name].shape, indices):
            return (f'"${self._slots[name]}"',)
        return _form("at", [str(self._slots[name]), *indices])

    def _broadcasts(self, shape: tuple[Any, ...], indices: tuple[Any, ...]) -> bool:
        first = len(self._shape) - len(shape)
        if first < 0 or len(indices) != len(shape):
            return False
        for axis, (index, extent) in enumerate(zip(indices, shape, strict=True), first):
            if type(index) is int:
                if index != 0 or extent != 1:
                    return False
            elif getattr(index, "name", None) != f"_{axis}" or extent != self._shape[axis]:
                return False
        return True

    def _power(self, expr: Any) -> Fragments:
        exponent = expr.exponent
        if isinstance(exponent, _NUMBERS) and exponent in _CHEAP_EXPONENTS:
            # These exponents need no library call if the compiler sees them, so none is lifted.
            return _form("**", [self._typed_by(expr.base, exponent), _literal_text(exponent)])
        return self._apply("**", [expr.base, exponent])

    def _comparison(self, expr: Any) -> Fragments:
        return self._apply(expr.operator, [expr.left, expr.right])

    def _if(self, expr: Any, branch: Callable[[Any], Any] = lambda branch: branch) -> Fragments:
        return _form("if", [expr.condition, branch(expr.then), branch(expr.else_)])

    def _nan(self, expr: Any) -> Fragments:
        return (np.dtype(expr.data_type or np.float64).type("nan"),)

    def _cast(self, expr: Any) -> Fragments:
        return _form("cast", [dtype_text(expr.dtype), expr.inner_expr])

    def _call(self, expr: Any) -> Fragments:
        name = str(getattr(expr.function, "name", expr.function))
        if name == "pytato.zero":
            return ("0",)
        if name not in _FUNCTIONS:
            raise Error(f"dagplan cannot express a call of the function '{name}'")
        return self._apply(_FUNCTIONS[name], expr.parameters)

    def _reduce(self, expr: Any) -> Fragments:
        name = expr.op if isinstance(expr.op, str) else type(expr.op).__name__
        op = _REDUCTIONS.get(name.removesuffix("ReductionOperation").lower())
        if op is None:
            raise Error(f"dagplan cannot express the reduction {name}")
        ranges: list[Any] = []
        for variable, (lower, upper) in sorted(expr.bounds.items()):
            if op in ("min", "max") and lower == upper and hasattr(expr.op, "neutral_element"):
                return (self._dtype.type(expr.op.neutral_element(self._dtype)),)
            ranges += (",", f"[{json.dumps(f'r:{variable}')},", lower, ",", upper, "]")
        return f'["reduce","{op}",[', *ranges[1:], "],", expr.inner_expr, "]"


class _Result:
    """A conditional whose branches are the node's value."""

    def __init__(self, expr: Any) -> None:
        self.expr = expr


_EXPANDERS: dict[str, Callable[[ExpressionWriter, Any], Fragments]] = {
    "map_variable": ExpressionWriter._variable,
    "map_subscript": ExpressionWriter._subscript,
    "map_power": ExpressionWriter._power,
    "map_comparison": ExpressionWriter._comparison,
    "map_if": ExpressionWriter._if,
    "map_nan": ExpressionWriter._nan,
    "map_type_cast": ExpressionWriter._cast,
    "map_call": ExpressionWriter._call,
    "map_reduce": ExpressionWriter._reduce,
    "map_common_subexpression": lambda _, expr: (expr.child,),
}
