"""Keeps a lazy state that is never frozen from holding all the steps that led to it.

A program that was written for an eager context evaluates norms of its state, or passes it to a
compiled function, and goes on from the lazy array. Each DAG then contains the one before. Once
that has happened a few times in a row, the arrays at which the new DAG joins the old ones are
evaluated too, and their expressions are replaced by their values.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import pytato as pt
from numpy.typing import NDArray

from dagplan.arrays import is_read_only, read_only
from dagplan.export.exporter import reachable
from dagplan.export.graph import ExportedGraph

# A computed array gets a generation when it is first part of an evaluation: one more than the
# highest generation in that evaluation's DAG.
_GENERATION = "_dagplan_generation"
_LAST_GENERATION = 3
# An array that exceeds both this size and all the data may not fit in memory, so it stays lazy.
_SMALL_BYTES = 256 << 20


def _has_generation(value: object) -> bool:
    return _GENERATION in getattr(value, "__dict__", ())


def _reads_changing_data(outputs: Collection[Any]) -> bool:
    """Tells whether `outputs` read a wrapped buffer to which the program may still write."""
    wrappers = (value for value in reachable(outputs) if isinstance(value, pt.array.DataWrapper))
    return not all(is_read_only(wrapper.data) for wrapper in wrappers)


def arrays_to_replace(outputs: Collection[Any], graph: ExportedGraph) -> list[Any]:
    """Records an evaluation of `outputs`, and returns the arrays to replace by their values.

    `graph` is the export of `outputs`. The result is usually empty.
    """
    fields = [
        vars(array)
        for _, array in graph.body.visited.values()
        if isinstance(array, pt.Array) and not isinstance(array, pt.array.DataWrapper)
    ]
    generation = max((each.get(_GENERATION, 0) for each in fields), default=0)
    chosen = []
    if generation == _LAST_GENERATION and not _reads_changing_data(outputs):
        limit = max(_SMALL_BYTES, sum(data.nbytes for data in graph.arguments.values()))
        old = filter(_has_generation, reachable(outputs, stops_at=_has_generation))
        chosen = [array for array in old if array.size * np.dtype(array.dtype).itemsize <= limit]
    for each in fields:
        each.setdefault(_GENERATION, generation % _LAST_GENERATION + 1)
    return chosen


def replace_by_value(array: Any, value: NDArray[Any]) -> None:
    """Turns `array` into an index lambda that reads `value`.

    A data wrapper would not do: its hash is its address, and `array` may be a key somewhere.
    """
    data, true = (pt.make_data_wrapper(read_only(each)) for each in (value, np.array(True)))
    copy = pt.where(true, data, data)
    kept = ["axes", "tags", "non_equality_tags"]
    fields = vars(copy) | {name: getattr(array, name) for name in kept if name in vars(copy)}
    fields.pop("_hash_value", None)
    if "_hash_value" in vars(array):
        fields["_hash_value"] = hash(array)
    object.__setattr__(array, "__class__", type(copy))
    object.__setattr__(array, "__dict__", fields)
