"""Writes pytato DAGs in dagplan's graph format."""

from collections.abc import Mapping
from typing import Any

from dagplan.communicators import fail_on_all_ranks
from dagplan.errors import ArgumentError, check_name
from dagplan.export.exporter import Exporter
from dagplan.export.graph import ExportedGraph
from dagplan.export.tags import number_tags

__all__ = ["ExportedGraph", "export_graph"]


def export_graph(outputs: Mapping[str, Any], *, comm: Any = None) -> ExportedGraph:
    """Exports the graph of `outputs`, a dict or a `DictOfNamedArrays` of pytato arrays.

    With an mpi4py communicator, the call is collective, and equal tags get one name on all ranks.
    """
    with fail_on_all_ranks(comm):
        if not isinstance(outputs, Mapping):
            raise ArgumentError('outputs are given by name, as in {"y": array}')
        for name in outputs:
            check_name("an output", name)
        graph = Exporter().export(outputs)
    if comm is not None:
        number_tags(graph, comm)
    return graph
