"""Compiles and runs array programs. Importing it loads neither LLVM, pytato nor MPI."""

import importlib
from typing import TYPE_CHECKING, Any

from dagplan import affinity as affinity
from dagplan import checkpoints
from dagplan._core import version as _version
from dagplan.arrays import ArraySpec
from dagplan.communicators import core_share
from dagplan.errors import ArgumentError, Error, NotFiniteError, StallError
from dagplan.function import Function
from dagplan.options import Options, ProgramOptions, RunOptions
from dagplan.planning import compile, load, plan, statistics
from dagplan.watch.activity import report_step

if TYPE_CHECKING:
    from dagplan.adapters import install as install
    from dagplan.array.core import Array as Array
    from dagplan.array.jit import jit as jit
    from dagplan.context.contexts import DagplanArrayContext as DagplanArrayContext
    from dagplan.context.contexts import MPIDagplanArrayContext as MPIDagplanArrayContext
    from dagplan.saving.callbacks import Stopped as Stopped
    from dagplan.saving.checkpointer import Checkpointer as Checkpointer

__version__ = _version()

__all__ = [
    "ArgumentError",
    "ArraySpec",
    "Error",
    "Function",
    "NotFiniteError",
    "Options",
    "ProgramOptions",
    "RunOptions",
    "StallError",
    "checkpoints",
    "compile",
    "core_share",
    "load",
    "plan",
    "report_step",
    "statistics",
]

# These names are imported on first use, because they need other packages or take time to load.
# Each maps to the module that defines it, or to itself if it is a module.
_LAZY = {
    "Array": "dagplan.array.core",
    "Checkpointer": "dagplan.saving.checkpointer",
    "DagplanArrayContext": "dagplan.context.contexts",
    "MPIDagplanArrayContext": "dagplan.context.contexts",
    "Stopped": "dagplan.saving.callbacks",
    "array": "dagplan.array",
    "export": "dagplan.export",
    "install": "dagplan.adapters",
    "jit": "dagplan.array.jit",
    "placement": "dagplan.placement",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'dagplan' has no attribute '{name}'")
    module = importlib.import_module(_LAZY[name])
    return module if module.__name__ == f"dagplan.{name}" else getattr(module, name)
