"""Builds, saves and evaluates graphs of one rank, for the benchmarks and the tests."""

from .builder import Array, Builder
from .evaluate import apply, evaluate, run
from .graph import Arrays, Graph

__all__ = ["Array", "Arrays", "Builder", "Graph", "apply", "evaluate", "run"]
