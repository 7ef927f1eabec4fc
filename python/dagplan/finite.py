"""Gives a plan that checks its results the graph in which to find the origin of a NaN."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from dagplan import _core
from dagplan.communicators import Comm, rank_in_program
from dagplan.watch.activity import Activity, Kind


class Suspect(NamedTuple):
    """The graph of a step that has failed the check."""

    text: bytes | None
    """It is JSON or bytecode, or None if the graph is unknown."""
    constants: Mapping[str, NDArray[Any]] = {}
    names: Mapping[str, str] = {}
    """The program's words for the plan's, as `dagplanPlannerRename` takes them."""


def diagnose(suspect: Callable[[], Suspect], step: object) -> None:
    """Raises a NotFiniteError, unless the step's results hold only intended infinities."""
    from dagplan import _planner

    # The search may take as long as planning does, and is no more a stall.
    with Activity(Kind.PLANNING):
        try:
            text, constants, names = suspect()
        except BaseException:
            # The other ranks have begun the search, and must learn that this one has no graph.
            with suppress(Exception):
                _planner.diagnose(step, None, {}, {})
            raise
        _planner.diagnose(step, text, constants, names)


def use_kept_graph(job: _core.Job, folders: Iterable[Path], comm: Comm | None) -> None:
    """Reads the graph that the plan may have now, since its folder need not last."""
    name = f"rank{0 if comm is None else comm.Get_rank()}.graph.mlirbc"
    text = None
    for folder in folders:
        with suppress(OSError):
            text = (folder / name).read_bytes()

    def suspect(is_alone: bool) -> Suspect:
        return Suspect(text, {}, {"rank 0": f"rank {rank_in_program()}"} if is_alone else {})

    job.set_diagnoser(partial(diagnose, partial(suspect, comm is None)))
