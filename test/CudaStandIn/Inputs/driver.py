"""Calls the stand-in directly, for the tests of the stand-in itself."""

import ctypes
import os
import sys
import tempfile
import traceback
from ctypes import byref, c_char_p, c_uint64

import numpy as np

HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"
library = None


class DriverError(Exception):
    pass


def call(name, *arguments):
    words = [c_uint64(each) if isinstance(each, int) else each for each in arguments]
    if status := getattr(library, name)(*words):
        text = c_char_p()
        library.cuGetErrorName(status, byref(text))
        raise DriverError(f"{name}: {text.value.decode()}")


def make(name, *arguments):
    result = c_uint64()
    call(name, byref(result), *arguments)
    return result.value


def enter(device=0):
    call("cuCtxPushCurrent_v2", make("cuDevicePrimaryCtxRetain", device))


def stream():
    return make("cuStreamCreate", 1)


def pinned(values):
    """A copy that the host and the devices share."""
    address = make("cuMemHostAlloc", values.nbytes, 3)
    memory = (ctypes.c_char * values.nbytes).from_address(address)
    array = np.frombuffer(memory, values.dtype).reshape(values.shape)
    array[...] = values
    return array


def function(ptx, name="test"):
    module = make("cuModuleLoadDataEx", ptx.encode(), 0, None, None)
    return make("cuModuleGetFunction", module, name.encode())


def launch(kernel, queue, *arguments, grid=1, block=32, shared=0):
    words = [c_uint64(each if isinstance(each, int) else each.ctypes.data) for each in arguments]
    pointers = (ctypes.c_void_p * len(words))(*map(ctypes.addressof, words))
    call("cuLaunchKernel", kernel, grid, 1, 1, block, 1, 1, shared, queue, pointers, None)


def run(kernel, *arguments, **shape):
    queue = stream()
    launch(kernel, queue, *arguments, **shape)
    call("cuStreamSynchronize", queue)


def start(**settings):
    global library
    os.environ.update({f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()})
    library = ctypes.CDLL("libcuda.so.1")
    call("cuInit", 0)
    enter()


def apart(action, checks_leaks=False, **settings):
    """Runs `action` on a fresh driver, and gives the exit status and all complaints."""
    with tempfile.TemporaryFile("w+") as errors:
        if not (child := os.fork()):
            os.dup2(errors.fileno(), 2)
            try:
                start(**settings)
                action()
            except Exception as error:
                traceback.print_exception(error, limit=0 if type(error) is DriverError else None)
            sys.stderr.flush()
            ctypes.CDLL(None).exit(0) if checks_leaks else os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        errors.seek(0)
        return status, errors.read()
