# RUN: python3 %s %t
"""The examples do what their README says."""

from pathlib import Path

import graphs
import numpy as np
from harness import FOLDER, compare, dagplan

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name, *options):
    dagplan("run", EXAMPLES / name / "graph", "--outputs", FOLDER / "outputs.npz", *options)
    return dict(np.load(FOLDER / "outputs.npz"))


heat = graphs.Graph.load(EXAMPLES / "heat" / "graph")
compare(heat, run("heat", "--steps", 7), graphs.run(heat, {}, 7), tolerance=1e-14)
assert np.isclose(run("heat", "--steps", 500)["total_heat"], 40)

inputs = EXAMPLES / "wave-3d" / "inputs"
end = run("wave-3d", "--inputs", inputs, "--steps", 100)
amplitude = np.cos(np.sqrt(3) * np.pi * end["time"])
error = np.abs(end["p_next"] - amplitude * np.load(inputs / "rank0.npz")["p"]).max()
assert amplitude < 0.5 and error < 0.001, (amplitude, error)
