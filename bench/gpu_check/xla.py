"""Times a case's graph with JAX, and prints its median step and its device as JSON.

XLA gets the constants as arguments. If they are few enough for it to compile quickly, it also gets
them embedded, and is credited with the better time.
"""

import json
import os
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import graphs
import numpy as np

from .cases import Case

MAX_EMBEDDED_BYTES = 32 << 20


def main(folder: str, inputs: str, scratch: str, steps: str) -> None:
    import jax  # type: ignore[import-not-found, unused-ignore]

    device = jax.devices(os.environ.get("JAX_PLATFORMS", "").partition(",")[0] or "gpu")[0]
    case, graph = Case.load(Path(folder)), graphs.Graph.load(Path(folder, "graph"))

    def step(state: graphs.Arrays, constants: graphs.Arrays) -> graphs.Arrays:
        whole = replace(graph, constants=graph.constants | constants)
        return graphs.evaluate(whole, state, xp=jax.numpy)

    medians = []
    may_embed = 0 < sum(array.nbytes for array in graph.constants.values()) <= MAX_EMBEDDED_BYTES
    for passed in [graph.constants, {}] if may_embed else [graph.constants]:
        arguments = jax.device_put((dict(np.load(Path(inputs, "rank0.npz"))), passed), device)
        program = jax.jit(step).lower(*arguments).compile()
        outputs: dict[str, Any] = program(*arguments)
        np.savez(Path(scratch, "rank0.npz"), **outputs)
        case.compare(Path(folder), Path(scratch))
        seconds = []
        for _ in range(int(steps)):
            start = time.perf_counter()
            for output in program(*arguments).values():
                output.block_until_ready()
            seconds.append(time.perf_counter() - start)
        medians.append(statistics.median(seconds))
    print(json.dumps([min(medians), device.device_kind]))


if __name__ == "__main__":
    main(*sys.argv[1:])
