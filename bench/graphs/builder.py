"""Records a graph while computing it, so that NumPy supplies each shape and dtype."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .evaluate import apply
from .expressions import evaluate_map
from .graph import Arrays, Graph, Node


@dataclass(frozen=True, eq=False)
class Array:
    """A node, and its value in the first step. Each operator adds one node, as in pytato."""

    builder: "Builder"
    node: Node
    value: NDArray[Any]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    def __add__(self, other: "Array | float") -> "Array":
        return self.builder.elementwise("+", self, other)

    def __radd__(self, other: float) -> "Array":
        return self.builder.elementwise("+", other, self)

    def __sub__(self, other: "Array | float") -> "Array":
        return self.builder.elementwise("-", self, other)

    def __mul__(self, other: "Array | float") -> "Array":
        return self.builder.elementwise("*", self, other)

    def __rmul__(self, other: float) -> "Array":
        return self.builder.elementwise("*", other, self)

    def __truediv__(self, other: "Array | float") -> "Array":
        return self.builder.elementwise("/", self, other)

    def __pow__(self, other: float) -> "Array":
        return self.builder.elementwise("**", self, other)

    def __neg__(self) -> "Array":
        return self.builder.elementwise("neg", self)

    def __getitem__(self, key: Any) -> "Array":
        args: list[Array] = [self]
        index: list[Any] = []
        for entry in key if isinstance(key, tuple) else (key,):
            if isinstance(entry, Array):
                index.append(f"${len(args)}")
                args.append(entry)
            elif isinstance(entry, slice):
                index.append([entry.start, entry.stop, entry.step])
            else:
                index.append(entry)
        index += [[None, None, None]] * (len(self.shape) - len(index))
        return self.builder.op("index", *args, index=index)

    def reshape(self, *shape: int, order: str = "C") -> "Array":
        return self.builder.op("reshape", self, shape=list(shape), order=order)

    def roll(self, shift: int, axis: int) -> "Array":
        return self.builder.op("roll", self, shift=shift, axis=axis)

    def transpose(self, *axes: int) -> "Array":
        return self.builder.op("transpose", self, axes=list(axes))


class Builder:
    def __init__(self) -> None:
        self.graph = Graph()
        self.inputs: Arrays = {}

    def add(self, op: str, args: Sequence[Array], value: ArrayLike, **fields: Any) -> Array:
        """Adds a node whose value the caller has computed."""
        value = np.asarray(value)
        node: Node = {"id": f"n{len(self.graph.nodes)}", "op": op}
        if args:
            node["args"] = [arg.node["id"] for arg in args]
        node |= fields | {"shape": list(value.shape), "dtype": value.dtype.name}
        self.graph.nodes.append(node)
        return Array(self, node, value)

    def input(self, value: ArrayLike, name: str | None = None) -> Array:
        name = name or f"in{len(self.inputs)}"
        self.inputs[name] = np.asarray(value)
        return self.add("input", [], value, name=name)

    def stream(self, rows: NDArray[Any], name: str) -> Array:
        self.inputs[name] = rows
        return self.add("input", [], rows[0], name=name, role="stream")

    def constant(self, value: ArrayLike) -> Array:
        key = f"c{len(self.graph.constants)}"
        self.graph.constants[key] = np.asarray(value)
        return self.add("constant", [], value, key=key)

    def step(self) -> Array:
        return self.add("step", [], np.int64(0))

    def op(self, op: str, *args: Array, **fields: Any) -> Array:
        with np.errstate(all="ignore"):
            value = apply(np, {"op": op, **fields}, [arg.value for arg in args])
        return self.add(op, args, value, **fields)

    def map(
        self, expr: Any, *args: Array, shape: Sequence[int] | None = None, dtype: str | None = None
    ) -> Array:
        if shape is None:
            shape = np.broadcast_shapes(*(arg.shape for arg in args))
        with np.errstate(all="ignore"):
            value = evaluate_map(np, expr, [arg.value for arg in args], shape)
            return self.add("map", args, value.astype(dtype or value.dtype), expr=expr)

    def elementwise(self, head: str, *operands: Array | float) -> Array:
        args = list(dict.fromkeys(x for x in operands if isinstance(x, Array)))
        terms = [f"${args.index(x)}" if isinstance(x, Array) else x for x in operands]
        return self.map([head, *terms], *args)

    def einsum(self, spec: str, *args: Array) -> Array:
        return self.op("einsum", *args, spec=spec)

    def stack(self, args: Sequence[Array], axis: int = 0) -> Array:
        return self.op("stack", *args, axis=axis)

    def concatenate(self, args: Sequence[Array], axis: int = 0) -> Array:
        return self.op("concatenate", *args, axis=axis)

    def output(self, array: Array, name: str | None = None) -> str:
        name = name or f"out{len(self.graph.outputs)}"
        self.graph.outputs[name] = array.node["id"]
        return name

    def state(self, now: Array, then: Array, **fields: Any) -> None:
        """Feeds `then` back to the input `now`."""
        name = now.node["name"]
        output = self.output(then, f"{name}_next")
        ends = {"name": name, "input": name, "output": output}
        self.graph.states.append({**ends, "contents": "value", **fields})
        if fields.get("init") == "zeros":
            del self.inputs[name]

    def save(self, folder: Path) -> None:
        self.graph.save(folder / "graph")
        (folder / "inputs").mkdir(exist_ok=True)
        np.savez_compressed(folder / "inputs" / "rank0.npz", **self.inputs)
