"""Declares and checks the keyword arguments of planning and loading."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

import numpy as np

from dagplan.errors import ArgumentError, check_options

PathLike = str | os.PathLike[str]


class RunOptions(TypedDict, total=False):
    threads: int | None
    profile: bool
    stall_timeout: float | None
    gpus: Sequence[int] | None


class Options(RunOptions, total=False):
    """Besides `keep`, these are the options of `dagplan plan`, and None is the default."""

    keep: PathLike | None
    target: Literal["cpu", "cuda"]
    strategy: Literal["auto", "mpms", "none"]
    partition: Literal["overlap", "pytato"]
    cpu: str
    math: Literal["exact", "fast"]
    memory_budget: int | None
    no_cache: bool
    coalesce_bytes: int
    checkpoint_budget: int | None
    gpu_arch: str
    cubins: bool
    devices: int | Sequence[int]
    page_bytes: int
    relay_fanout: int | None
    max_kernels: int | None
    no_extern: bool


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


def run_arguments(options: Mapping[str, Any]) -> tuple[int, bool, float, list[int]]:
    """Returns the RunOptions in order. Checking them here lets a bad one fail all ranks."""
    threads, timeout, gpus = (plain(options.get(k)) for k in ("threads", "stall_timeout", "gpus"))
    if threads is not None and threads not in range(1, 4097):
        raise ArgumentError(f"threads must be from 1 to 4096, not {threads!r}")
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise ArgumentError(f"stall_timeout must be positive, not {timeout!r}")
    if gpus is not None and not (isinstance(gpus, Sequence) and set(gpus) <= set(range(1024))):
        raise ArgumentError(f"gpus must be a list of their numbers, not {gpus!r}")
    profile = bool(options.get("profile"))
    return int(threads or 0), profile, float(timeout or "inf"), list(map(int, gpus or ()))


def _word(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_word, value))
    # As in memory_budget=4e9.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def planning_words(options: Mapping[str, Any], sizes: Mapping[str, int]) -> list[str]:
    """As on the command line, whose parser checks their values."""
    check_options("dagplan", options, Options.__annotations__)
    words = [f"--size={name}={_word(value)}" for name, value in sizes.items()]
    for name, given in options.items():
        if name == "keep" or name in RunOptions.__annotations__:
            continue
        flag, value = "--" + name.replace("_", "-"), plain(given)
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words.append(f"{flag}={_word(value)}")
    return words
