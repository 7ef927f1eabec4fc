"""Keeps whole plans on disk, so that a second run of a program plans nothing."""

import hashlib
import json
import os
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from dagplan import _array, _core
from dagplan.communicators import duplicate
from dagplan.errors import Error
from dagplan.export.graph import ExportedGraph
from dagplan.folders import temporary_folder
from dagplan.function import Function
from dagplan.gpu_arch import with_gpu_arch
from dagplan.options import planner_options, run_arguments
from dagplan.planning import function_of, plan

_MAX_BYTES = 4 << 30
# Adding up the cache's size takes a while, and a thousand ranks may share it. A process does so
# only after writing this many bytes, or if no process has for this long.
_BYTES_BETWEEN_PRUNINGS, _SECONDS_BETWEEN_PRUNINGS = 256 << 20, 60
_bytes_since_pruning = 0


def _folder() -> Path | None:
    """Returns the folder of plans, which lies in the kernel cache."""
    if own := os.environ.get("DAGPLAN_CACHE"):
        return Path(own, "plans")
    if caches := os.environ.get("XDG_CACHE_HOME"):
        return Path(caches, "dagplan", "plans")
    return Path(home, ".cache", "dagplan", "plans") if (home := os.environ.get("HOME")) else None


@cache
def _planner_and_processor() -> str:
    """Identifies what a plan depends on besides its graph and options."""
    planner = (Path(_core.__file__).parent / "lib" / "libdagplan-planner.so").stat()
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0].splitlines()
    # The first three are the fields of x86-64, and the others those of AArch64.
    fields = "model", "cpu family", "flags", "CPU implementer", "CPU part", "Features"
    model = [line for line in first if line.startswith(fields)]
    return repr((_core.version(), planner.st_size, planner.st_mtime_ns, model))


def _key(text: str, graph: ExportedGraph, options: dict[str, Any]) -> str:
    planning = sorted(planner_options(with_gpu_arch(options)).items())
    constants = [(name, _array.hash_bytes(array)) for name, array in graph.constants.items()]
    described = repr((_planner_and_processor(), planning, constants)) + text
    return hashlib.sha256(described.encode()).hexdigest()


def _checksum(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest().encode()


def _bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*"))


def _prune(folder: Path) -> None:
    """Removes the plans that were used longest ago, until the rest fit."""
    total = 0
    for entry in sorted(folder.iterdir(), key=lambda entry: -entry.stat().st_mtime):
        total += _bytes_in(entry)
        if total > _MAX_BYTES:
            shutil.rmtree(entry)


def _is_due_for_pruning(stamp: Path) -> bool:
    return (
        _bytes_since_pruning >= _BYTES_BETWEEN_PRUNINGS
        or not stamp.exists()
        or abs(time.time() - stamp.stat().st_mtime) >= _SECONDS_BETWEEN_PRUNINGS
    )


def _store(made: Path, entry: Path, report: dict[str, Any]) -> None:
    global _bytes_since_pruning
    # The cache is only an aid, and other processes change it at the same time.
    with suppress(OSError):
        if entry.exists():
            return
        entry.parent.mkdir(parents=True, exist_ok=True)
        with temporary_folder(entry.parent) as temporary:
            staged = temporary / "entry"
            shutil.copytree(made, staged / "plan")
            text = json.dumps(report).encode()
            (staged / "report").write_bytes(_checksum(text) + b"\n" + text)
            staged.rename(entry)
        _bytes_since_pruning += _bytes_in(made)
        if _is_due_for_pruning(stamp := entry.parent.with_name("plans-pruned")):
            _bytes_since_pruning = 0
            stamp.touch()
            _prune(entry.parent)


def _load(entry: Path, comm: Any, options: dict[str, Any]) -> Function | None:
    """Returns None on all ranks unless all have a sound plan. Loading verifies its files."""
    report, is_there = None, False
    with suppress(OSError):
        is_there = entry.exists()
        if is_there:
            checksum, _, text = (entry / "report").read_bytes().partition(b"\n")
            report = json.loads(text) if checksum == _checksum(text) else None
            os.utime(entry)
    if report is not None if comm is None else all(comm.allgather(report is not None)):
        given: Any = options
        with suppress(Error):
            job = _core.Job([os.fsencode(entry / "plan")], duplicate(comm), *run_arguments(given))
            return function_of(job, entry / "plan", comm, report, is_from_cache=True)
    # An entry that has appeared since the look is another process's new one.
    if is_there:
        shutil.rmtree(entry, ignore_errors=True)
    return None


def plan_once(graph: ExportedGraph, comm: Any, options: dict[str, Any]) -> Function:
    """Plans `graph`, unless some process has done so before. With `comm` it is collective."""
    text, folder = graph.text(), _folder()
    # An external kernel depends on the C compiler and its headers, which the key does not cover.
    is_cacheable = (
        not options.get("no_cache") and options.get("keep") is None and '"kernels":{}' in text
    )
    key = _key(text, graph, options) if is_cacheable and folder is not None else ""
    if comm is not None:
        # A rank's plan also depends on the messages of the others.
        keys = comm.allgather(key)
        key = hashlib.sha256(repr((comm.rank, keys)).encode()).hexdigest() if all(keys) else ""
    if not key or folder is None:
        return plan(text, graph.constants, comm=comm, **options)
    if (function := _load(folder / key, comm, options)) is not None:
        return function
    with temporary_folder() as temporary:
        made = temporary / "plan"
        kept: dict[str, Any] = options | {"keep": made}
        function = plan(text, graph.constants, comm=comm, **kept)
        _store(made if comm is None else made / f"rank{comm.rank}", folder / key, function.report)
    return function
