# RUN: python3 %s %t
"""Fusion keeps its results when messages cut a step into parts.

Two ranks run one program on equal inputs, so a value may be swapped for the other rank's.
"""

import json
import shutil

import graphs
import numpy as np
import steps
from fuzzer import Fuzzer
from harness import FOLDER, compare, dagplan, execute, seeds


def with_messages(fields, rank, swapped):
    nodes = []
    for node in fields["nodes"]:
        name = node["id"]
        if name in swapped:
            own = f"own {name}"
            like = {"shape": node["shape"], "dtype": node["dtype"], "tag": name}
            nodes += [
                node | {"id": own},
                {"id": f"send {name}", "op": "send", "args": [own], "dest": 1 - rank, "tag": name},
                {"id": name, "op": "recv", "source": 1 - rank, **like},
            ]
        else:
            nodes.append(node)
    return fields | {"rank": rank, "world_size": 2, "nodes": nodes}


for seed in seeds(6):
    print("seed", seed, flush=True)
    builder = graphs.Builder()
    f = Fuzzer(builder, seed)
    for choices in steps.ALL, [steps.arithmetic, steps.face_gather, steps.for_each_field]:
        f.grow(choices, 10, f.pick(None, (67, 10)))
    builder.save(FOLDER)
    shutil.copy(FOLDER / "inputs" / "rank0.npz", FOLDER / "inputs" / "rank1.npz")
    fields = json.loads((FOLDER / "graph" / "rank0.json").read_text())
    swapped = {node["id"] for node in fields["nodes"] if f.chance(0.1)}
    for rank in range(2):
        text = json.dumps(with_messages(fields, rank, swapped))
        (FOLDER / "graph" / f"rank{rank}.json").write_text(text)

    partition = ["overlap", "pytato"][seed % 2]
    dagplan("plan", FOLDER / "graph", "-o", FOLDER / "plan", "--partition", partition)
    expected = graphs.run(builder.graph, builder.inputs)
    compare(builder.graph, execute("--steps", 2), expected)
    compare(builder.graph, dict(np.load(FOLDER / "outputs" / "rank1.npz")), expected)
