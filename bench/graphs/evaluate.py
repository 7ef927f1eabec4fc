"""Evaluates a graph with NumPy or jax.numpy, sharing nothing with the compiler.

Messages, external kernels and symbolic sizes are left out.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter
from types import ModuleType
from typing import Any

import numpy as np

from .expressions import evaluate_map
from .graph import Arrays, Graph, Node


def subscript(entry: Any, args: Sequence[Any]) -> Any:
    if isinstance(entry, str):
        return args[int(entry[1:])]
    return slice(*entry) if isinstance(entry, list) else entry


def updated(xp: ModuleType, axis: int, array: Any, rows: Any, start: Any) -> Any:
    if rows.size == 0:
        return array
    offsets = xp.arange(array.shape[axis]) - xp.asarray(start).astype("int64")
    clipped = xp.clip(offsets, 0, rows.shape[axis] - 1)
    is_new = (offsets == clipped).reshape([-1] + [1] * (array.ndim - 1 - axis % array.ndim))
    return xp.where(is_new, xp.take(rows, clipped, axis), array)


def sparse_product(xp: ModuleType, values: Any, columns: Any, starts: Any, x: Any) -> Any:
    terms = (x[columns].T * values).T
    rows = xp.searchsorted(starts, xp.arange(len(values)), side="right") - 1
    product = xp.zeros((len(starts) - 1, *x.shape[1:]), terms.dtype)
    if xp is not np:
        return product.at[rows].add(terms)
    np.add.at(product, rows, terms)
    return product


def written(xp: ModuleType, array: Any, index: Any, value: Any, adds: bool = False) -> Any:
    """Returns a copy of `array` in which `value` replaces, or is added to, `array[index]`."""
    value = value.astype(array.dtype)
    if xp is not np:
        return array.at[index].add(value) if adds else array.at[index].set(value)
    array = np.array(array)
    if adds:
        np.add.at(array, index, value)
    else:
        array[index] = value
    return array


def apply(xp: ModuleType, node: Node, args: Sequence[Any]) -> Any:
    """Computes a node that depends only on its operands."""
    match node["op"]:
        case "map":
            return evaluate_map(xp, node["expr"], args, node["shape"]).astype(node["dtype"])
        case "einsum":
            dtype = xp.result_type(*args)
            # Contracting in pairs would multiply an empty sum by the other operands, which gives
            # NaN and not 0 where they are infinite.
            in_pairs = all(a.size for a in args)
            return xp.einsum(node["spec"], *(a.astype(dtype) for a in args), optimize=in_pairs)
        case "stack":
            return xp.stack(args, axis=node["axis"])
        case "concatenate":
            return xp.concatenate(args, axis=node["axis"])
        case "roll":
            return xp.roll(args[0], node["shift"], axis=node["axis"])
        case "transpose":
            return args[0].transpose(node["axes"])
        case "reshape":
            return args[0].reshape(node["shape"], order=node.get("order", "C"))
        case "index":
            return args[0][tuple(subscript(entry, args) for entry in node["index"])]
        case "update":
            return updated(xp, node["axis"], *args)
        case "assign":
            index = (*(subscript(entry, args) for entry in node["index"]), ...)
            return written(xp, args[0], index, args[1])
        case "scatter":
            return written(xp, args[0], args[1], args[2], adds=node["combine"] == "add")
        case "cumsum" | "argmin" | "argmax":
            return getattr(xp, node["op"])(args[0], axis=node["axis"])
        case "csr_matmul":
            return sparse_product(xp, *args)
    raise NotImplementedError(f"node {node['id']}: cannot evaluate the op {node['op']}")


Apply = Callable[[ModuleType, Node, Sequence[Any]], Any]


def evaluate(
    graph: Graph, inputs: Arrays, step: int = 0, xp: ModuleType = np, apply: Apply = apply
) -> Arrays:
    """Returns the outputs of one step. A caller can pass its own `apply` to see each node."""
    nodes = {node["id"]: node for node in graph.nodes}
    operands = {name: node.get("args", []) for name, node in nodes.items()}
    readers = Counter(arg for args in [*operands.values(), graph.outputs.values()] for arg in args)
    values: Arrays = {}
    for name in TopologicalSorter(operands).static_order():
        node, args = nodes[name], [values[arg] for arg in operands[name]]
        match node["op"]:
            case "input":
                values[name] = xp.asarray(inputs[node["name"]])
            case "constant":
                data = graph.constants[node["key"]] if "key" in node else node["value"]
                values[name] = xp.asarray(data, node.get("dtype"))
            case "step":
                values[name] = xp.asarray(step, "int64")
            case "call":
                function = graph.functions[node["function"]]
                body = replace(graph, nodes=function["nodes"], outputs=function["outputs"])
                bound = dict(zip(function["params"], args, strict=True))
                values[name] = evaluate(body, bound, step, xp, apply)
            case "result":
                values[name] = args[0][node["name"]]
            case _:
                with np.errstate(all="ignore"):
                    values[name] = xp.asarray(apply(xp, node, args))
        for arg in operands[name]:
            readers[arg] -= 1
            if readers[arg] == 0:
                del values[arg]
    return {output: values[name] for output, name in graph.outputs.items()}


def run(graph: Graph, inputs: Arrays, steps: int = 1, apply: Apply = apply) -> Arrays:
    """Returns the outputs of the last step, as `dagplan run --steps` writes them."""
    declared = {node["name"]: node for node in graph.nodes if node["op"] == "input"}
    streams = [name for name, node in declared.items() if node.get("role") == "stream"]
    carried = {}
    for state in graph.states:
        if state.get("init") == "zeros":
            node = declared[state["input"]]
            carried[state["input"]] = np.zeros(node["shape"], node["dtype"])
    outputs: Arrays = {}
    for step in range(steps):
        rows = {name: inputs[name][step] for name in streams}
        outputs = evaluate(graph, inputs | carried | rows, step, apply=apply)
        carried = {state["input"]: outputs[state["output"]] for state in graph.states}
    return outputs
