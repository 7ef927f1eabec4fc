"""Declares and checks the keyword arguments of planning and loading."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

import numpy as np

from dagplan.errors import ArgumentError, check_name, check_options
from dagplan.plan_options import PlanOptions
from dagplan.watch.activity import observers

PathLike = str | os.PathLike[str]
OptionValue = bool | int | str | list[int]
# These are in the order of the C API's DagplanCheck.
_CHECKS = (None, "finite", "nan")
_GPU_OPTIONS = ("target", "gpus", "devices", "page_bytes", "gpu_arch", "cubins")


class _JobOptions(TypedDict, total=False):
    threads: int | None
    stall_timeout: float | None
    gpus: Sequence[int] | None
    check: Literal["finite", "nan"] | None


class RunOptions(_JobOptions, total=False):
    profile: bool


class Options(PlanOptions, RunOptions, total=False):
    """All options of planning and running. None stands for the default."""

    keep: PathLike | None


class ProgramOptions(PlanOptions, _JobOptions, total=False):
    """The options of `jit` and of the array contexts, which make many plans."""

    keep: PathLike | None
    profile: bool | PathLike | None
    status_dir: PathLike | None


def encode_path(path: PathLike) -> bytes:
    """Refuses a path with a NUL, at which C would cut it, and an empty one, which means "."."""
    encoded = os.fsencode(path) if isinstance(path, str | bytes | os.PathLike) else b""
    if not encoded or b"\0" in encoded:
        raise ArgumentError(f"{path!r} is no path")
    return encoded


def as_path(path: PathLike) -> Path:
    return Path(os.fsdecode(encode_path(path)))


def plain(value: Any) -> Any:
    """Converts NumPy's scalars and arrays to Python's numbers and lists."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def run_arguments(options: Mapping[str, Any]) -> tuple[int, bool, float, list[int], int]:
    """Returns the RunOptions in order. Checking them here lets a bad one fail all ranks."""
    threads, timeout, gpus = (plain(options.get(k)) for k in ("threads", "stall_timeout", "gpus"))
    if threads is not None and threads not in range(1, 4097):
        raise ArgumentError(f"threads must be from 1 to 4096, not {threads!r}")
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise ArgumentError(f"stall_timeout must be positive, not {timeout!r}")
    if gpus is not None and not (isinstance(gpus, Sequence) and set(gpus) <= set(range(1024))):
        raise ArgumentError(f"gpus must be a list of their numbers, not {gpus!r}")
    if isinstance(options.get("profile"), str | os.PathLike):
        raise ArgumentError("profile must be True or False here; jit and contexts take a path")
    profile = bool(options.get("profile")) or any(each.times_plans for each in observers)
    if (check := options.get("check")) not in _CHECKS:
        raise ArgumentError(f"check must be 'finite', 'nan' or None, not {check!r}")
    numbers = list(map(int, gpus or ()))
    return int(threads or 0), profile, float(timeout or "inf"), numbers, _CHECKS.index(check)


def _as_integer(value: Any) -> int | None:
    """Accepts a whole float too, as in memory_budget=4e9. Returns None for anything else."""
    number = plain(value)
    is_whole = isinstance(number, int) or (isinstance(number, float) and number.is_integer())
    return int(number) if is_whole and -(1 << 63) <= number < 1 << 63 else None


def _as_option(value: Any) -> OptionValue:
    """A value of any other type becomes a string, which the planner parses or refuses."""
    if isinstance(value, list | tuple):
        numbers = [number for number in map(_as_integer, value) if number is not None]
        return numbers if len(numbers) == len(value) else ",".join(map(str, value))
    number = value if value is True else _as_integer(value)
    return str(value) if number is None else number


def planner_options(options: Mapping[str, Any]) -> dict[str, OptionValue]:
    """Returns the planning options under their names in the C API, which checks the values."""
    check_options("dagplan", options, Options.__annotations__)
    given = {name: plain(options.get(name)) for name in PlanOptions.__annotations__}
    return {
        name.replace("_", "-"): _as_option(value)
        for name, value in given.items()
        if value is not None and value is not False
    }


def gpu_options_in(options: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
    """Returns the options that choose GPUs and their code, in a form that can be a key."""
    if options.get("target") != "cuda":
        return ()
    given = ((name, plain(options.get(name))) for name in _GPU_OPTIONS)
    return tuple(
        (name, tuple(value) if isinstance(value, list) else value)
        for name, value in given
        if value is not None
    )


def count_devices(options: Mapping[str, Any]) -> int:
    """Returns how many GPUs a plan needs. It is the planner that refuses a bad `devices`."""
    if options.get("target") != "cuda":
        return 0
    extents = re.findall("[0-9]+", str(_as_option(plain(options.get("devices", 1)))))
    return min(math.prod(map(int, extents)), 1024)


def planner_sizes(sizes: Mapping[str, Any]) -> dict[str, int]:
    checked = {}
    for name, value in sizes.items():
        check_name("a size", name)
        if (number := _as_integer(value)) is None:
            raise ArgumentError(f"size '{name}' must be an integer, not {value!r}")
        checked[name] = number
    return checked
