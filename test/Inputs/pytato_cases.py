"""What the tests of the exporter share. They run on pytato's release and on its main branch."""

from types import SimpleNamespace

import numpy as np
import pytato as pt
from dagplan import _array
from dagplan.array import core  # noqa: F401
from dagplan.lazy.from_pytato import from_pytato
from dagplan.lazy.graphs import LazyGraph
from dagplan.lazy.ordering import counting_apart

NEW_PYTATO = hasattr(pt, "trace_call")
if not NEW_PYTATO:
    # The release still uses these names of NumPy 1.
    np.bool8, np.find_common_type = np.bool_, lambda arrays, _: np.result_type(*arrays)
data = pt.make_data_wrapper


def index_lambda(expr, shape, **fields):
    if NEW_PYTATO:
        return pt.zeros(shape).copy(expr=expr, **fields)
    return pt.array.IndexLambda(expr, shape, np.dtype(float), **fields)


def exchange(value, dest, source, tag, received_tag=None, shape=(2,)):
    end = {"src_rank": source, "comm_tag": received_tag or tag, "shape": shape, "dtype": np.float64}
    if NEW_PYTATO:
        return pt.staple_distributed_send(value, dest, tag, pt.make_distributed_recv(**end))
    # pytato's release has no messages, so these stand in for the nodes of its main branch.
    return SimpleNamespace(
        _mapper_method="map_distributed_send_ref_holder",
        tags=frozenset(),
        send=SimpleNamespace(data=value, dest_rank=dest, comm_tag=tag),
        passthrough_data=SimpleNamespace(_mapper_method="map_distributed_recv", **end),
    )


def evaluate(planner, arrays):
    """Returns the values of named pytato arrays, as a context's `freeze` gets them."""
    return dict(zip(arrays, planner.evaluate(from_pytato(list(arrays.values()))), strict=True))


def compile_arrays(planner, arrays, name, identity):
    """Plans named pytato arrays, as a context's `compile` plans the results of a trace."""
    with counting_apart():
        graph = _array.Graph(from_pytato(list(arrays.values())), False)
    return planner.compile(LazyGraph(graph, list(arrays)), len(graph), name, identity, "first call")
