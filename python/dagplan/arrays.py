"""Converts the user's values into the dense, aligned arrays that kernels read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagplan.errors import ArgumentError, check_name
from dagplan.gpus import gpu_of

DTYPES = {np.dtype(code) for code in "?bhilBHILfdFD"}


class ArraySpec(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __str__(self) -> str:
        return f"{self.dtype}{list(self.shape)}"


def host_view(value: Any, what: str) -> NDArray[Any]:
    # Only a subclass can have a mask. Checking that first avoids the slow import of `np.ma`.
    if type(value) is not np.ndarray and isinstance(value, np.ndarray) and np.ma.is_masked(value):
        raise ArgumentError(f"{what} has masked elements; give them a value with its filled()")
    try:
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            return np.from_dlpack(value)
        return np.asarray(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        cause = error if gpu_of(value) is None else "dagplan.array.from_dlpack takes a GPU's array"
        raise ArgumentError(f"{what} is not an array in the host's memory: {cause}") from error


def _dense(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    dense = np.asarray(array, dtype, order="C")
    return dense if dense.flags.aligned else dense.copy()


def as_constant(key: str, value: Any) -> NDArray[Any]:
    check_name("a constant", key)
    array = host_view(value, f"constant '{key}'")
    dtype = array.dtype.newbyteorder("=")
    if dtype not in DTYPES:
        raise ArgumentError(f"constant '{key}' has the dtype {array.dtype}, which graphs lack")
    return _dense(array, dtype)


def as_input(name: str, value: Any, spec: ArraySpec, is_stream: bool) -> NDArray[Any]:
    """Converts `value` if NumPy deems the cast safe, or if it is a Python scalar that fits."""
    if type(value) in (int, float, complex) and np.result_type(value, spec.dtype) == spec.dtype:
        try:
            value = np.array(value, spec.dtype)
        except OverflowError as error:
            raise ArgumentError(f"input '{name}': {error}") from None
    array = host_view(value, f"input '{name}'")
    shape = array.shape[:1] * is_stream + spec.shape
    if array.shape != shape or array.ndim < is_stream or not np.can_cast(array.dtype, spec.dtype):
        expected = f"a stream of {spec}" if is_stream else spec
        found = ArraySpec(array.shape, array.dtype) if array.dtype != object else type(value)
        raise ArgumentError(f"input '{name}': expected {expected}, found {found}")
    return _dense(array, spec.dtype)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Write-protects an array that only dagplan holds, to record that it will never change."""
    view: Any = array
    while isinstance(view, np.ndarray):
        view.setflags(write=False)
        view = view.base
    return array


def is_read_only(data: Any) -> bool:
    if not isinstance(data, np.ndarray) or data.flags.writeable:
        return False
    return not isinstance(data.base, np.ndarray) or is_read_only(data.base)
