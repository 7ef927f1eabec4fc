"""The planning options as keywords. scripts/python-options writes this file."""

from collections.abc import Sequence
from typing import Literal, TypedDict


class PlanOptions(TypedDict, total=False):
    target: Literal["cpu", "cuda", "none"]
    gpu_arch: str
    cubins: bool
    devices: int | Sequence[int]
    page_bytes: int
    strategy: Literal["auto", "mpms", "none"]
    partition: Literal["overlap", "pytato"]
    cpu: str
    math: Literal["exact", "fast"]
    no_cache: bool
    no_extern: bool
    coalesce_bytes: int
    relay_fanout: int | None
    max_kernels: int | None
    memory_budget: int | None
    checkpoint_budget: int | None
