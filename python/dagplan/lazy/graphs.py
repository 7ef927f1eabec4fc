"""Presents the graph of some lazy arrays in the form that planning takes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagplan import _array
from dagplan.export.graph import ExportedGraph, fields_text
from dagplan.gpus import on_host

# `_array.Graph.literals` gives each literal this many bytes.
_LITERAL_BYTES = 16


def _name_equal_data(arrays: Iterable[NDArray[Any]]) -> tuple[list[str], dict[str, NDArray[Any]]]:
    """Returns a name for each array, which arrays with equal bytes share, and the named arrays."""
    names: list[str] = []
    named: dict[str, NDArray[Any]] = {}
    candidates: dict[object, list[str]] = {}
    for array in arrays:
        similar = candidates.setdefault((array.shape, array.dtype, _array.hash_bytes(array)), [])
        name = next((each for each in similar if _have_equal_bytes(named[each], array)), None)
        if name is None:
            name = f"data{len(named)}"
            named[name] = array
            similar.append(name)
        names.append(name)
    return names, named


def _have_equal_bytes(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return np.array_equal(a.reshape(-1).view(np.uint8), b.reshape(-1).view(np.uint8))


def literals_of(graph: _array.Graph) -> NDArray[np.uint8]:
    """Returns the bytes of the graph's literals, with one row for each."""
    return np.frombuffer(graph.literals(), np.uint8).reshape(-1, _LITERAL_BYTES)


class LazyGraph(ExportedGraph):
    """Has the text of `graph`, whose outputs are `outputs` and whose arguments are `inputs`.

    With `variable`, the plan serves any data: they become inputs, and so do the literals at those
    positions. Without it they are all constants, of which equal ones are kept once.
    """

    def __init__(
        self,
        graph: _array.Graph,
        outputs: Sequence[str],
        inputs: Sequence[str] = (),
        variable: Iterable[int] | None = None,
    ) -> None:
        super().__init__(messages={str(k): each for k, each in enumerate(graph.messages())})
        self.states: list[dict[str, str]] = []
        self.stacks: list[int] = []
        """Once `text` has been called, position k has the call stack that made node "n<k>"."""
        self._graph, self._outputs, self._inputs = graph, list(outputs), list(inputs)
        self._literals = [""] * len(literals_of(graph))
        self._data_are_inputs = variable is not None
        if variable is None:
            self._data, self.constants = _name_equal_data(map(on_host, graph.data()))
        else:
            self._data = [f"data {k}" for k in range(len(graph.data()))]
            for k in variable:
                self._literals[k] = f"literal {k}"

    def text(self, describe_stack: Callable[[int], str] | None = None) -> str:
        """With `describe_stack`, the nodes are as the program made them, each with its stack."""
        messages = [self._late_fields(node).removeprefix(",") for node in self.messages]
        names = self._data, self._data_are_inputs, self._inputs, self._literals
        body, self.stacks = self._graph.text(*names, messages, self._outputs, describe_stack)
        place = {"rank": self.rank, "world_size": self.world_size}
        header = fields_text(format="dagplan.graph", version=1, states=self.states, **place)
        return f"{{{header},{body}}}"
