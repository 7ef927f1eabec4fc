"""Turns call stacks into the places of a program that a reader would recognise."""

import dis
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import NamedTuple

import numpy as np

from dagplan import _array
from dagplan.export.annotations import is_library
from dagplan.watch.activity import Frame

_INSTALLED = tuple(f"{sysconfig.get_path(name)}/" for name in ("stdlib", "purelib", "platlib"))
# These packages only pass operations on, so their lines say nothing about the solver.
_PLUMBING = ("dagplan", "arraycontext", "pytato", "pytools", "pymbolic", "numpy", "mpi4py")
_STANDARD_PLUMBING = ("functools.py", "contextlib.py", "runpy.py", "threading.py")
_MPI_CALLS = {
    *("allgather", "allgatherv", "allreduce", "alltoall", "alltoallv", "alltoallw", "barrier"),
    *("bcast", "exscan", "gather", "gatherv", "mprobe", "probe", "recv", "reduce", "scan"),
    *("reduce_scatter", "reduce_scatter_block", "scatter", "scatterv", "send", "sendrecv"),
    *("sendrecv_replace", "ssend", "wait", "waitall", "waitany", "waitsome"),
}
_MPI_SET_UP = {"Create", "Create_cart", "Dup", "Fence", "Finalize", "Split", "Split_type"}


class Place(NamedTuple):
    file: str
    line: int
    function: str
    first_line: int
    """The line at which the function is defined."""
    is_own: bool
    """Whether it is the program's own code, and no library's."""
    is_plumbing: bool
    is_standard: bool
    """Whether it is in Python's standard library."""
    begins_trace: bool

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.line} ({self.function})"


def _folders_of(*packages: str) -> tuple[str, ...]:
    modules = map(sys.modules.get, packages)
    return tuple(f"{path}/" for each in modules for path in getattr(each, "__path__", ()))


@lru_cache(maxsize=1 << 16)
def place_of(frame: Frame) -> Place:
    return _place_in(*_array.code_and_line(*frame))


def _place_in(code: CodeType, line: int) -> Place:
    file, name = code.co_filename, code.co_name
    is_plumbing = (
        file.startswith((*_folders_of(*_PLUMBING), "<frozen"))
        # Of generated code, operators are plumbing, but a mechanism's reaction rates are not.
        or (file.startswith("<") and name.startswith(("_", "<")) and name != "<module>")
        or file in (_INSTALLED[0] + each for each in _STANDARD_PLUMBING)
    )
    if name.startswith("__"):
        name = code.co_qualname.rpartition("<locals>.")[2]
    is_own = not (is_library(file) or file.startswith(_INSTALLED))
    begins_trace = is_plumbing and code.co_qualname == "Trace.__init__"
    is_standard = file.startswith(_INSTALLED[0]) and "-packages/" not in file
    kind = is_own, is_plumbing, is_standard
    return Place(file, line, name, code.co_firstlineno, *kind, begins_trace)


def _own_and_innermost(places: Iterable[Place]) -> list[Place]:
    """Returns the innermost line of the program's own code, and that of a library below it."""
    telling = [place for place in places if not place.is_plumbing]
    own = [place for place in telling if place.is_own]
    return list(dict.fromkeys(own[-1:] + telling[-1:]))


def _describe(places: Iterable[Place]) -> str:
    return ", within ".join(map(str, _own_and_innermost(places))) or "an unknown line"


def own_place(frames: Sequence[Frame]) -> Place | None:
    """Returns the innermost line of the program's own code, or else that of a library."""
    return next(iter(_own_and_innermost(map(place_of, frames))), None)


def runs_program(frames: Sequence[Frame]) -> bool:
    """Tells a thread at work from one that has ended, or is idle in a pool."""
    return not all(place.is_plumbing or place.is_standard for place in map(place_of, frames))


def describe(frames: Sequence[Frame]) -> str:
    """Names the program's innermost line, and the line of a library that it has reached."""
    return _describe(map(place_of, frames))


def describe_origin(error: BaseException) -> str:
    """Describes the frames in which `error` was raised."""
    frames = traceback.walk_tb(error.__traceback__)
    return _describe(_place_in(frame.f_code, line) for frame, line in frames)


@lru_cache(maxsize=1 << 14)
def describe_stack(stack: int) -> str:
    return describe(_array.frames_of(stack))


def mpi_call_in(frames: Sequence[Frame]) -> str | None:
    """Returns the name of the blocking method of mpi4py that the frames are in, if any."""
    if "mpi4py.MPI" not in sys.modules or (innermost := place_of(frames[-1])).is_standard:
        return None
    # Some of mpi4py's communicators, such as the one that mirgecom uses, are written in Python.
    if innermost.file.startswith(mpi4py := _folders_of("mpi4py")):
        own = (each.function for each in map(place_of, frames) if each.file.startswith(mpi4py))
        return next(filter(_is_mpi_call, own), None)
    if innermost.file.startswith(_folders_of("numpy")):
        return None
    function, offset = frames[-1]
    return _mpi_calls_of(function).get(offset)


@lru_cache(maxsize=1 << 12)
def _mpi_calls_of(function: int) -> dict[int, str]:
    """A compiled method has no frame, so it is recognised by its name in the caller's bytecode."""
    code, _ = _array.code_and_line(function, 0)
    if not any(map(_is_mpi_call, code.co_names)):
        return {}
    calls: dict[int, str] = {}
    # The callee is the last attribute whose text starts where that of the call does.
    attributes: dict[object, str] = {}
    owner = ""
    for each in dis.get_instructions(code):
        start = each.positions and (each.positions.lineno, each.positions.col_offset)
        if each.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            # Neither `np.add.reduce` nor `os.wait` waits for a rank.
            is_other = owner in sys.stdlib_module_names or isinstance(vars(np).get(owner), np.ufunc)
            attributes[start] = "" if is_other else each.argval
        elif "CALL" in each.opname and _is_mpi_call(name := attributes.get(start, "")):
            calls[each.offset] = name
        if each.opname != "EXTENDED_ARG":
            owner = each.argval if isinstance(each.argval, str) else ""
    return calls


def _is_mpi_call(name: str) -> bool:
    return name.lower().removeprefix("neighbor_") in _MPI_CALLS or name in _MPI_SET_UP
