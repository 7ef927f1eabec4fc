"""Makes a Function from pytato arrays, from a graph, or from a plan on disk."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from dagplan import _core
from dagplan.arrays import as_constant, host_view
from dagplan.communicators import Comm, duplicate, fail_on_all_ranks
from dagplan.errors import ArgumentError, Error, check_options
from dagplan.finite import use_kept_graph
from dagplan.folders import temporary_folder
from dagplan.function import Function
from dagplan.gpu_arch import with_gpu_arch
from dagplan.options import (
    Options,
    PathLike,
    RunOptions,
    as_path,
    encode_path,
    planner_options,
    planner_sizes,
    run_arguments,
)
from dagplan.watch.activity import Activity, Kind, Loaded, announce

if TYPE_CHECKING:
    from dagplan.export import ExportedGraph

_totals = {"plans": 0, "seconds": 0.0}


def statistics() -> dict[str, float]:
    """Returns how many `plans` this process has made, and in how many `seconds`."""
    return dict(_totals)


def function_of(
    job: _core.Job,
    folder: Path,
    comm: Comm | None,
    report: dict[str, Any] | None = None,
    is_from_cache: bool = False,
) -> Function:
    """Wraps the job that has just been loaded from `folder`."""
    if job.rank_count > 1:
        raise ArgumentError(f"the plan has {job.rank_count} ranks, so it needs comm= of that size")
    function = Function(job, folder, report)
    announce(Loaded(function, job, folder, comm, is_from_cache))
    return function


def _folder_of_rank(folder: Path, comm: Comm | None) -> Path:
    """Finds this rank's plan in a folder of several, as `keep` writes with a communicator."""
    if comm is None or (folder / "plan.json").exists():
        return folder
    own = folder / f"rank{comm.Get_rank()}"
    return own if own.is_dir() else folder


def load(
    path: PathLike | Sequence[PathLike], *, comm: Comm | None = None, **options: Unpack[RunOptions]
) -> Function:
    """Loads a plan's folder, or the folders of ranks planned apart. `comm` makes it collective."""
    with fail_on_all_ranks(comm):
        check_options("load", options, RunOptions.__annotations__)
        paths = [path] if isinstance(path, str | bytes | os.PathLike) else path
        folders = [_folder_of_rank(as_path(each), comm) for each in paths]
        arguments = run_arguments(options)
    with Activity(Kind.PLANNING):
        job = _core.Job(list(map(os.fsencode, folders)), duplicate(comm), *arguments)
        if options.get("check"):
            use_kept_graph(job, folders, comm)
        own = comm.Get_rank() if comm is not None and len(folders) == comm.Get_size() else 0
        return function_of(job, folders[own], comm)


def _to_json(value: object) -> object:
    if not isinstance(value, np.ndarray | np.generic):
        raise ArgumentError(f"a {type(value).__name__} in the graph is not JSON serializable")
    return host_view(value, "an array in the graph").tolist()


def _source(
    graph: Mapping[str, Any] | PathLike, comm: Comm | None
) -> tuple[list[bytes], bytes | None]:
    """Returns either the graph's paths or its JSON text."""
    if isinstance(graph, Mapping):
        place = {} if comm is None else {"rank": comm.Get_rank(), "world_size": comm.Get_size()}
        return [], json.dumps({**graph, **place}, separators=(",", ":"), default=_to_json).encode()
    if isinstance(graph, str) and graph.lstrip("\ufeff \t\r\n").startswith("{"):
        return [], graph.encode()
    return [encode_path(graph)], None


def plan(
    graph: Mapping[str, Any] | PathLike,
    constants: Mapping[str, Any] | None = None,
    *,
    comm: Comm | None = None,
    sizes: Mapping[str, int] | None = None,
    **options: Unpack[Options],
) -> Function:
    """Compiles a graph: a dict, its JSON text, or the path of a file or folder.

    `constants` holds the arrays that the nodes of a dict or a text name by `key`. With `comm`,
    the call is collective and each rank gives its own graph.
    """
    from dagplan import _planner

    start = time.perf_counter()
    if options.get("check") and options.get("with_graph") is None:
        options["with_graph"] = True
    with Activity(Kind.PLANNING), ExitStack() as stack:
        with fail_on_all_ranks(comm):
            source = _source(graph, comm)
            arrays = {key: as_constant(key, value) for key, value in (constants or {}).items()}
            settings = planner_sizes(sizes or {}), planner_options(with_gpu_arch(options))
            arguments = run_arguments(options)
            if (keep := options.get("keep")) is None:
                folder = stack.enter_context(temporary_folder()) / "plan"
            else:
                folder = as_path(keep) / ("" if comm is None else f"rank{comm.Get_rank()}")
        peers = duplicate(comm)
        threads = int(options.get("threads") or 0)
        report = _planner.plan(*source, arrays, *settings, threads, peers, os.fsencode(folder))
        job = _core.Job([os.fsencode(folder)], peers, *arguments)
        if options.get("check"):
            use_kept_graph(job, [folder], comm)
        _totals["plans"] += 1
        _totals["seconds"] += time.perf_counter() - start
        return function_of(job, folder, comm, json.loads(report))


def compile(
    outputs: Mapping[str, Any],
    *,
    comm: Comm | None = None,
    sizes: Mapping[str, int] | None = None,
    **options: Unpack[Options],
) -> Function:
    """Compiles named pytato arrays into a function of their placeholders.

    `sizes` gives each size parameter its value, which for an extent of wrapped data is optional.
    With `comm`, the call is collective.
    """
    from dagplan.export import export_graph

    return plan_exported(export_graph(outputs, comm=comm), comm=comm, sizes=sizes, **options)


def plan_exported(
    exported: "ExportedGraph", *, sizes: Mapping[str, int] | None = None, **options: Any
) -> Function:
    sizes = {**exported.sizes, **(sizes or {})}
    try:
        return plan(exported.text(), exported.constants, sizes=sizes, **options)
    except Error as error:
        if error.filename is None and "node '" in str(error):
            error.add_note("To see the source line, call pytato.set_traceback_tag_enabled() first.")
        raise
