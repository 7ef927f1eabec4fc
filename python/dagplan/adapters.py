"""Makes unchanged grudge and mirgecom programs run on dagplan.

All that dagplan changes in other packages is here. Where it can, it changes what their classes and
functions do rather than their names, so it does not matter what a program has imported already.
"""

import json
import os
import runpy
import sys
import warnings
from contextlib import suppress
from functools import partial, reduce
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from dagplan.errors import Error
from dagplan.memory import MemoryUse
from dagplan.options import Options

_OPENCL_SET_UP = {
    "pyopencl": ("create_some_context", "CommandQueue"),
    "pyopencl.tools": ("ImmediateAllocator", "MemoryPool", "SVMAllocator", "SVMPool"),
}
_LAZY_MPI_CONTEXTS = ("MPIBasePytatoPyOpenCLArrayContext", "MPIPytatoArrayContextBase")


def _misfit(module: str, reason: str) -> Error:
    package = module.partition(".")[0]
    problem = "does not fit this version of" if find_spec(package) else "needs"
    return Error(
        f"dagplan {problem} {package}: {reason}. Its manual, in"
        " docs/guides/array-context.md, lists the versions that work"
    )


def require(module: str, name: str) -> Any:
    """What dagplan relies on in another package."""
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise _misfit(module, f"{module}.{name} is not available ({error})") from error


def _replace(module: str, name: str, replacement: object) -> None:
    require(module, name)
    setattr(sys.modules[module], name, replacement)


def introduce_to_grudge(context: type) -> None:
    """grudge decides by `isinstance` whether to reduce across ranks, and to exchange lazily."""
    if find_spec("grudge") is None:
        return
    exchange = require("grudge.trace_pair", "cross_rank_trace_pairs")
    tested = [name for name in _LAZY_MPI_CONTEXTS if name in exchange.__code__.co_names]
    if not tested:
        raise _misfit("grudge", "it chooses the lazy exchange in an unknown way")
    for name in ("MPIBasedArrayContext", "MPIPytatoArrayContext", *tested):
        require("grudge.array_context", name).register(context)


class _NumPyWithLazyExtremes:
    """NumPy, but `min` and `max` of a list also take lazy scalars, which cannot be compared."""

    def __getattr__(self, name: str) -> Any:
        if name in ("min", "max"):
            return partial(self._extreme, name)
        return getattr(np, name)

    @staticmethod
    def _extreme(name: str, values: Any, *args: Any, **kwargs: Any) -> Any:
        import pytato as pt

        if isinstance(values, list) and any(isinstance(value, pt.Array) for value in values):
            return reduce(pt.minimum if name == "min" else pt.maximum, values)
        return getattr(np, name)(values, *args, **kwargs)


def make_grudge_extremes_lazy() -> None:
    """The CEESD fork takes the extreme of a container's fields with NumPy, as for a norm."""
    with suppress(ImportError):
        vars(import_module("grudge.reductions"))["np"] = _NumPyWithLazyExtremes()


class _NoOpenCL:
    """Stands for the OpenCL objects that a program makes only to pass them to its context."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the program uses OpenCL ('{name}'), which dagplan.install() removed")


class _MemoryPool(MemoryUse, _NoOpenCL):
    """mirgecom logs the figures of a context's `allocator` if that is one of pyopencl's pools."""


def install(**options: Unpack[Options]) -> None:
    """From now on, constructing any OpenCL array context gives a dagplan one with `options`.

    `$DAGPLAN_OPTIONS` may hold more options, as a JSON object.
    """
    from dagplan.context.contexts import DagplanArrayContext, MPIDagplanArrayContext

    merged: Any = {**_environment_options(), **options}

    def construct(kind: type, *args: Any, **kwargs: Any) -> DagplanArrayContext:
        callback = kwargs.get("compile_trace_callback")
        if any(base.__name__ == "MPIBasedArrayContext" for base in kind.__mro__):
            comm = args[0] if args else kwargs["mpi_communicator"]
            context: DagplanArrayContext = MPIDagplanArrayContext(
                comm, compile_trace_callback=callback, **merged
            )
        else:
            context = DagplanArrayContext(compile_trace_callback=callback, **merged)
        context.allocator = _MemoryPool()
        return context

    introduce_to_grudge(MPIDagplanArrayContext)
    warnings.filterwarnings("ignore", "No device-parallel actx available")
    for name in ("PyOpenCLArrayContext", "PytatoPyOpenCLArrayContext"):
        require("arraycontext", name).__new__ = staticmethod(construct)
    if find_spec("mirgecom") is not None:
        require("arraycontext", "PytatoPyOpenCLArrayContext").register(DagplanArrayContext)
        # These are what `initialize_actx` calls to examine the device.
        _replace("mirgecom.simutil", "get_reasonable_memory_pool", _MemoryPool)
        _replace("mirgecom.array_context", "actx_class_is_pyopencl", lambda kind: False)
    if find_spec("pyopencl") is not None:
        _replace("pyopencl", "get_platforms", list)
        for module, names in _OPENCL_SET_UP.items():
            for name in names:
                _replace(module, name, _MemoryPool if name.endswith("Pool") else _NoOpenCL)


def _environment_options() -> dict[str, Any]:
    text = os.environ.get("DAGPLAN_OPTIONS") or "{}"
    try:
        return dict(json.loads(text))
    except (TypeError, ValueError):
        raise Error(f"DAGPLAN_OPTIONS must be a JSON object, but is {text!r}") from None


def run_script(argv: list[str]) -> None:
    """Runs `argv[0]` as `python -m mpi4py` would, after `install()`."""
    install()
    sys.argv = list(argv)
    sys.path[0] = str(Path(argv[0]).resolve().parent)
    # mirgecom insists on this module, which ends all ranks when one fails. It starts no MPI.
    launcher = import_module("mpi4py.run") if find_spec("mpi4py") else None
    try:
        runpy.run_path(argv[0], run_name="__main__")
    except BaseException as error:
        if launcher is not None:
            launcher.set_abort_status(error)
        raise
