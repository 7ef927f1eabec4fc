"""Loads and saves a graph file together with its constants."""

import gzip
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

Node = dict[str, Any]
# The values are arrays of NumPy or of JAX.
Arrays = dict[str, Any]


@dataclass
class Graph:
    nodes: list[Node] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    states: list[dict[str, Any]] = field(default_factory=list)
    functions: dict[str, Any] = field(default_factory=dict)
    kernels: dict[str, Any] = field(default_factory=dict)
    constants: Arrays = field(default_factory=dict)

    @staticmethod
    def load(folder: Path) -> "Graph":
        paths = [*folder.glob("*.json"), *folder.glob("*.json.gz")]
        if len(paths) != 1:
            raise ValueError(f"{folder} holds {len(paths)} graph files; expected one")
        raw = paths[0].read_bytes()
        fields = json.loads(gzip.decompress(raw) if paths[0].suffix == ".gz" else raw)
        return Graph(
            fields["nodes"],
            fields["outputs"],
            fields.get("states", []),
            fields.get("functions", {}),
            fields.get("kernels", {}),
            dict(np.load(folder / fields["data"])) if "data" in fields else {},
        )

    def save(self, folder: Path) -> None:
        """Writes one node a line, so that the file can be read and searched."""
        folder.mkdir(parents=True, exist_ok=True)
        fields: dict[str, Any] = {"format": "dagplan.graph", "version": 1, "outputs": self.outputs}
        optional = {"states": self.states, "functions": self.functions, "kernels": self.kernels}
        fields |= {name: value for name, value in optional.items() if value}
        if self.constants:
            fields["data"] = "rank0.npz"
            np.savez_compressed(folder / "rank0.npz", **self.constants)
        nodes = ",\n".join(map(json.dumps, self.nodes))
        (folder / "rank0.json").write_text(f'{json.dumps(fields)[:-1]}, "nodes": [\n{nodes}\n]}}\n')
