"""What the tests of the exporter share. They run on pytato's release and on its main branch."""

from contextlib import contextmanager
from types import SimpleNamespace

import dagplan
import numpy as np
import pytato as pt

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
        send=SimpleNamespace(data=value, dest_rank=dest, comm_tag=tag),
        passthrough_data=SimpleNamespace(_mapper_method="map_distributed_recv", **end),
    )


@contextmanager
def refused(words, kind=dagplan.Error):
    try:
        yield
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"nothing was refused with {words!r}")


@contextmanager
def plans_made(count):
    before = dagplan.statistics()["plans"]
    yield
    assert dagplan.statistics()["plans"] - before == count, dagplan.statistics()["plans"] - before
