"""Answers calls of NumPy's own functions on lazy arrays.

A function that dagplan has stays lazy. Any other evaluates its arguments and runs in NumPy, which
raises an error within a traced function.
"""

import inspect
import operator
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, update_wrapper
from typing import TYPE_CHECKING, Any

import numpy as np

from dagplan import _array
from dagplan._array import Handle
from dagplan.array import creation, elementwise, reductions, shapes
from dagplan.array.elementwise import UFUNCS
from dagplan.array.indexing import add_at
from dagplan.array.values import NUMBERS, as_array, as_result, evaluate, is_foreign_array
from dagplan.array.views import store
from dagplan.arrays import DTYPES
from dagplan.lazy.planner import UnboundPlaceholderError

if TYPE_CHECKING:
    from dagplan.array.core import Array

_UFUNCS = UFUNCS | {"matmul": reductions.matmul, "vecdot": reductions.vecdot}
_REDUCTIONS = {
    "add": reductions.sum,
    "multiply": reductions.prod,
    "minimum": reductions.min,
    "maximum": reductions.max,
    "logical_and": reductions.all,
    "logical_or": reductions.any,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    name: function
    for module in (creation, elementwise, reductions, shapes)
    for name, function in vars(module).items()
    if inspect.isfunction(function) and name[0] != "_" and hasattr(np, name)
} | {
    "amin": reductions.min,
    "amax": reductions.max,
    "around": elementwise.round,
    "concatenate": shapes.concat,
    "copy": creation.array,
    "fix": UFUNCS["trunc"],
    "transpose": shapes.permute_dims,
    "shape": lambda a: a.shape,
    "ndim": lambda a: a.ndim,
    "size": lambda a, axis=None: a.size if axis is None else a.shape[axis],
}
"""The lazy functions other than ufuncs, by NumPy's names."""

# These depend on dtypes alone.
OF_DTYPES = {"result_type", "can_cast", "iscomplexobj", "isrealobj", "common_type"}


def _replace(value: Any, kind: Any, replacement: Callable[[Any], Any]) -> Any:
    """Replaces each instance of `kind`, also within lists, tuples and dicts."""
    if isinstance(value, kind):
        return replacement(value)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), (_replace(each, kind, replacement) for each in value))
    if isinstance(value, list):
        return [_replace(each, kind, replacement) for each in value]
    if isinstance(value, dict):
        return {key: _replace(each, kind, replacement) for key, each in value.items()}
    return value


def _from_numpy(result: Any) -> Any:
    """A result must not be a writable copy of what NumPy would return as a view of an argument."""
    if result.dtype not in DTYPES or not result.flags.writeable and isinstance(result, np.ndarray):
        return result
    return as_array(result) if isinstance(result, np.ndarray) else as_result(as_array(result))


def in_numpy(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Evaluates the lazy arguments, and calls `function`. They are read-only there."""
    lazy: list[Array] = []
    _replace((args, kwargs), Handle, lazy.append)
    if any(map(_array.needs_argument, lazy)):
        raise UnboundPlaceholderError(
            f"'{function.__name__}' with these arguments needs the values of its arrays, so it"
            " cannot be used within a compiled function"
        )
    values = iter(evaluate(lazy))
    args, kwargs = _replace(
        (args, kwargs), Handle, lambda a: next(values)[() if a._is_scalar else ...]
    )
    return _replace(function(*args, **kwargs), (np.ndarray, np.generic), _from_numpy)


def store_result(target: "Array", result: Any, casting: Any = "same_kind") -> None:
    """Writes the result of an operation to its `out`, as NumPy's rules of casting allow."""
    result = as_array(result)
    if not np.can_cast(result.dtype, target.dtype, casting):
        raise TypeError(f"cannot cast {result.dtype} to {target.dtype} by the rule '{casting}'")
    is_ready = result.dtype == target.dtype and result.shape == target.shape
    store(target, result if is_ready else _array.convert(result, target.shape, target.dtype))


def _deliver(result: Any, out: Any) -> Any:
    if out is None:
        return result
    if isinstance(out, Handle):
        if out._is_scalar:
            raise TypeError("a scalar cannot be written to")
        store_result(out, result)  # type: ignore[arg-type]
    else:
        np.copyto(out, evaluate([as_array(result)])[0])
    return out


def _is_operand(value: Any) -> bool:
    return isinstance(value, (Handle, np.ndarray, list, tuple, *NUMBERS)) or is_foreign_array(value)


def _is_object_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == object


def _map_over_objects(function: Callable[..., Any], operands: tuple[Any, ...]) -> Any:
    """Applies `function` to each entry of the object arrays, with the other operands whole."""
    shape = np.broadcast_shapes(*(each.shape for each in operands if _is_object_array(each)))
    spread = [np.broadcast_to(each, shape) if _is_object_array(each) else each for each in operands]
    result = np.empty(shape, object)
    for index in np.ndindex(shape):
        result[index] = function(*(a[index] if _is_object_array(a) else a for a in spread))
    return result


_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "power": operator.pow,
}


def apply_ufunc(name: str, *operands: Any) -> Any:
    """Returns NotImplemented for a container, whose own operator should then be tried."""
    if not all(map(_is_operand, operands)):
        return NotImplemented
    if any(map(_is_object_array, operands)):
        return _map_over_objects(_OPERATORS.get(name, getattr(np, name)), operands)
    return _UFUNCS[name](*operands)


def array_ufunc(ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
    name = ufunc.__name__
    if method == "__call__" and not kwargs and name in _UFUNCS:
        return apply_ufunc(name, *inputs)
    if method == "at" and name == "add" and isinstance(inputs[0], Handle):
        return add_at(*inputs)
    if not all(map(_is_operand, inputs)):
        return NotImplemented
    outs = kwargs.pop("out", (None,) * ufunc.nout)
    mask = kwargs.pop("where", True) if method == "__call__" else True
    if method == "__call__" and not kwargs and name in _UFUNCS:
        results = apply_ufunc(name, *inputs)
        if _is_object_array(outs[0]):
            outs[0][...] = results
            return outs[0]
    elif name == "divmod" and method == "__call__" and not kwargs:
        results = apply_ufunc("floor_divide", *inputs), apply_ufunc("remainder", *inputs)
    elif (
        method == "reduce"
        and name in _REDUCTIONS
        and kwargs.keys() <= {"axis", "dtype", "keepdims"}
    ):
        results = _REDUCTIONS[name](inputs[0], **{"axis": 0, **kwargs})
    else:
        results = in_numpy(getattr(ufunc, method), *inputs, **kwargs)
    if method == "at":
        return None
    delivered = [
        _deliver(each if mask is True or out is None else elementwise.where(mask, each, out), out)
        for each, out in zip(results if len(outs) > 1 else [results], outs, strict=True)
    ]
    return tuple(delivered) if len(outs) > 1 else delivered[0]


@cache
def _signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function)


def array_function(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    name = function.__name__
    if name in OF_DTYPES:
        return function(*_replace(args, Handle, lambda a: np.empty(0, a.dtype)), **kwargs)
    if name == "copyto" and isinstance(args[0], Handle) and len(args) == 2 and not kwargs:
        return store_result(*args)
    kwargs = dict(kwargs)
    out = kwargs.pop("out", None)
    own = FUNCTIONS.get(name) if getattr(np, name, None) is function else None
    if own is not None:
        try:
            _signature(own).bind(*args, **kwargs)
        except TypeError:
            own = None
    if own is not None:
        with suppress(NotImplementedError):
            return _deliver(own(*args, **kwargs), out)
    return _deliver(in_numpy(function, *args, **kwargs), out)


def eager(function: Callable[..., Any]) -> Callable[..., Any]:
    """Returns a version of one of NumPy's functions that gives lazy arrays."""
    return update_wrapper(partial(in_numpy, function), function, updated=())
