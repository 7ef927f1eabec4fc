"""A case is one program, with its inputs and a way to plan and run it."""

import json
from dataclasses import dataclass, replace

import graphs
import numpy as np


@dataclass
class Case:
    """A node's `rank` says where it runs. `options` are flags of `dagplan plan`.

    `settings` has `steps`, `threads`, `runner` (not in this process), `size` (an extent to make
    symbolic), `squeeze` (a memory budget, as a share of the arena), `reversed` (the nodes),
    `apart` (each rank is planned alone), `mpi` (which launcher), `resume` (the step after which
    the run stops and starts again) and `values` (what the arrays hold; with "arbitrary" floats, the
    signs of zeros are compared too).
    """

    graph: graphs.Graph
    inputs: dict
    options: dict
    settings: dict

    @property
    def steps(self):
        return self.settings.get("steps", 1)

    def expected(self, outputs=None, apply=graphs.apply):
        """NumPy's outputs after the last step. It runs the function of each kernel's name."""
        nodes = [
            node | {"op": "call", "function": node["kernel"]} if node["op"] == "extern" else node
            for node in self.graph.nodes
        ]
        graph = replace(self.graph, nodes=nodes, outputs=self.graph.outputs | (outputs or {}))
        return graphs.run(graph, self.inputs, self.steps, apply)

    def values(self):
        """Those of all arrays in the last step, by id."""
        ids = {node["id"]: node["id"] for node in self.graph.nodes if "shape" in node}
        return self.expected(ids)

    def changed(self, **fields):
        """With other fields in its graph, and without what the outputs no longer need."""
        graph = replace(self.graph, **fields)
        needed, nodes = set(graph.outputs.values()), []
        carried = {state["input"] for state in graph.states}
        for node in reversed(graph.nodes):
            if node["id"] in needed or node["op"] == "input" and node["name"] in carried:
                needed.update(node.get("args", []))
                nodes.append(node)
        graph.nodes = nodes[::-1]
        if not any("function" in node or "kernel" in node for node in nodes):
            graph.functions, graph.kernels = {}, {}
        nodes += [node for function in graph.functions.values() for node in function["nodes"]]
        keys = {node.get("key") for node in nodes}
        graph.constants = {key: value for key, value in graph.constants.items() if key in keys}
        names = {node["name"] for node in graph.nodes if node["op"] == "input"}
        inputs = {name: value for name, value in self.inputs.items() if name in names}
        return replace(self, graph=graph, inputs=inputs)

    def save(self, folder):
        self.graph.save(folder / "graph")
        np.savez_compressed(folder / "inputs.npz", **self.inputs)
        fields = {"options": self.options, "settings": self.settings}
        (folder / "case.json").write_text(json.dumps(fields) + "\n")

    @staticmethod
    def load(folder):
        graph, inputs = graphs.Graph.load(folder / "graph"), dict(np.load(folder / "inputs.npz"))
        return Case(graph, inputs, **json.loads((folder / "case.json").read_text()))
