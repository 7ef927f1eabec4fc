"""Turns call stacks into the places of a program that a reader would recognise."""

import dis
import sys
import sysconfig
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dagplan import _array
from dagplan.export.annotations import is_library
from dagplan.watch.activity import Frame

_INSTALLED = tuple(f"{sysconfig.get_path(name)}/" for name in ("stdlib", "purelib", "platlib"))
# These packages only pass operations on, so their lines say nothing about the solver.
_PLUMBING = ("dagplan", "arraycontext", "pytato", "pytools", "pymbolic", "numpy")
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
    begins_trace: bool

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.line} ({self.function})"


@lru_cache(maxsize=1 << 16)
def place_of(frame: Frame) -> Place:
    code, line = _array.code_and_line(*frame)
    file, name = code.co_filename, code.co_name
    packages = (sys.modules.get(package) for package in _PLUMBING)
    folders = tuple(f"{path}/" for each in packages for path in getattr(each, "__path__", ()))
    is_plumbing = (
        file.startswith((*folders, "<frozen"))
        # Of generated code, operators are plumbing, but a mechanism's reaction rates are not.
        or (file.startswith("<") and name.startswith(("_", "<")) and name != "<module>")
        or file in (_INSTALLED[0] + each for each in _STANDARD_PLUMBING)
    )
    if name.startswith("__"):
        name = code.co_qualname.rpartition("<locals>.")[2]
    is_own = not (is_library(file) or file.startswith(_INSTALLED))
    begins_trace = is_plumbing and code.co_qualname == "Trace.__init__"
    return Place(file, line, name, code.co_firstlineno, is_own, is_plumbing, begins_trace)


def telling_places(frames: Sequence[Frame]) -> list[Place]:
    """Returns the places that are not plumbing, outermost first."""
    return [place for place in map(place_of, frames) if not place.is_plumbing]


def own_place(frames: Sequence[Frame]) -> Place | None:
    """Returns the innermost line of the program's own code, or else that of a library."""
    places = telling_places(frames)[::-1]
    return next((place for place in places if place.is_own), places[0] if places else None)


def describe(frames: Sequence[Frame]) -> str:
    """Names the program's innermost line, and the line of a library that it has reached."""
    if (own := own_place(frames)) is None:
        return "an unknown line"
    innermost = telling_places(frames)[-1]
    return str(own) if own == innermost else f"{own}, within {innermost}"


@lru_cache(maxsize=1 << 14)
def describe_stack(stack: int) -> str:
    return describe(_array.frames_of(stack))


@lru_cache(maxsize=1 << 14)
def mpi_call_at(frame: Frame) -> str | None:
    """Returns the name of the blocking method of mpi4py that the frame is calling, if any.

    Such a method has no frame of its own, so it is recognised by its name in the caller's code.
    """
    code, _ = _array.code_and_line(*frame)
    if "mpi4py.MPI" not in sys.modules or not any(map(_is_mpi_call, code.co_names)):
        return None
    before = [each for each in dis.get_instructions(code) if each.offset <= frame[1]]
    if not before or "CALL" not in before[-1].opname or (call := before[-1].positions) is None:
        return None
    # The callee is the last attribute whose text starts where that of the call does.
    for each in reversed(before):
        at = each.positions
        is_attribute = each.opname in ("LOAD_ATTR", "LOAD_METHOD")
        if is_attribute and at and (at.lineno, at.col_offset) == (call.lineno, call.col_offset):
            return str(each.argval) if _is_mpi_call(each.argval) else None
    return None


def _is_mpi_call(name: str) -> bool:
    return name.lower() in _MPI_CALLS or name in _MPI_SET_UP
