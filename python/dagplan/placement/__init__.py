"""Finds which GPU owns each element and page of a tensor, and allocates memory to match.

Shapes and grids are in C order. Each error's message starts with its cause.
"""

from dagplan.placement.evaluation import HOST, Evaluation, Grid, PageRun, evaluate
from dagplan.placement.mappings import Blocked, Cyclic, Mapping, OwnerFunction
from dagplan.placement.memory import Memory, Place
from dagplan.placement.partition import Partition

__all__ = [
    "HOST",
    "Blocked",
    "Cyclic",
    "Evaluation",
    "Grid",
    "Mapping",
    "Memory",
    "OwnerFunction",
    "PageRun",
    "Partition",
    "Place",
    "evaluate",
]
