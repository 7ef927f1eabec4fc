"""A graph under construction, held as pieces of JSON text.

Text makes a cheap and exact key, for finding equal nodes and for finding a plan again: it tells
`1` from `1.0` and `0.0` from `-0.0`, which Python's equality does not.
"""

import hashlib
import json
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagplan.arrays import DTYPES
from dagplan.errors import Error

_DTYPE_NAMES = {dtype.newbyteorder(order): f'"{dtype}"' for dtype in DTYPES for order in ("<", ">")}


def dtype_text(dtype: Any) -> str:
    text = _DTYPE_NAMES.get(np.dtype(dtype))
    if text is None:
        raise Error(f"dagplan has no dtype {np.dtype(dtype)}")
    return text


def list_text(items: Iterable[object]) -> str:
    return f"[{','.join(map(str, items))}]"


def type_text(extents: Iterable[object], dtype: Any) -> str:
    return f'"shape":{list_text(extents)},"dtype":{dtype_text(dtype)}'


def fields_text(**fields: object) -> str:
    return json.dumps(fields)[1:-1]


class Message(NamedTuple):
    """A send or a receive. Its other rank and its tag are written last, once ranks agree."""

    peer_field: str
    peer: int
    tag: Hashable


@dataclass
class Body:
    """The nodes of a graph or of one function. Node ids are stored with their JSON quotes."""

    nodes: dict[tuple[str, Message | None], str] = field(default_factory=dict)
    """The id of each node, by the fields and the message that decide its value."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The shape and dtype of each input, by name."""
    outputs: dict[str, str] = field(default_factory=dict)
    visited: dict[int, tuple[str, Any]] = field(default_factory=dict)
    """The node id of each pytato object, by its address. Holding the object keeps that unique."""


def _plain_tag(tag: Hashable) -> int | str:
    return tag if type(tag) is int or type(tag) is str else repr(tag)


@dataclass
class ExportedGraph:
    """One rank's graph in dagplan's format, and the arrays that go with it."""

    body: Body = field(default_factory=Body)
    functions: dict[str, Body] = field(default_factory=dict)
    kernels: dict[str, str] = field(default_factory=dict)
    """The name of each kernel, by its text."""
    annotations: dict[str, dict[str, object]] = field(default_factory=dict)
    """The fields that do not affect a node's value, by its id."""
    messages: dict[str, Message] = field(default_factory=dict)
    constants: dict[str, NDArray[Any]] = field(default_factory=dict)
    arguments: dict[str, NDArray[Any]] = field(default_factory=dict)
    """The values of the inputs that stand for wrapped data and literals, if any were lifted."""
    rank: int = 0
    world_size: int = 1
    name_tag: Callable[[Hashable], int | str] = _plain_tag
    renumbered: Mapping[int, int] = field(default_factory=dict)
    """The number in the job of each rank whose number in the program differs."""
    sizes: dict[str, int] = field(default_factory=dict)
    """The size parameters that are an extent of wrapped data, with the data's extent."""

    def text(self) -> str:
        """Returns the graph as JSON."""
        functions = ",".join(
            f'"{name}":{{{fields_text(params=list(body.inputs))},{self._body_text(body)}}}'
            for name, body in self.functions.items()
        )
        kernels = ",".join(f'"{name}":{text}' for text, name in self.kernels.items())
        return (
            f'{{"format":"dagplan.graph","version":1,'
            f'"rank":{self.rank},"world_size":{self.world_size},'
            f'"kernels":{{{kernels}}},"functions":{{{functions}}},{self._body_text(self.body)}}}'
        )

    def tags(self) -> list[Hashable]:
        """Returns the distinct tags of the messages."""
        return list(dict.fromkeys(message.tag for message in self.messages.values()))

    def digest(self) -> bytes:
        return hashlib.sha256(self.text().encode()).digest()

    @property
    def graph(self) -> dict[str, Any]:
        """The graph as `json.load` would give it."""
        graph: dict[str, Any] = json.loads(self.text())
        return graph

    def save(self, folder: str | Path) -> None:
        """Writes `rank<r>.json` and its constants into `folder`, for `dagplan plan`."""
        graph = self.graph
        Path(folder).mkdir(parents=True, exist_ok=True)
        if self.constants:
            graph["data"] = f"rank{self.rank}.npz"
            constants: dict[str, Any] = self.constants
            np.savez(Path(folder, graph["data"]), **constants)
        Path(folder, f"rank{self.rank}.json").write_text(json.dumps(graph))

    def _body_text(self, body: Body) -> str:
        nodes = ",\n".join(
            f'{{"id":{node},{fields}{self._late_fields(node)}}}'
            for (fields, _), node in body.nodes.items()
        )
        outputs = ",".join(f"{json.dumps(name)}:{node}" for name, node in body.outputs.items())
        return f'"outputs":{{{outputs}}},"nodes":[\n{nodes}]'

    def _late_fields(self, node: str) -> str:
        fields = self.annotations.get(node)
        if node in self.messages:
            peer_field, peer, tag = self.messages[node]
            peer = self.renumbered.get(peer, peer)
            fields = {**(fields or {}), peer_field: peer, "tag": self.name_tag(tag)}
        return f",{fields_text(**fields)}" if fields else ""
