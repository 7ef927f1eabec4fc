# REQUIRES: python-package
# RUN: python3 %s %t
"""Kernels keep within the caller's arrays: these touch pages that fault, and inputs are read-only.

Outputs are bound through the C API, since the package would allocate them itself.
"""

import ctypes
import mmap
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path

import dagplan
import graphs
import numpy as np
from choices import CPUS, DTYPES
from differential import steps
from differential.fuzzer import COLUMNS, LONG, ROWS, Fuzzer
from harness import FOLDER, compare, seeds, whole

libc = ctypes.CDLL(None)
runtime = ctypes.CDLL(Path(dagplan.__file__).parent / "lib" / "libdagplan-runtime.so")


class Array(ctypes.Structure):
    _fields_ = [("dtype", ctypes.c_int), ("axes", c_size_t), ("shape", c_void_p), ("at", c_void_p)]


def api(name, *arguments):
    function = getattr(runtime, "dagplan" + name)
    function.restype = c_void_p
    assert function(*arguments) is None, name


def fenced(value, at_end, access):
    room = -(-value.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, room + 2 * mmap.PAGESIZE), np.uint8)
    start = mmap.PAGESIZE + (room - value.nbytes) * at_end
    array = np.ndarray(value.shape, value.dtype, pages, start)
    array[...] = value
    for offset, length, rights in (0, pages.size, 0), (mmap.PAGESIZE, room, access):
        assert libc.mprotect(c_void_p(pages.ctypes.data + offset), c_size_t(length), rights) == 0
    return array


def run(function, inputs, at_end):
    job, rank = c_void_p(), c_void_p()
    api("JobLoad", byref(c_char_p(bytes(FOLDER / "plan"))), c_size_t(1), None, byref(job))
    api("JobGetRank", job, c_size_t(0), byref(rank))
    given = [fenced(np.asarray(inputs[name]), at_end, mmap.PROT_READ) for name in function.inputs]
    for k, array in enumerate(given):
        shape = np.array(array.shape, np.int64)
        view = Array(DTYPES.index(array.dtype), array.ndim, shape.ctypes.data, array.ctypes.data)
        api("RankBindInput", rank, c_size_t(k), byref(view))
    results = {
        name: fenced(np.ones(*spec), at_end, mmap.PROT_READ | mmap.PROT_WRITE)
        for name, spec in function.outputs.items()
    }
    for k, array in enumerate(results.values()):
        api(
            "RankBindOutput", rank, c_size_t(k), c_void_p(array.ctypes.data), c_size_t(array.nbytes)
        )
    api("JobStep", job)
    runtime.dagplanJobDestroy(job)
    return results


for seed in seeds(6):
    print("seed", seed, flush=True)
    builder = graphs.Builder()
    f = Fuzzer(builder, seed)
    for shape in None, (f.pick(*ROWS), f.pick(*COLUMNS)), (f.pick(*LONG) + f.between(-3, 3),):
        f.dtypes = [f.pick("float64", "float64", "float32", "int32", "int8", "complex128")]
        f.grow(steps.ALL, 10, shape)
    # Strided loads take whole vectors, which must not reach past the elements that are wanted.
    for stride in 2, 3, 4, -1, -2, -4:
        x = f.fresh((abs(stride) * f.between(40, 70) + 1,), constant=0)
        builder.output(x[::stride] + 1)
    # Neighbours share those loads, whether they are fewer than the stride or more.
    for stride in 2, 3, 4, -2, -3, -4:
        neighbours, span = f.between(2, 6), abs(stride) * f.between(40, 70) + 1
        dtype = f.pick("float64", "float32", "int16", "bool", "complex128")
        x = f.fresh((span + neighbours - 1,), dtype, constant=0)
        builder.output(sum(x[k : k + span][::stride] * 2**k for k in range(neighbours)))
    builder.save(FOLDER)
    function = dagplan.plan(FOLDER / "graph", keep=FOLDER / "plan", cpu=CPUS[seed % len(CPUS)])
    expected = graphs.run(builder.graph, builder.inputs)
    for at_end in False, True:
        compare(builder.graph, run(function, builder.inputs, at_end), expected)

# A result that ends at a page's end is not aligned for the stores that bypass the caches.
if "x86-64-v3" in CPUS:
    builder = graphs.Builder()
    for dtype in "float32", "float64":
        builder.output(builder.input(whole((2**22 + 3,), dtype)) * 2)
    builder.save(FOLDER)
    function = dagplan.plan(FOLDER / "graph", keep=FOLDER / "plan", cpu="znver3")
    expected = graphs.run(builder.graph, builder.inputs)
    for at_end in False, True:
        compare(builder.graph, run(function, builder.inputs, at_end), expected)
