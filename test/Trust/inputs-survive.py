# RUN: python3 %s %t
"""No command writes over a file that it reads, under whatever name it is given."""

import numpy as np
from sample import FOLDER, check_outputs, contents, dagplan, save

GRAPH, INPUTS, PLAN = save(FOLDER), FOLDER / "inputs", FOLDER / "plan"
dagplan("plan", GRAPH, "-o", PLAN)
dagplan("import", GRAPH, "-o", FOLDER / "graph.mlir")
(FOLDER / "profile.json").write_text(
    dagplan("run", PLAN, "--inputs", INPUTS, "--profile", "--json").stdout
)
(FOLDER / "alias").symlink_to(INPUTS)
(FOLDER / "linked").mkdir()
(FOLDER / "linked/rank1.npz").symlink_to(GRAPH / "données 1.npz")
with np.load(INPUTS / "rank0.npz") as archive:
    (FOLDER / "loose/rank0").mkdir(parents=True)
    for name in filter(str.isalnum, filter(str.isascii, archive)):
        np.save(loose := FOLDER / f"loose/rank0/{name}.npy", archive[name])
(FOLDER / "onto-loose").mkdir()
(FOLDER / "onto-loose/rank0.npz").symlink_to(loose)

before = contents(FOLDER)
for words in [
    ["run", PLAN, "--inputs", INPUTS, "--outputs", INPUTS, "--steps", 10**12],
    ["run", PLAN, "--inputs", INPUTS, "--outputs", FOLDER / "alias"],
    ["run", PLAN, "--inputs", INPUTS, "--outputs", PLAN / ".." / "inputs"],
    ["run", GRAPH, "--inputs", INPUTS, "--outputs", FOLDER / "linked"],
    ["run", PLAN, "--inputs", FOLDER / "loose", "--outputs", FOLDER / "onto-loose"],
    ["import", GRAPH, "-o", GRAPH / "rank1.json"],
    ["import", GRAPH, "-o", GRAPH / "données 1.npz"],
    ["import", FOLDER / "graph.mlir", "-o", FOLDER / "graph.mlir"],
    ["explain", GRAPH, "--html", GRAPH / "rank0.json"],
    ["explain", PLAN, "--dot", PLAN / "plan.json"],
    ["explain", PLAN, "--profile", FOLDER / "profile.json", "--html", FOLDER / "profile.json"],
]:
    errors = dagplan(*words, status=1).stderr
    assert "it is an input, and the output would replace it" in errors, (words, errors)
    after = contents(FOLDER)
    assert all(after[name] == data for name, data in before.items() if name.parts[0] != "cache")

# Earlier outputs are no inputs.
for _ in range(2):
    dagplan("run", GRAPH, "--inputs", INPUTS, "--outputs", FOLDER / "outputs")
check_outputs(FOLDER / "outputs", 1)
