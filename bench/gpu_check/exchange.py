"""Passes arrays between dagplan and another library on a GPU, and compares them with NumPy's."""

import ctypes
import sys
from importlib import import_module
from typing import Any

import dagplan.array as xp
import numpy as np

from .checks import NO_GPU
from .time_loop import START, advance, cached_step

ROUNDS = 20


def open_library(name: str) -> Any:
    """Returns the library's namespace, once that has computed on the GPU without dagplan."""
    try:
        library = import_module("jax.numpy" if name == "jax" else name)
        device = import_module(name).devices("gpu")[0] if name == "jax" else "cuda"
        ones = library.ones(2) if name == "cupy" else library.ones(2, device=device)
        (ones * 0.5).tolist()
    except Exception as error:
        print(f"{name} {NO_GPU}: {error}")
        sys.exit()
    return library


def address_of(array: Any) -> int | None:
    """The address of the data is the first field of DLPack's struct."""
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    capsule = array.__dlpack__()
    tensor = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
    return ctypes.c_void_p.from_address(tensor).value


def main(arch: str, name: str) -> None:
    library, step = open_library(name), cached_step(arch)
    start = xp.asarray(START)
    u, v = step(start, start, 0.05)
    expected = advance(START, START, 0.05)
    if address_of(xp.from_dlpack(library.from_dlpack(u), copy=False)) != address_of(u):
        sys.exit(f"an array was copied on its way to {name} and back")
    # The host never waits, and each side drops arrays that the other's queued work still reads.
    for _ in range(ROUNDS):
        u, v = step(xp.from_dlpack(library.from_dlpack(u) * 0.5, copy=False), v, 0.05)
        expected = advance(expected[0] * 0.5, expected[1], 0.05)
    np.testing.assert_allclose(library.from_dlpack(u).tolist(), expected[0], 0, 1e-12)


if __name__ == "__main__":
    main(*sys.argv[1:])
