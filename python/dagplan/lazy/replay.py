"""Saves a compiled function's graph and inputs, so that the command can run it with no solver."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from dagplan import _core
from dagplan.communicators import fail_on_all_ranks
from dagplan.errors import Error
from dagplan.export.graph import ExportedGraph
from dagplan.function import Function
from dagplan.gpus import wait_for
from dagplan.watch.ranks import world

_names_given: Counter[Path] = Counter()
_first_process = os.getpid()
# A file's name has at most 255 bytes, and a character may take 4.
_LONGEST_NAME = 48


def _name_of_process(has_comm: bool) -> str:
    """Tells this process from the others of its job, even if they share no communicator."""
    if os.getpid() == _first_process:
        if not has_comm and not _core.is_launched():
            return ""
        if (comm := world()) is not None:
            return f"-rank{comm.Get_rank()}"
    return f"-process{os.getpid()}"


def next_name(folder: Path, function: str, has_comm: bool) -> str:
    """Names a plan's folder within `folder`, which contexts and processes may share."""
    number = _names_given[folder.resolve()]
    _names_given[folder.resolve()] += 1
    return f"{number}-{function[:_LONGEST_NAME]}{_name_of_process(has_comm)}"


class Replay:
    """The files of one plan. The ranks of `comm` share a folder, named as their first one says."""

    def __init__(self, kept: Path, name: str, comm: Any) -> None:
        self._comm = comm
        self._rank = 0 if comm is None else comm.Get_rank()
        self._folder = kept.resolve() / "replay" / (name if comm is None else comm.bcast(name))
        self._has_inputs = False

    def save_graph(self, graph: ExportedGraph) -> None:
        """It is collective. Call it before planning, so that a fault there can be replayed too."""
        # An earlier run may have had more ranks, whose files would become part of the job.
        with fail_on_all_ranks(self._comm), self._writing():
            for name in ("graph", "inputs", "failed-inputs"):
                if self._rank == 0 and (self._folder / name).exists():
                    shutil.rmtree(self._folder / name)
        with fail_on_all_ranks(self._comm), self._writing():
            graph.save(self._folder / "graph")

    def call(self, function: Function, arguments: list[Any], fixed: Iterable[int]) -> list[Any]:
        """Calls the function, and saves the inputs of its first call and of any that fails."""
        try:
            if not self._has_inputs:
                self._save_inputs("inputs", function, arguments)
                self._has_inputs = True
        except BaseException as error:
            function._abandon(error)
            raise
        try:
            results = function._values(arguments, fixed)
            # The inputs would be gone by the time that a later wait found the failure.
            wait_for(results)
        except Error as error:
            # A full disk must not hide why the call failed.
            with suppress(Error):
                self._save_inputs("failed-inputs", function, arguments)
                error.add_note(f"The graph and the inputs of this call are in {self._folder}.")
            raise
        return results

    def _save_inputs(self, name: str, function: Function, arguments: Sequence[Any]) -> None:
        arrays: dict[str, Any] = dict(zip(function.inputs, arguments, strict=True))
        with self._writing():
            (self._folder / name).mkdir(parents=True, exist_ok=True)
            np.savez(self._folder / name / f"rank{self._rank}.npz", **arrays)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Error(f"keep cannot write in {self._folder}: {error.strerror}") from error
