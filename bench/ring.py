"""Writes the graphs of a periodic solver like discontinuous Galerkin, on a ring of ranks.

Each Runge-Kutta stage sends the last element to the right, applies small matrices to all
elements, and then corrects the first element by what came from the left.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

NODES = 20
Node = dict[str, Any]


def stage_nodes(rank: int, ranks: int, elements: int, stage: int) -> list[Node]:
    def node(name: str, op: str, args: list[str], **fields: Any) -> Node:
        return {"id": f"{name}{stage + 1}", "op": op, "args": args, **fields}

    def field(name: str, args: list[str], expr: list[Any]) -> Node:
        return node(name, "map", args, expr=expr, shape=[elements, NODES], dtype="float64")

    u, now = f"u{stage}", stage + 1
    edge = {"shape": [NODES], "dtype": "float64"}
    inflow = ["if", ["==", "i0", 0], "$2", 0.0]
    return [
        node("edge", "index", [u], index=[-1, [None, None, None]], **edge),
        node("send", "send", [f"edge{now}"], dest=(rank + 1) % ranks, tag=stage),
        node("halo", "recv", [], source=(rank - 1) % ranks, tag=stage, **edge),
        node("slope", "einsum", ["matrix", u], spec="ij,ej->ei"),
        field("flux", [f"slope{now}", u], ["*", ["sin", "$0"], ["cos", "$1"]]),
        node("volume", "einsum", ["matrix", f"flux{now}"], spec="ji,ej->ei"),
        field(
            "u", [u, f"volume{now}", f"halo{now}"], ["+", "$0", ["*", 1e-3, ["-", inflow, "$1"]]]
        ),
    ]


def write_graph(folder: Path, ranks: int, elements: int, stages: int) -> None:
    folder.mkdir(parents=True)
    matrix = np.random.default_rng(0).uniform(-0.2, 0.2, (NODES, NODES)).round(3).tolist()
    for rank in range(ranks):
        nodes: list[Node] = [
            {
                "id": "u0",
                "op": "input",
                "name": "u",
                "shape": [elements, NODES],
                "dtype": "float64",
            },
            {"id": "matrix", "op": "constant", "value": matrix, "dtype": "float64"},
        ]
        for stage in range(stages):
            nodes += stage_nodes(rank, ranks, elements, stage)
        graph = {
            "format": "dagplan.graph",
            "version": 1,
            "rank": rank,
            "world_size": ranks,
            "nodes": nodes,
            "outputs": {"u_next": f"u{stages}"},
            "states": [{"name": "u", "input": "u", "output": "u_next", "contents": "value"}],
        }
        (folder / f"rank{rank}.json").write_text(json.dumps(graph))


def write_inputs(folder: Path, ranks: int, elements: int) -> None:
    folder.mkdir(parents=True)
    for rank in range(ranks):
        u = np.random.default_rng(rank).uniform(-1, 1, (elements, NODES))
        np.savez(folder / f"rank{rank}.npz", u=u)
