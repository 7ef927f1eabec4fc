# RUN: python3 %s %t %S/../../docs/schemas/graph.schema.json
"""A misspelt field is named, wherever it stands, and a field of the format never is."""

import json
import sys
from pathlib import Path

from graphs import array, graph, node, write
from sample import FOLDER, dagplan, save

PATH = save(FOLDER) / "rank0.json"
TEXT = PATH.read_text()
assert not dagplan("import", PATH).stderr

for right, wrong, place in [
    ('"label"', '"lable"', "node 'u': the field 'lable' means nothing in op 'input'"),
    ('"contents"', '"content"', "in a state"),
    ('"checkpoint"', '"Checkpoint"', "in a kernel"),
    ('"role"', '"roel"', "in a parameter"),
    ('"outputs": {"y": "2v"}', '"output": {"y": "2v"}', "in a function"),
    ('"args": ["v"]', '"arg": ["v"]', "node '2v'"),
]:
    PATH.write_text(TEXT.replace(right, wrong))
    warning = dagplan("import", PATH, status=None).stderr.splitlines()[0]
    wrong, right = wrong.split('"')[1], right.split('"')[1]
    assert warning.startswith(f"warning: {PATH}, rank 0") and place in warning, warning
    assert f"'{wrong}'" in warning and warning.endswith(f"did you mean '{right}'?"), warning

# Without these fields the graph would compute something else, so their misspellings are errors.
x, values = array("x", [2, 3]), {"shape": [2, 3], "dtype": "float64"}
state = {"input": "x", "output": "y"}
y = node("y", "map", "x", expr="$0", **values)
for wrong, right, nodes, fields in [
    ("state", "states", [], {"state": [state]}),
    ("States", "states", [], {"States": state}),
    ("state", "states", [], {"state": {"x": state}}),
    ("initial", "init", [], {"states": [state | {"initial": "zeros"}]}),
    ("inti", "init", [], {"states": [state | {"inti": "zeros"}]}),
    ("ordre", "order", [node("r", "reshape", "x", shape=[6], ordre="F")], {}),
    ("rol", "role", [array("s", [], rol="stream")], {}),
    ("type", "dtype", [node("c", "constant", value=0.1, type="float32")], {}),
]:
    # The limit on warnings hides no error.
    own = {f"mine{k}": k for k in range(20)}
    write(PATH, graph([x, y, *nodes], ["y"], **own, **fields))
    error = dagplan("import", PATH, status=1).stderr.splitlines()[-1]
    assert error.startswith("error: ") and f"'{wrong}'" in error, error
    assert error.endswith(f"did you mean '{right}'?"), error

# A user's own fields may look like them.
nodes = [x | {"rule": "gauss"}, y, node("r", "reshape", "x", shape=[6], border="wall")]
for fields in [
    {"stats": {"nodes": 3}, "status": "draft", "date": "May", "state": "Ohio"},
    {"states": [state | {"unit": "K"}], "state": [state]},
]:
    assert "warning" in dagplan("import", write(PATH, graph(nodes, ["y"], **fields))).stderr

# Once for all nodes and ranks.
for rank in 0, 1:
    nodes = [array("x", [2, 3])]
    nodes += [node(f"r{k}", "reshape", "x", shape=[6], ordre=3) for k in range(50)]
    write(FOLDER / f"many/{rank}.json", graph(nodes, ["r0"], rank=rank, world_size=2))
(warning,) = dagplan("import", FOLDER / "many").stderr.splitlines()
assert "node 'r0'" in warning and "did you mean 'order'?" in warning, warning

schema = json.loads(Path(sys.argv[2]).read_text())
parts = schema["$defs"]


def filled(part):
    return dict.fromkeys(part["properties"], 0)


nodes = [
    filled(parts["node"]) | filled(rule["then"]) | {"op": op}
    for rule in parts["node"]["allOf"]
    if "properties" in rule["then"]
    for op in rule["if"]["properties"]["op"]["enum"]
]
whole = graph(nodes, states=[filled(parts["state"])], kernels={"k": filled(parts["kernel"])})
errors = dagplan("import", write(PATH, filled(schema) | whole), status=1).stderr
assert len(nodes) > 10 and "warning" not in errors, errors
