"""Says where a lazy array lies, moves it, and exchanges it with other libraries by DLPack."""

import operator
import re
from typing import TYPE_CHECKING, Any

from dagplan import _array, _core, gpus
from dagplan._array import Handle
from dagplan.gpus import DLPACK_CPU, DLPACK_CUDA, GpuArray, Value
from dagplan.lazy.planner import Planner

if TYPE_CHECKING:
    from dagplan.array.core import Array

HOST = "cpu"
# The protocol has these numbers for CUDA's legacy default stream, and for "do not synchronize".
_DEFAULT_STREAM, _NO_STREAM = 1, -1


def ordinal_of(device: Any) -> int | None:
    """Returns the GPU that a device names, or None for the host."""
    if found := isinstance(device, str) and re.fullmatch(r"cuda:([0-9]{1,4})", device):
        return int(found[1])
    if device != HOST:
        raise ValueError(f"a device is {HOST!r} or a GPU such as 'cuda:0', not {device!r}")
    return None


def device_of(array: Handle) -> str:
    """An array without a value has the device of the data that it is computed from."""
    if not _core.gpu_array_count():
        return HOST
    options = dict(gpus.options_for(_array.Graph([array], False).data()))
    return f"cuda:{options['gpus'][0]}" if options else HOST


def _value_on(array: Handle, ordinal: int | None = None) -> Value:
    """Returns the array's value. If that must be computed, the GPU `ordinal` does it."""
    if (value := _array.value(array)) is not None:
        return value
    options = () if ordinal is None else (("target", "cuda"), ("gpus", (ordinal,)))
    return Planner.evaluate_anywhere([array], gpu_options=options)[0]


def to_device(array: "Array", device: Any) -> "Array":
    """Within a compiled function it does nothing, since the function's target decides."""
    if device is None:
        return array
    ordinal = ordinal_of(device)
    if _array.current_trace() or device == device_of(array):
        return array
    own = _array.data(gpus.moved(_value_on(array, ordinal), ordinal))
    own._is_scalar, own._tags = array._is_scalar, array._tags
    return own


def dlpack_device(array: Handle) -> tuple[int, int]:
    """It evaluates the array, since that decides where the value lies."""
    value = None if _array.needs_argument(array) else _value_on(array)
    return (DLPACK_CUDA, value.gpus[0]) if isinstance(value, GpuArray) else (DLPACK_CPU, 0)


def _stream_to_order(stream: Any) -> int:
    """Returns the consumer's CUstream, or 0 if none is to wait."""
    number = _DEFAULT_STREAM if stream is None else operator.index(stream)
    if number == 0 or not _NO_STREAM <= number < 1 << 64:
        raise ValueError(f"{stream} is no CUDA stream of DLPack, whose default stream is 1")
    return max(number, 0)


def export(array: Handle, stream: Any, max_version: Any, dl_device: Any, copy: bool | None) -> Any:
    """Returns the capsule of `__dlpack__`."""
    own = value = _value_on(array)
    if dl_device is not None:
        kind, ordinal = dl_device
        if kind != DLPACK_CUDA and (kind, ordinal) != (DLPACK_CPU, 0):
            raise BufferError(f"the array cannot be exported to DLPack's device {dl_device}")
        if copy is False and (kind, ordinal) != dlpack_device(array):
            raise BufferError("the array cannot be exported to another device without a copy")
        value = gpus.moved(own, ordinal if kind == DLPACK_CUDA else None)
    if isinstance(value, GpuArray):
        number = _stream_to_order(stream)
        value = value.copy() if copy and value is own else value
        return value.lend(number, value is not own, max_version)
    # The host's memory is copied unless that is forbidden, since a consumer may ignore that it is
    # read-only. Older versions of the protocol cannot even mark it so.
    if value is own:
        value = value.view() if copy is False else value.copy()
    if copy is False or (not copy and max_version is not None and max_version >= (1, 0)):
        value.setflags(write=False)
    given = {"stream": stream, "max_version": max_version, "dl_device": dl_device, "copy": copy}
    return value.__dlpack__(**{key: each for key, each in given.items() if each is not None})


def _gathered(memory: GpuArray, shape: list[int], strides: list[int], first: int) -> Value:
    """Returns a dense copy of the strided array that lies in `memory`."""
    terms = "".join(f',["*","i{axis}",{stride}]' for axis, stride in enumerate(strides))
    positions = _array.operation("map", f'"expr":["+",{first}{terms}]', shape, "int64", [])
    return _value_on(_array.index(_array.data(memory), [positions]), memory.gpus[0])


def borrow(producer: Any, copy: bool | None = None) -> Value:
    """Returns the value of another library's array on a GPU, which it shares if it can."""
    memory, layout = gpus.borrow_memory(producer)
    if layout is None:
        return memory.copy() if copy else memory
    if copy is False:
        raise BufferError("the array is not dense in C order, so it cannot be shared")
    return _gathered(memory, *layout)
