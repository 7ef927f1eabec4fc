"""Turns pytato's arrays into dagplan's, by way of the exporter."""

import json
from collections.abc import Generator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dagplan import _array
from dagplan.arrays import as_constant
from dagplan.errors import Error
from dagplan.export.exporter import Exporter, Visit
from dagplan.export.graph import Body, ExportedGraph, Message, fields_text, type_text
from dagplan.lazy.ordering import next_tag

if TYPE_CHECKING:
    from dagplan.array.core import Array

# These name attributes that are added to pytato's messages. A message keeps its array, so that it
# runs only once.
ORDERED_TAG, _ARRAY = "_dagplan_tag", "_dagplan_array"


def _without_arrays(tag: Any) -> Any:
    """Makes a tag comparable between ranks, which an array is not.

    A compiled function may put an argument into a tag. That has no value yet, so its name stands
    for it, as a placeholder's does in pytato.
    """
    if type(tag) is tuple:
        return tuple(map(_without_arrays, tag))
    array: Any = getattr(tag, "data", None)
    if not isinstance(array, _array.Handle):
        return tag
    if _array.needs_argument(array):
        return tuple(map(str, _array.Graph([array], False).arguments()))
    value = np.asarray(array)
    return tuple(value.ravel().tolist()) if value.ndim else value.item()


def order_message(message: Any) -> None:
    """Gives a receive or a send of pytato its place in program order, unless it has one."""
    if ORDERED_TAG not in vars(message):
        is_send = hasattr(message, "dest_rank")
        end = ("dest", message.dest_rank) if is_send else ("source", message.src_rank)
        tag = _without_arrays(message.comm_tag)
        vars(message)[ORDERED_TAG] = next_tag(end[0], int(end[1]), tag)


class _Exporter(Exporter):
    """Makes inputs of dagplan's own arrays, as it does of data and literals."""

    def __init__(self) -> None:
        super().__init__(lift=True, merge=True)
        self.held: dict[str, Array] = {}

    def _visit(self, array: Any) -> Visit:
        own = vars(array).get(_ARRAY, vars(array).get("data"))
        return self._hold(own) if isinstance(own, _array.Handle) else super()._visit(array)

    def _hold(self, array: Any) -> Generator[Any, str, str]:
        yield from ()
        name = f"array {id(array)}"
        self.held[name] = array
        return self._input(name, type_text(array.shape, array.dtype))

    def _tag_of(self, message: Any) -> Any:
        order_message(message)
        return vars(message)[ORDERED_TAG]


def _build(graph: ExportedGraph, body: Body, inputs: Mapping[str, "Array"]) -> dict[str, "Array"]:
    """Returns the outputs of `body`. Each call of a function is replaced by its nodes."""
    sources = {node: source for node, source in body.visited.values() if hasattr(source, "dtype")}
    kernels = {name: text for text, name in graph.kernels.items()}
    built: dict[str, Any] = {}
    for (text, message), node in body.nodes.items():
        fields = json.loads(f"{{{text}}}")
        op, args = fields.pop("op"), [built[json.dumps(arg)] for arg in fields.pop("args")]
        if op == "size":
            raise Error(f"a lazy array cannot depend on the size parameter '{fields['name']}'")
        if op == "input":
            built[node] = inputs.get(fields["name"])
            if built[node] is None:
                built[node] = _array.argument(
                    fields["name"], fields["shape"], fields["dtype"], False
                )
        elif op == "call":
            function = graph.functions[fields["function"]]
            built[node] = _build(graph, function, dict(zip(function.inputs, args, strict=True)))
        elif op == "extern":
            name = fields["kernel"]
            built[node] = _array.extern(name.rpartition("_")[0], kernels[name], args)
        elif op == "result" and isinstance(args[0], dict):
            built[node] = args[0][fields["name"]]
        else:
            built[node] = _node(op, fields, args, message, sources.get(node))
        if isinstance(built[node], _array.Handle) and (marks := graph.annotations.get(node)):
            _array.annotate(built[node], "stored" in marks, "")
    for node, source in body.visited.values():
        if source._mapper_method.startswith("map_distributed_"):
            vars(source).setdefault(_ARRAY, built[node])
    return {name: built[node] for name, node in body.outputs.items()}


def _node(
    op: str, fields: dict[str, Any], args: list["Array"], message: Message | None, source: Any
) -> "Array":
    if op == "send":
        return _array.message(message, args[1].shape, args[1].dtype, args)
    if op == "reshape":
        shape, dtype = fields.pop("shape"), args[0].dtype
    elif "dtype" in fields:
        shape, dtype = fields.pop("shape"), fields.pop("dtype")
    elif op == "einsum":
        return _array.einsum(fields["spec"], args)
    elif op in ("stack", "concatenate"):
        return (_array.stack if op == "stack" else _array.concatenate)(args, fields["axis"])
    else:
        shape, dtype = source.shape, source.dtype
    if message is not None:
        return _array.message(message, shape, dtype, [])
    return _array.operation(op, fields_text(**fields), shape, dtype, args)


def _wrap(name: str, data: NDArray[Any]) -> "Array":
    # A GPU keeps its copy of a value by the value's identity, and the program may change `data`.
    return _array.data(as_constant(name, data).view())


def from_pytato(arrays: Sequence[Any]) -> list["Array"]:
    """Converts arrays that may share nodes. Wrapped data are read when the result is evaluated."""
    exporter = _Exporter()
    graph = exporter.export({str(k): array for k, array in enumerate(arrays)})
    inputs = {name: _wrap(name, data) for name, data in graph.arguments.items()} | exporter.held
    results = [_array.copy(each) for each in _build(graph, graph.body, inputs).values()]
    for result, array in zip(results, arrays, strict=True):
        result._is_scalar = np.ndim(result) == 0
        result._tags = getattr(array, "axes", None), array.tags
    return results
