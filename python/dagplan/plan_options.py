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
    with_graph: bool


PLAN_HELP = {
    "target": (
        "With none, no kernels are compiled"
    ),
    "gpu_arch": (
        "The oldest GPU that a CUDA plan runs on"
    ),
    "cubins": (
        "Assemble the PTX now, to save that time at start-up"
    ),
    "devices": (
        "How many GPUs each rank has, or their grid (default: 1)"
    ),
    "page_bytes": (
        "The unit in which memory is dealt to GPUs (default: 2 MiB)"
    ),
    "strategy": (
        "mpms stores at least pytato's nodes; otherwise a cost model adds to "
        "those that must be in memory"
    ),
    "partition": (
        "How to cut a step at its messages"
    ),
    "cpu": (
        "The processor to compile for, such as x86-64-v3 or znver3"
    ),
    "math": (
        "fast fuses any product and sum, ignores the signs of zeros, and skips "
        "a constant's zeros even against NaN"
    ),
    "no_cache": (
        "Neither read nor write compiled kernels"
    ),
    "no_extern": (
        "Refuse a graph that carries C or CUDA kernels"
    ),
    "coalesce_bytes": (
        "The most bytes of a combined message; 0 combines nothing"
    ),
    "relay_fanout": (
        "Spread an array for many ranks along a tree of this degree"
    ),
    "max_kernels": (
        "Fail if a rank's step has more launches"
    ),
    "memory_budget": (
        "The most scratch memory for a rank; values are recomputed to fit"
    ),
    "checkpoint_budget": (
        "The most memory for a rank's snapshot, which lets a checkpoint be "
        "written in the background"
    ),
    "with_graph": (
        "Keep the graph in the plan, so that `run --check` can find the origin "
        "of a NaN"
    ),
}
