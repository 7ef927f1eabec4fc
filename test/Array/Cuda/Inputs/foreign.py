"""Another library's GPU arrays, on streams of their own. The structs are those of dlpack.h."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint64, c_void_p, py_object

import driver
import numpy as np

driver.start()
READ_ONLY, IS_COPIED = 1, 2
Deleter = ctypes.CFUNCTYPE(None, c_void_p)
_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}


def _struct(**fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


Tensor = _struct(
    data=c_void_p,
    device=c_int32 * 2,
    ndim=c_int32,
    dtype=c_uint8 * 4,
    shape=POINTER(c_int64),
    strides=POINTER(c_int64),
    byte_offset=c_uint64,
)
STRUCTS = {
    b"dltensor": _struct(tensor=Tensor, context=c_void_p, deleter=Deleter),
    b"dltensor_versioned": _struct(
        version=c_int32 * 2, context=c_void_p, deleter=Deleter, flags=c_uint64, tensor=Tensor
    ),
}
_USED = {name: b"used_" + name for name in STRUCTS}


def _api(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((f"PyCapsule_{name}", ctypes.pythonapi))


_new = _api("New", py_object, c_void_p, c_char_p, c_void_p)
_name = _api("GetName", c_char_p, py_object)
_pointer = _api("GetPointer", c_void_p, py_object, c_char_p)
_rename = _api("SetName", ctypes.c_int, py_object, c_char_p)
# The structs must outlive whatever borrows them.
_producers = []


def order(first, then):
    event = driver.make("cuEventCreate", 2)
    driver.call("cuEventRecordWithFlags", event, first, 0)
    driver.call("cuStreamWaitEvent", then, event, 0)


class Producer:
    """Holds `view` of `values`. Their upload is only queued, and the last deleter frees them."""

    owns_memory = True

    def __init__(self, values, view=lambda a: a, stream=None, is_old=False):
        self.stream, self.is_old, self.deletions = stream or driver.stream(), is_old, 0
        self.address = driver.make("cuMemAlloc_v2", max(values.nbytes, 1))
        self.write(values)
        own = view(values)
        strides = [each // own.itemsize for each in own.strides]
        lists = [(c_int64 * own.ndim)(*each) for each in (own.shape, strides)]
        dtype = _CODES[own.dtype.kind], 8 * own.itemsize, 1, 0
        offset = own.ctypes.data - values.ctypes.data
        self.tensor = Tensor(self.address, (2, 0), own.ndim, dtype, *lists, offset)
        self.exports = []
        _producers.append(self)

    def write(self, values):
        source = driver.pinned(values).ctypes.data if values.size else 0
        driver.call("cuMemcpyAsync", self.address, source, values.nbytes, self.stream)

    def _delete(self, _):
        self.deletions += 1
        driver.call("cuStreamSynchronize", self.stream)
        if self.owns_memory and self.deletions == len(self.exports):
            driver.call("cuMemFree_v2", self.address)

    def __array__(self, *args, **kwargs):
        raise TypeError("no implicit copy to the host")

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream=None, **newer):
        if self.is_old and newer:
            raise TypeError("unexpected keyword")
        order(self.stream, stream or 1)
        self.name = b"dltensor" if self.is_old else b"dltensor_versioned"
        version = {} if self.is_old else {"version": (1, 0)}
        managed = STRUCTS[self.name](tensor=self.tensor, deleter=Deleter(self._delete), **version)
        self.exports.append(managed)
        return _new(ctypes.addressof(managed), self.name, None)


class Consumer:
    """Takes a capsule of `array`, and queues a copy of its data to `seen` on `reader`."""

    def __init__(self, array, reader, **request):
        capsule = array.__dlpack__(**request)
        name = _name(capsule)
        self.managed = STRUCTS[name].from_address(_pointer(capsule, name))
        _rename(capsule, _USED[name])
        tensor = self.managed.tensor
        self.address, self.reader = tensor.data + tensor.byte_offset, reader
        self.description = [*tensor.device], tensor.shape[: tensor.ndim], [*tensor.dtype]
        self.seen = driver.pinned(np.zeros(array.shape, array.dtype))
        driver.call("cuMemcpyAsync", self.seen.ctypes.data, self.address, array.nbytes, reader)

    def drop(self):
        self.managed.deleter(ctypes.addressof(self.managed))

    def values(self):
        driver.call("cuStreamSynchronize", self.reader)
        return self.seen.tolist()
