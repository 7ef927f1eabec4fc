"""Keeps a lazy state that is never frozen from holding all the steps that led to it.

A program that was written for an eager context evaluates norms of its state, or passes it to a
compiled function, and goes on from the lazy array. Each DAG then contains the one before. Once
that has happened a few times in a row, the arrays at which the new DAG joins the old ones are
evaluated too, and their expressions are replaced by their values.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagplan.export.exporter import reachable
from dagplan.export.graph import ExportedGraph

# An array's generation is one more than the highest that it depended on when it was first
# evaluated. Only index lambdas have one, since any arithmetic makes them.
_GENERATION = "_dagplan_generation"
_LAST_GENERATION = 3
# A larger array than this and than all the data may be one that was never meant to fit in memory.
_SMALL_BYTES = 256 << 20


def _has_generation(value: object) -> bool:
    return _GENERATION in getattr(value, "__dict__", ())


def arrays_to_settle(outputs: Iterable[Any], graph: ExportedGraph) -> list[Any]:
    """Notes that `graph`, the export of `outputs`, is evaluated. The result is mostly empty."""
    fields = [
        vars(array)
        for _, array in graph.body.visited.values()
        if array._mapper_method == "map_index_lambda"
    ]
    generation = max((each.get(_GENERATION, 0) for each in fields), default=0)
    joints = []
    if generation == _LAST_GENERATION:
        limit = max(_SMALL_BYTES, sum(data.nbytes for data in graph.arguments.values()))
        old = filter(_has_generation, reachable(outputs, stops_at=_has_generation))
        joints = [array for array in old if array.size * np.dtype(array.dtype).itemsize <= limit]
    for each in fields:
        each.setdefault(_GENERATION, generation % _LAST_GENERATION + 1)
    return joints


def settle(array: Any, value: NDArray[Any]) -> None:
    """Makes an index lambda read `value`. Its hash stays, since it may be a key somewhere."""
    from pymbolic import var
    from pytato import make_data_wrapper

    fields = vars(array)
    index = tuple(var(f"_{axis}") for axis in range(value.ndim))
    fields["expr"] = var("_in0")[index] if index else var("_in0")
    fields["bindings"] = type(array.bindings)({"_in0": make_data_wrapper(value)})
    if reductions := fields.get("var_to_reduction_descr"):
        fields["var_to_reduction_descr"] = type(reductions)()
    del fields[_GENERATION]
