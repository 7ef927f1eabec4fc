"""Walks a pytato DAG and writes its nodes.

Node kinds are told apart by the name of their mapper method, as pytato's own mappers do it, so one
exporter serves several versions of pytato. Arrays are never hashed or compared, and are asked for
their shape only where pytato stores it or has computed it before: all of those recurse.
"""

import json
import string
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagplan.arrays import host_view
from dagplan.errors import ArgumentError, Error
from dagplan.export.annotations import annotations_of, exact_name, source_line
from dagplan.export.expressions import ExpressionWriter
from dagplan.export.graph import Body, ExportedGraph, Message, fields_text, list_text, type_text

Visit = Generator[Any, str, str]
"""A visit yields each operand, is sent the operand's node id, and returns its own node id."""
_INTEGERS = (int, np.integer)
# A send's tags are those of the value that it passes on, and a call is not an array.
_NOT_ANNOTATED = frozenset({"map_distributed_send_ref_holder", "map_call", "map_loopy_call"})


def _is_array(value: object) -> bool:
    return hasattr(value, "_mapper_method")


def reachable(
    arrays: Iterable[Any], stops_at: Callable[[Any], bool] = lambda _: False
) -> Iterator[Any]:
    """Yields each object of a DAG once. It also works on a DAG that cannot be exported."""
    pending, seen = list(arrays), set()
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        yield value
        if stops_at(value):
            continue
        if type(value).__module__.startswith("pytato.") or _is_array(value):
            pending += getattr(value, "__dict__", {}).values()
        elif isinstance(value, Mapping | tuple):
            pending += value.values() if isinstance(value, Mapping) else value


def _visit_all(values: Iterable[Any]) -> Generator[Any, str, list[str]]:
    """Visits operands or extents, and returns their node ids. An integer stands for itself."""
    nodes = []
    for value in values:
        nodes.append(str(value) if isinstance(value, _INTEGERS) else (yield value))
    return nodes


def _slice(index: Any, array: Any, axis: int) -> list[int | None]:
    start, stop, step = index.start, index.stop, int(index.step)
    if isinstance(start, _INTEGERS) and isinstance(stop, _INTEGERS):
        if not range(start, stop, step):
            return [0, 0, 1]
        return [int(start), int(stop) if stop >= 0 else None, step]
    from pytato.utils import are_shapes_equal

    extent = array.shape[axis]
    if not are_shapes_equal((start, stop), (0, extent) if step > 0 else (extent - 1, -1)):
        raise Error("dagplan cannot express a slice whose bounds depend on a size parameter")
    return [None, None, step]


class Exporter:
    """Exports one DAG.

    With `lift`, wrapped data and float literals become inputs, so the graph's text depends only on
    the structure of the DAG. With `merge` as well, nodes that are equal in their literals too are
    written once.
    """

    def __init__(self, *, lift: bool = False, merge: bool = False) -> None:
        self._graph = ExportedGraph()
        self._body = self._graph.body
        self._lifts = lift
        self._merges = merge
        self._count = 0
        self._literal_names: dict[tuple[str, ...], str] = {}
        self._data_names: dict[int, tuple[str, object]] = {}
        self._function_names: dict[int, tuple[str, object]] = {}
        self._named: dict[tuple[int, str], str] = {}

    def export(self, outputs: Mapping[str, Any]) -> ExportedGraph:
        for name, array in outputs.items():
            if not _is_array(array) or isinstance(array, Mapping):
                raise ArgumentError(
                    f"output '{name}' is a {type(array).__name__}, not an array of pytato"
                )
            self._body.outputs[name] = self._walk(array)
        return self._graph

    def _walk(self, root: Any) -> str:
        stack: list[tuple[Any, Visit]] = []
        array = root
        try:
            while True:
                node: Any = None
                if seen := self._body.visited.get(id(array)):
                    node = seen[0]
                else:
                    stack.append((array, self._visit(array)))
                while stack:
                    array, visit = stack[-1]
                    try:
                        array = visit.send(node)
                        break
                    except StopIteration as finished:
                        node = finished.value
                    stack.pop()
                    self._finish(array, node)
                else:
                    return str(node)
        except Error as error:
            if line := source_line(array):
                raise type(error)(f"node '{type(array).__name__}' ({line}): {error}") from None
            raise

    def _visit(self, array: Any) -> Visit:
        visit = _VISITS.get(getattr(array, "_mapper_method", ""))
        if visit is None:
            raise Error(f"dagplan cannot express a pytato node of type {type(array).__name__}")
        return visit(self, array)

    def _finish(self, array: Any, node: str) -> None:
        self._body.visited[id(array)] = node, array
        if array._mapper_method in _NOT_ANNOTATED:
            return
        if fields := annotations_of(array, with_label=not self._lifts):
            self._check_name(array, node, fields)
            self._graph.annotations[node] = fields | self._graph.annotations.get(node, {})

    def _check_name(self, array: Any, node: str, fields: Mapping[str, object]) -> None:
        if "stored" in fields and not self._lifts and (name := exact_name(array)) is not None:
            key = id(self._body), name
            if self._named.setdefault(key, node) != node:
                raise ArgumentError(f"two stored arrays are tagged Named('{name}')")

    def _add(
        self, op: str, args: Iterable[str], fields: str, message: Message | None = None
    ) -> str:
        key = f'"op":"{op}","args":[{",".join(args)}]{fields and ","}{fields}', message
        node = self._body.nodes.get(key)
        if node is None:
            self._count += 1
            node = self._body.nodes[key] = f'"n{self._count}"'
            if message:
                self._graph.messages[node] = message
        return node

    def _input(self, name: str, type_: str) -> str:
        if self._body.inputs.setdefault(name, type_) != type_:
            raise Error(f"two placeholders are named '{name}', but differ in shape or dtype")
        return self._add("input", (), f'"name":{json.dumps(name)},{type_}')

    def _lift(self, value: NDArray[Any], name: str) -> str:
        """Makes `value` an input. `name` is not an identifier, so no placeholder can have it."""
        self._graph.arguments[name] = value
        return self._input(name, type_text(value.shape, value.dtype))

    def _placeholder(self, array: Any) -> Visit:
        return self._input(array.name, type_text((yield from _visit_all(array.shape)), array.dtype))

    def _size_param(self, array: Any) -> Visit:
        yield from ()
        return self._add("size", (), fields_text(name=array.name))

    def _data_wrapper(self, array: Any) -> Visit:
        data = array.data
        name, _ = self._data_names.setdefault(id(data), (f"data{len(self._data_names)}", data))
        value = host_view(data.get() if hasattr(data, "get") else data, "a wrapped array")
        if self._lifts:
            return self._lift(value, f"wrapped {name}")
        self._graph.constants[name] = value
        # The planner refuses data that disagrees with its shape.
        for extent, size in zip(array.shape, value.shape, strict=False):
            if getattr(extent, "_mapper_method", "") == "map_size_param":
                self._graph.sizes.setdefault(extent.name, size)
        type_ = type_text((yield from _visit_all(array.shape)), value.dtype)
        return self._add("constant", (), f'"key":"{name}",{type_}')

    def _map(self, expr: Any, bindings: dict[str, Any], shape: Any, dtype: Any) -> Visit:
        args = yield from _visit_all(bindings.values())
        type_ = type_text((yield from _visit_all(shape)), dtype)
        writer = ExpressionWriter(bindings, shape, dtype, lift=self._lifts)
        text = writer.write(expr)
        for literal in writer.literals:
            name = f"literal {len(self._graph.arguments)}"
            if self._merges:
                key = text, type_, *args, literal.dtype.char, literal.tobytes().hex()
                name = self._literal_names.setdefault(key, name)
            args.append(self._lift(np.asarray(literal), name))
        return self._add("map", args, f'"expr":{text},{type_}')

    def _index_lambda(self, array: Any) -> Visit:
        bindings = {name: array.bindings[name] for name in sorted(array.bindings)}
        return self._map(array.expr, bindings, array.shape, array.dtype)

    def _einsum(self, array: Any) -> Visit:
        axes = dict.fromkeys(axis for operand in array.access_descriptors for axis in operand)
        if len(axes) > len(string.ascii_letters):
            raise Error(f"dagplan cannot express an einsum over {len(axes)} indices")
        letters = dict(zip(axes, string.ascii_letters, strict=False))
        kept = sorted((a.dim, letters[a]) for a in axes if "Elementwise" in type(a).__name__)
        operands = ",".join("".join(letters[a] for a in axes) for axes in array.access_descriptors)
        spec = f"{operands}->{''.join(letter for _, letter in kept)}"
        return self._add("einsum", (yield from _visit_all(array.args)), f'"spec":"{spec}"')

    def _matrix_product(self, array: Any) -> Visit:
        rows, columns = "i" * (array.x1.ndim - 1), "k" * (array.x2.ndim - 1)
        args = yield from _visit_all((array.x1, array.x2))
        return self._add("einsum", args, f'"spec":"{rows}j,j{columns}->{rows}{columns}"')

    def _join(self, array: Any) -> Visit:
        op = array._mapper_method.removeprefix("map_")
        return self._add(op, (yield from _visit_all(array.arrays)), f'"axis":{array.axis}')

    def _roll(self, array: Any) -> Visit:
        return self._add(
            "roll", [(yield array.array)], f'"shift":{array.shift},"axis":{array.axis}'
        )

    def _axis_permutation(self, array: Any) -> Visit:
        axes = getattr(array, "axis_permutation", array.axes)
        return self._add("transpose", [(yield array.array)], f'"axes":{list_text(axes)}')

    def _reshape(self, array: Any) -> Visit:
        source = yield array.array
        shape = list_text((yield from _visit_all(array.newshape)))
        return self._add("reshape", [source], f'"shape":{shape},"order":"{array.order.upper()}"')

    def _index(self, array: Any) -> Visit:
        args = [(yield array.array)]
        entries: list[object] = []
        for axis, index in enumerate(array.indices):
            if isinstance(index, _INTEGERS):
                entries.append(int(index))
            elif _is_array(index):
                entries.append(f"${len(args)}")
                args.append((yield index))
            else:
                entries.append(_slice(index, array.array, axis))
        return self._add("index", args, fields_text(index=entries))

    def _box(self, array: Any) -> Visit:
        bounds = zip(array.starts, array.stops, strict=True)
        entries = list_text(f"[{start},{stop},1]" for start, stop in bounds)
        return self._add("index", [(yield array.array)], f'"index":{entries}')

    def _csr_matmul(self, array: Any) -> Visit:
        matrix = array.matrix
        operands = matrix.elem_values, matrix.elem_col_indices, matrix.row_starts, array.array
        args = yield from _visit_all(operands)
        return self._add(
            "csr_matmul", args, type_text((yield from _visit_all(array.shape)), array.dtype)
        )

    def _tag_of(self, message: Any) -> Any:
        return message.comm_tag

    def _recv(self, array: Any) -> Visit:
        type_ = type_text((yield from _visit_all(array.shape)), array.dtype)
        return self._add(
            "recv", (), type_, Message("source", int(array.src_rank), self._tag_of(array))
        )

    def _send(self, array: Any) -> Visit:
        send = array.send
        args = yield from _visit_all((send.data, array.passthrough_data))
        return self._add("send", args, "", Message("dest", int(send.dest_rank), self._tag_of(send)))

    def _named_array(self, array: Any) -> Visit:
        if array._container._mapper_method == "map_dict_of_named_arrays":
            return (yield array._container._data[array.name])
        return self._add("result", [(yield array._container)], fields_text(name=array.name))

    def _function(self, function: Any) -> Visit:
        if id(function) not in self._function_names:
            caller, self._body = self._body, Body()
            for output, array in function.returns.items():
                self._body.outputs[output] = yield array
            name = f"f{len(self._graph.functions)}"
            self._graph.functions[name], self._body = self._body, caller
            self._function_names[id(function)] = name, function
        return self._function_names[id(function)][0]

    def _call(self, call: Any) -> Visit:
        name = yield from self._function(call.function)
        args = []
        for parameter, type_ in self._graph.functions[name].inputs.items():
            if parameter in call.bindings:
                args.append((yield call.bindings[parameter]))
            elif parameter in self._graph.arguments:
                args.append(self._input(parameter, type_))
            else:
                raise Error(f"a function reads the placeholder '{parameter}' of its caller")
        return self._add("call", args, f'"function":"{name}"')

    def _loopy_call(self, call: Any) -> Visit:
        from dagplan.export.loopy_kernels import c_function

        function = c_function(call.translation_unit, call.entrypoint)
        args, parameters = [], []
        for parameter in function.parameters:
            value, dtype = call.bindings.get(parameter.name), parameter.dtype.numpy_dtype
            if value is None:
                role, shape = "out", call._to_pytato(parameter.shape)
            elif hasattr(parameter, "shape"):
                role, shape = "in", value.shape
            else:
                role, shape = "scalar", ()
            if _is_array(value):
                args.append((yield value))
            elif value is not None:
                args.append((yield from self._map(dtype.type(value), {}, (), dtype)))
            type_ = type_text((yield from _visit_all(shape)), dtype)
            parameters.append(f"{{{fields_text(name=parameter.name, role=role)},{type_}}}")
        fields = fields_text(language="c", entry=call.entrypoint, source=function.source)
        kernels = self._graph.kernels
        text = f'{{{fields},"params":{list_text(parameters)}}}'
        name = kernels.setdefault(text, f"{call.entrypoint}_{len(kernels)}")
        return self._add("extern", args, f'"kernel":"{name}"')


_VISITS: dict[str, Callable[[Exporter, Any], Visit]] = {
    "map_placeholder": Exporter._placeholder,
    "map_size_param": Exporter._size_param,
    "map_data_wrapper": Exporter._data_wrapper,
    "map_index_lambda": Exporter._index_lambda,
    "map_einsum": Exporter._einsum,
    "map_stack": Exporter._join,
    "map_concatenate": Exporter._join,
    "map_roll": Exporter._roll,
    "map_axis_permutation": Exporter._axis_permutation,
    "map_reshape": Exporter._reshape,
    "map_basic_index": Exporter._index,
    "map_contiguous_advanced_index": Exporter._index,
    "map_non_contiguous_advanced_index": Exporter._index,
    "map_csr_matmul": Exporter._csr_matmul,
    "map_distributed_recv": Exporter._recv,
    "map_distributed_send_ref_holder": Exporter._send,
    "map_named_array": Exporter._named_array,
    "map_named_call_result": Exporter._named_array,
    "map_loopy_call_result": Exporter._named_array,
    "map_call": Exporter._call,
    "map_loopy_call": Exporter._loopy_call,
    # These two kinds exist only in pytato 2021, the release on PyPI.
    "map_matrix_product": Exporter._matrix_product,
    "map_slice": Exporter._box,
}
