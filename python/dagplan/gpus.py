"""Moves values between the host and GPUs. A value is a NumPy array, or a `GpuArray`."""

import weakref
from collections.abc import Iterable
from functools import cache
from typing import Any

from numpy.typing import NDArray

from dagplan import _core
from dagplan._core import GpuArray as GpuArray
from dagplan.watch.activity import Activity, Kind

Value = NDArray[Any] | GpuArray
GpuOptions = tuple[tuple[str, Any], ...]
"""The options that make a plan for some GPUs. They are empty for the CPU."""

# These are DLPack's numbers for the host, and for CUDA's own and its managed memory.
DLPACK_CPU, DLPACK_CUDA, _DLPACK_MANAGED = 1, 2, 13

_uploads: dict[int, tuple[weakref.ref[NDArray[Any]], GpuArray]] = {}


@cache
def gpu(ordinal: int) -> _core.Gpu:
    return _core.Gpu(ordinal)


def gpu_of(array: Any) -> int | None:
    """Returns the GPU that holds any library's array, as DLPack tells it."""
    if not hasattr(type(array), "__dlpack_device__"):
        return None
    try:
        kind, ordinal = array.__dlpack_device__()
    except (BufferError, RuntimeError, TypeError, ValueError):
        # DLPack cannot describe the array, but NumPy may still convert it.
        return None
    return int(ordinal) if kind in (DLPACK_CUDA, _DLPACK_MANAGED) else None


def borrow_memory(producer: Any) -> tuple[GpuArray, tuple[list[int], list[int], int] | None]:
    """Shares another library's array on a GPU, and returns it with None if it is dense.

    Otherwise it returns the range of its memory, with its shape, strides and first position there.
    """
    own = gpu(int(producer.__dlpack_device__()[1]))
    try:
        capsule = producer.__dlpack__(stream=own.stream, max_version=(1, 0))
    except TypeError:
        capsule = producer.__dlpack__(stream=own.stream)
    return own.borrow(capsule)


def on_host(value: Value) -> NDArray[Any]:
    """Returns a NumPy array itself, or waits for a GPU's array and copies it."""
    if not isinstance(value, GpuArray):
        return value
    with Activity(Kind.COPYING):
        return value.download()


def moved(value: Value, ordinal: int | None) -> Value:
    """Returns `value` itself if it is on that GPU, or else a copy. None stands for the host."""
    if ordinal is None:
        return on_host(value)
    if not isinstance(value, GpuArray):
        return gpu(ordinal).upload(value)
    return value if value.gpus[0] == ordinal else value.copy(gpu(ordinal))


def uploaded_once(job: _core.Job, index: int, value: Value) -> Value:
    """Returns a GPU's copy of a value that never changes, for an input of `job`.

    The copy lasts as long as the value. A scalar is not worth keeping.
    """
    if isinstance(value, GpuArray) or value.ndim == 0:
        return value
    key, uploads = id(value), _uploads
    if key not in uploads:
        uploads[key] = weakref.ref(value, lambda _: uploads.pop(key, None)), job.place(index, value)
    return uploads[key][1]


def wait_for(values: Iterable[Any]) -> None:
    """Waits for the GPUs that compute any of `values`, and raises the errors of their work."""
    found = [each for each in values if isinstance(each, GpuArray)]
    for ordinal in {each.gpus[0] for each in found}:
        gpu(ordinal).wait()
    for each in found:
        each.confirm()


def options_for(values: Iterable[Any]) -> GpuOptions:
    """Returns the options that compute where the largest of those values on GPUs lies."""
    found = [each for each in values if isinstance(each, GpuArray)]
    if not found:
        return ()
    largest = max(found, key=lambda each: each.nbytes)
    own = ("target", "cuda"), ("gpus", tuple(largest.gpus))
    if len(largest.gpus) == 1:
        return own
    return *own, ("devices", len(largest.gpus)), ("page_bytes", largest.page_bytes)
