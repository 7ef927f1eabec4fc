"""Makes unchanged grudge and mirgecom programs run on dagplan.

Where it can, `install` changes what the libraries' classes and functions do rather than what their
names refer to, so it does not matter what a program has imported already.
"""

import json
import os
import warnings
from importlib.util import find_spec
from typing import Any, Unpack

from dagplan.errors import Error
from dagplan.lazy.planner import Planner
from dagplan.libraries import patch, register_with_grudge, require
from dagplan.memory import MemoryUse
from dagplan.saving import defaults

_OPENCL_SET_UP = {
    "pyopencl": ("create_some_context", "CommandQueue"),
    "pyopencl.tools": ("ImmediateAllocator", "MemoryPool", "SVMAllocator", "SVMPool"),
}


class _NoOpenCL:
    """Replaces the OpenCL objects that a program creates only to pass them to its context."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the program uses OpenCL ('{name}'), which dagplan.install() removed")


class _MemoryPool(MemoryUse, _NoOpenCL):
    """Replaces pyopencl's memory pools, so that mirgecom logs dagplan's memory use."""


def install(**options: Unpack[defaults.ContextOptions]) -> None:
    """Makes the constructors of all OpenCL array contexts return a dagplan one with `options`.

    `$DAGPLAN_OPTIONS` may hold more options, as a JSON object.
    """
    from dagplan.context.contexts import DagplanArrayContext, MPIDagplanArrayContext

    merged: Any = {**environment_options(), **Planner.defaults, **defaults.of_process, **options}
    merged |= defaults.set_for_process(merged)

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

    register_with_grudge(MPIDagplanArrayContext)
    warnings.filterwarnings("ignore", "No device-parallel actx available")
    for name in ("PyOpenCLArrayContext", "PytatoPyOpenCLArrayContext"):
        require("arraycontext", name).__new__ = staticmethod(construct)
    if find_spec("mirgecom") is not None:
        require("arraycontext", "PytatoPyOpenCLArrayContext").register(DagplanArrayContext)
        # mirgecom's `initialize_actx` calls these two functions to examine the device.
        patch("mirgecom.simutil", "get_reasonable_memory_pool", _MemoryPool)
        patch("mirgecom.array_context", "actx_class_is_pyopencl", lambda kind: False)
    if find_spec("pyopencl") is not None:
        patch("pyopencl", "get_platforms", list)
        for module, names in _OPENCL_SET_UP.items():
            for name in names:
                patch(module, name, _MemoryPool if name.endswith("Pool") else _NoOpenCL)


def environment_options() -> dict[str, Any]:
    text = os.environ.get("DAGPLAN_OPTIONS") or "{}"
    try:
        return dict(json.loads(text))
    except (TypeError, ValueError):
        raise Error(f"DAGPLAN_OPTIONS must be a JSON object, but is {text!r}") from None
