"""The functions that make new arrays, and convert between dtypes."""

from typing import TYPE_CHECKING, Any

import numpy as np

from dagplan import _array
from dagplan._array import Handle
from dagplan.array.devices import borrow, to_device
from dagplan.array.elementwise import where
from dagplan.array.indexing import positions
from dagplan.array.shapes import integers
from dagplan.array.values import NUMBERS, as_array, as_term, holds_lazy_array
from dagplan.gpus import gpu_of

if TYPE_CHECKING:
    from dagplan.array.core import Array


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None) -> "Array":
    given = to_device(as_array(x), device)
    is_ready = given.dtype == dtype and not _array.is_weak(given)
    if is_ready and not copy:
        return given
    result = _array.copy(given) if is_ready else _array.convert(given, given.shape, dtype)
    result._is_scalar = given._is_scalar
    return result


def asarray(
    obj: Any, /, dtype: Any = None, *, device: Any = None, copy: bool | None = None
) -> "Array":
    """Returns a lazy array. It never shares the memory of another kind of array."""
    if (
        isinstance(obj, Handle)
        and not obj._is_scalar
        and not copy
        and (dtype is None or obj.dtype == dtype)
    ):
        own = to_device(as_array(obj), device)
        if own is obj or copy is None:
            return own
    if copy is False:
        raise ValueError("the array cannot be made without a copy")
    is_converted_later = dtype is None or holds_lazy_array(obj) or gpu_of(obj) is not None
    array = as_array(obj if is_converted_later else np.asarray(obj, dtype))
    result = astype(array, array.dtype if dtype is None else dtype, device=device)
    result._is_scalar = False
    return result


def array(obj: Any, /, dtype: Any = None, *, copy: bool | None = True) -> "Array":
    return asarray(obj, dtype, copy=copy)


def copy(x: Any, /) -> "Array":
    return array(x)


asanyarray = asarray


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> "Array":
    """Shares a dense array on a GPU unless told to copy it. One on the host is always copied."""
    if isinstance(x, Handle) or (ordinal := gpu_of(x)) is None:
        return asarray(x if isinstance(x, Handle) else np.from_dlpack(x), device=device, copy=copy)
    if copy is False and device not in (None, f"cuda:{ordinal}"):
        raise BufferError("the array cannot move to another device without a copy")
    return to_device(_array.data(borrow(x, copy)), device)


def full(shape: Any, fill_value: Any, dtype: Any = None, *, device: Any = None) -> "Array":
    value = as_term(fill_value)
    if isinstance(value, NUMBERS):
        value = np.full((), value, dtype)[()]
    filled = _array.convert(value, integers(shape), value.dtype if dtype is None else dtype)
    return to_device(filled, device)


def zeros(shape: Any, dtype: Any = None, *, device: Any = None) -> "Array":
    return full(shape, 0, np.dtype(dtype), device=device)


def ones(shape: Any, dtype: Any = None, *, device: Any = None) -> "Array":
    return full(shape, 1, np.dtype(dtype), device=device)


def full_like(
    x: Any, /, fill_value: Any, dtype: Any = None, *, device: Any = None, shape: Any = None
) -> "Array":
    like = x if hasattr(x, "dtype") else as_array(x)
    shape, dtype = like.shape if shape is None else shape, like.dtype if dtype is None else dtype
    return full(shape, fill_value, dtype, device=device)


def zeros_like(x: Any, /, dtype: Any = None, *, device: Any = None, shape: Any = None) -> "Array":
    return full_like(x, 0, dtype, device=device, shape=shape)


def ones_like(x: Any, /, dtype: Any = None, *, device: Any = None, shape: Any = None) -> "Array":
    return full_like(x, 1, dtype, device=device, shape=shape)


empty, empty_like = zeros, zeros_like


def arange(
    start: Any, /, stop: Any = None, step: Any = 1, dtype: Any = None, *, device: Any = None
) -> "Array":
    if stop is None and type(start) is int and step == 1 and type(step) is int and dtype is None:
        return to_device(positions(max(start, 0)), device)
    start, stop = (0, start) if stop is None else (start, stop)
    return to_device(as_array(np.arange(start, stop, step, dtype=dtype)), device)


def linspace(
    start: Any,
    stop: Any,
    /,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: Any = None,
    device: Any = None,
) -> "Array":
    if holds_lazy_array([start, stop]):
        raise NotImplementedError("the ends must be numbers or NumPy's arrays")
    return to_device(as_array(np.linspace(start, stop, num, endpoint, dtype=dtype)), device)


def _diagonal(rows: int, columns: int) -> "Array":
    """Returns the number of each element's diagonal, which is positive above the main one."""
    return _array.operation("map", '"expr":["-","i1","i0"]', (rows, columns), np.int64, [])


def eye(
    n_rows: int, n_cols: int | None = None, /, k: int = 0, dtype: Any = None, *, device: Any = None
) -> "Array":
    return astype(
        _diagonal(n_rows, n_rows if n_cols is None else n_cols) == k, np.dtype(dtype), device=device
    )


def tril(x: Any, /, k: int = 0) -> "Array":
    x = as_array(x)
    return where(_diagonal(x.shape[-2:][0], x.shape[-1]) <= k, x, x.dtype.type(0))


def triu(x: Any, /, k: int = 0) -> "Array":
    x = as_array(x)
    return where(_diagonal(x.shape[-2:][0], x.shape[-1]) >= k, x, x.dtype.type(0))
