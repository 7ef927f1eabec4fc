"""Answers calls of NumPy's own functions on lazy arrays.

A function that dagplan has stays lazy. Any other evaluates its arguments and runs in NumPy, which
raises an error within a traced function.
"""

import inspect
import operator
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, partial, wraps
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from dagplan import _array
from dagplan._array import Handle
from dagplan.array import creation, elementwise, reductions, shapes
from dagplan.array.elementwise import UFUNCS, weak_or_dtype
from dagplan.array.indexing import add_at
from dagplan.array.values import (
    NUMBERS,
    as_array,
    as_result,
    evaluate,
    is_foreign_array,
    protected,
)
from dagplan.array.views import View, may_share_elements, store, view_of
from dagplan.arrays import DTYPES
from dagplan.gpus import gpu_of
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
    "fix": UFUNCS["trunc"],
    "transpose": shapes.permute_dims,
    "shape": lambda a: a.shape,
    "ndim": lambda a: a.ndim,
    "size": lambda a, axis=None: a.size if axis is None else a.shape[axis],
}
"""The lazy functions, by NumPy's names."""

_LAZY: dict[Any, Any] = {getattr(np, name): function for name, function in FUNCTIONS.items()} | {
    np.linalg.matmul: reductions.matmul,
    np.linalg.matrix_transpose: shapes.matrix_transpose,
    np.linalg.norm: reductions.norm,
    np.linalg.tensordot: reductions.tensordot,
    np.linalg.vecdot: reductions.vecdot,
    np.may_share_memory: may_share_elements,
}
# These depend on dtypes alone.
_OF_DTYPES = {"result_type", "can_cast", "iscomplexobj", "isrealobj", "common_type"}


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


def _read_only_view(parent: "Array", value: Any, view: Any) -> "Array":
    """Returns the view of `parent` that has the elements which `view` has of its `value`."""
    first = (view.ctypes.data - value.ctypes.data) // value.itemsize
    steps = [stride // value.itemsize for stride in view.strides]
    axes = np.indices(view.shape, sparse=True)
    chosen = as_array(first + sum(step * axis for step, axis in zip(steps, axes, strict=True)))

    def take(array: "Array") -> "Array":
        return _array.index(_array.reshape(array, (array.size,)), [chosen])

    return view_of(View(parent, take, None, partial(as_strided, shape=view.shape, strides=steps)))


def _from_numpy(arguments: list[tuple["Array", Any]], result: Any) -> Any:
    """A view of an argument must not become a copy, which would miss writes and lose its own."""
    if result.dtype not in DTYPES:
        return result
    if not isinstance(result, np.ndarray):
        return as_result(as_array(result))
    for array, value in arguments:
        if result is value:
            return array
    for array, value in arguments:
        if np.may_share_memory(result, value):
            return _read_only_view(array, value, result) if result.dtype == value.dtype else result
    return as_array(result)


def in_numpy(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Evaluates the lazy arguments, and calls `function`. They are read-only there."""
    lazy: list[Array] = []
    _replace((args, kwargs), Handle, lazy.append)
    if any(map(_array.needs_argument, lazy)):
        raise UnboundPlaceholderError(
            f"'{function.__name__}' with these arguments needs the values of its arrays, so it"
            " cannot be used within a compiled function"
        )
    # Copies of an array share its value, but NumPy's views must tell which argument they are of.
    values = evaluate(lazy)
    for k, value in enumerate(values):
        if any(np.may_share_memory(value, each) for each in values[:k]):
            values[k] = protected(value.copy())
    given = iter(values)
    args, kwargs = _replace(
        (args, kwargs), Handle, lambda a: next(given)[()] if a._is_scalar else next(given)
    )
    convert = partial(_from_numpy, list(zip(lazy, values, strict=True)))
    return _replace(function(*args, **kwargs), (np.ndarray, np.generic), convert)


def store_result(target: "Array", result: Any, casting: Any = "same_kind") -> None:
    """Writes the result of an operation to its `out`, as NumPy's rules of casting allow."""
    if target._is_scalar:
        raise TypeError("a scalar cannot be written to")
    result = creation.asarray(result)
    if not np.can_cast(result.dtype, target.dtype, casting):
        raise TypeError(f"cannot cast {result.dtype} to {target.dtype} by the rule '{casting}'")
    is_ready = result.dtype == target.dtype and result.shape == target.shape
    store(target, result if is_ready else _array.convert(result, target.shape, target.dtype))


def _deliver(result: Any, out: Any) -> Any:
    if out is None:
        return result
    if isinstance(out, Handle):
        store_result(as_array(out), result)
    else:
        np.copyto(out, evaluate([as_array(result)])[0])
    return out


def _is_operand(value: Any) -> bool:
    if isinstance(value, (Handle, np.ndarray, list, tuple, *NUMBERS)):
        return True
    return is_foreign_array(value) or gpu_of(value) is not None


def _is_object_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == object


def _entries(operand: Any, shape: tuple[int, ...]) -> Any:
    """Splits an array that broadcasts to `shape` into an object array of its elements."""
    if not isinstance(operand, Handle | np.ndarray) or _is_object_array(operand):
        return operand
    array: Any = operand
    pairs = zip(reversed(array.shape), reversed(shape), strict=False)
    if not 0 < array.ndim <= len(shape) or any(own not in (1, other) for own, other in pairs):
        return array
    entries = np.empty(array.shape, object)
    for index in np.ndindex(array.shape):
        entries[index] = array[index]
    return entries


def _map_over_objects(function: Callable[..., Any], operands: tuple[Any, ...]) -> Any:
    """Applies `function` to each entry of the object arrays.

    Another array is paired with them element by element if it fits their shape, as in NumPy.
    Otherwise it is a field, which each entry meets whole.
    """
    shape = np.broadcast_shapes(*(each.shape for each in operands if _is_object_array(each)))
    split = [_entries(each, shape) for each in operands]
    spread = [np.broadcast_to(each, shape) if _is_object_array(each) else each for each in split]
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


# A solver keeps vectors and tensors in small NumPy arrays, and `velocity * field` gives one field
# for each component. A lazy array would instead be broadcast along the field's nodes. So once a
# program has an array context, `t * velocity` stays a NumPy array for a lazy scalar `t`, except
# within `jit`, which has no containers with arithmetic.
_has_context = False
is_in_jit = ContextVar("is_in_jit", default=False)
_MAX_TENSOR_SIZE = 128


def keep_tensors() -> None:
    global _has_context
    _has_context = True


def _joined(operand: Any, shape: tuple[int, ...]) -> Any:
    """Makes one lazy array of an object array of lazy scalars, if it broadcasts with `shape`."""
    if not _is_object_array(operand) or not operand.size:
        return operand
    pairs = zip(reversed(operand.shape), reversed(shape), strict=False)
    if any(own != other and 1 not in (own, other) for own, other in pairs):
        return operand
    if not all(isinstance(each, Handle) and not each.ndim for each in operand.flat):
        return operand
    return shapes.reshape(shapes.stack(list(operand.flat)), operand.shape)


def _with_tensors_converted(operands: tuple[Any, ...]) -> tuple[Any, ...]:
    """A tensor is split where it meets a lazy scalar, and joined where it meets a lazy array."""
    for array in operands:
        if isinstance(array, Handle) and array.ndim:
            return tuple(_joined(each, array.shape) for each in operands)
    return tuple(
        _entries(each, each.shape)
        if isinstance(each, np.ndarray) and each.size <= _MAX_TENSOR_SIZE
        else each
        for each in operands
    )


def apply_ufunc(name: str, *operands: Any) -> Any:
    """Returns NotImplemented for a container, whose own operator should then be tried."""
    if not all(map(_is_operand, operands)):
        return NotImplemented
    if _has_context and name in _OPERATORS and not is_in_jit.get():
        operands = _with_tensors_converted(operands)
    if any(map(_is_object_array, operands)):
        return _map_over_objects(_OPERATORS.get(name, getattr(np, name)), operands)
    result = _UFUNCS[name](*operands)
    # Python's operators give a weak scalar for weak scalars, but NumPy's functions do not.
    return creation.astype(result, result.dtype) if _array.is_weak(result) else result


def _at_in_numpy(ufunc: np.ufunc, target: "Array", *operands: Any) -> None:
    """NumPy's `at` ignores that an array is read-only, so it must get a copy."""

    def at(value: Any, *others: Any) -> Any:
        own = np.array(value)
        ufunc.at(own, *others)
        return own

    store_result(target, in_numpy(at, target, *operands))


def array_ufunc(ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
    name = ufunc.__name__
    if method == "__call__" and not kwargs and name in _UFUNCS:
        return apply_ufunc(name, *inputs)
    if method == "at" and isinstance(inputs[0], Handle):
        return add_at(*inputs) if ufunc is np.add else _at_in_numpy(ufunc, *inputs)
    if method == "at":
        return in_numpy(ufunc.at, *inputs)
    if not all(map(_is_operand, inputs)):
        return NotImplemented
    outs = kwargs.pop("out", (None,) * ufunc.nout)
    if method == "reduce":
        arguments = {"axis": 0, **kwargs, "out": outs[0]}
        return _call(_REDUCTIONS.get(name), ufunc.reduce, inputs, arguments)
    mask = kwargs.pop("where", True) if method == "__call__" else True
    if method == "__call__" and not kwargs and name in _UFUNCS:
        results = apply_ufunc(name, *inputs)
        if _is_object_array(outs[0]):
            outs[0][...] = results
            return outs[0]
    elif name == "divmod" and method == "__call__" and not kwargs:
        results = apply_ufunc("floor_divide", *inputs), apply_ufunc("remainder", *inputs)
    else:
        results = in_numpy(getattr(ufunc, method), *inputs, **kwargs)
    delivered = [
        _deliver(each if mask is True or out is None else elementwise.where(mask, each, out), out)
        for each, out in zip(results if len(outs) > 1 else [results], outs, strict=True)
    ]
    return tuple(delivered) if len(outs) > 1 else delivered[0]


@cache
def _signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function)


def _takes(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    try:
        _signature(function).bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def _stand_in(array: "Array") -> Any:
    return np.empty(0, array.dtype) if not _array.is_weak(array) else weak_or_dtype(array)


def array_function(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if function.__name__ in _OF_DTYPES:
        return function(*_replace(args, Handle, _stand_in), **kwargs)
    if function is np.copyto and len(args) == 2 and isinstance(args[0], Handle) and not kwargs:
        return store_result(*args)
    if function is np.shares_memory:
        raise TypeError("a lazy array has no memory; may_share_memory tells views from copies")
    return _call(_LAZY.get(function), function, args, kwargs)


def _call(
    lazy: Callable[..., Any] | None,
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    """Calls `lazy` if it can do what `function` of NumPy would, and otherwise `function`."""
    kwargs = dict(kwargs)
    out = kwargs.pop("out", None)
    if lazy is not None and _takes(lazy, args, kwargs):
        with suppress(NotImplementedError):
            result = lazy(*args, **kwargs)
            # With another `out`, NumPy may compute in another dtype, or refuse the shape.
            if out is None or (out.dtype, out.shape) == (result.dtype, result.shape):
                return _deliver(result, out)
    if out is not None:
        kwargs["out"] = np.empty(out.shape, out.dtype)
    return _deliver(in_numpy(function, *args, **kwargs), out)


def for_namespace(function: Callable[..., Any]) -> Callable[..., Any]:
    """Returns a version of one of NumPy's functions that gives lazy arrays for any arguments."""

    @wraps(_LAZY.get(function, function), updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        return array_function(function, args, kwargs)

    return call
