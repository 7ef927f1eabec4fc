# RUN: rm -rf %t && python3 %s %t
"""Checks each way to make a function, with its options and its errors."""

import json
import sys
from pathlib import Path

import dagplan
import numpy as np
from graphs import array, call, graph, node, write
from host import BASELINE
from samples import raises, scaled

folder = Path(sys.argv[1]) / "a folder, naïve"
contents, x = scaled(3), np.arange(3.0)
path = write(folder / "graph" / "rank0.json", contents)
call(sys.executable, "-m", "dagplan", "plan", path, "-o", folder / "planned")
call(sys.executable, "-m", "dagplan", "plan", status=2)
functions = [dagplan.plan(source) for source in (json.dumps(contents), path, str(path.parent))]
functions.append(dagplan.plan(contents, keep=folder / "kept", cpu=BASELINE, no_cache=True))
assert functions[-1].report["cpu"] == BASELINE and dagplan.statistics()["plans"] == 4
functions += [dagplan.load(folder / "planned"), dagplan.load(str(folder / "kept"), profile=True)]
for function in functions:
    assert list(function(x=x)["y"]) == [0, 2, 4]
assert functions[-1].profile()[0]["seconds"] > 0
assert repr(functions[0]) == "<dagplan.Function (x: float64[3]) -> (y: float64[3])>"

# A process that has planned before still makes the same bytes as the command.
heat = Path(__file__).parents[2] / "examples/heat/graph"
call("dagplan", "plan", heat, "--no-cache", "-o", folder / "first")
dagplan.plan(heat, no_cache=True, keep=folder / "later")
assert (folder / "later/kernels.so").read_bytes() == (folder / "first/kernels.so").read_bytes()

for devices in 1, (2, 2):
    on_gpus = dagplan.plan(contents, target="cuda", devices=devices, gpus=[3, 2, 1, 0])
    assert list(on_gpus(x=x)["y"]) == [0, 2, 4]
del on_gpus

sized = graph([node("n", "size") | {"name": "n"}, array("x", ["n"])], ["x"])
assert dagplan.plan(sized, sizes={"n": 7}).inputs["x"].shape == (7,)

# NumPy's numbers serve as Python's.
numbers = {"memory_budget": np.float64(4e9), "no_cache": np.False_, "threads": np.int8(1)}
assert dagplan.plan(scaled(np.int64(3), factor=np.float32(3)), **numbers)(x=x)["y"][2] == 6

# A constant that is given is never passed over for the archive's.
np.savez(folder / "tables.npz", a=1, b=2)
stored = graph([node(key, "constant", key=key) for key in "ab"], "ab", data=f"{folder}/tables.npz")
assert dagplan.plan(stored, {"b": 3})() == {"a": 1, "b": 3}
with raises(dagplan.ArgumentError, "constants go with a graph's text"):
    dagplan.plan(write(folder / "stored.json", stored), {"b": 3})

for options, words in [
    ({"stratgy": "mpms"}, "did you mean 'strategy'?"),
    ({"target": "cdua"}, "not 'cdua'; did you mean 'cuda'?"),
    ({"memory_budget": -1}, "--memory-budget: expected at least 0"),
    ({"memory_budget": 1.5}, "--memory-budget"),
    ({"memory_budget": 1 << 70}, "--memory-budget"),
    ({"devices": [2, None]}, "--devices"),
    ({"cpu": 3}, "--cpu: expected a text"),
    ({"sizes": {"n": 0.5}}, "size 'n' must be an integer"),
    ({"threads": 0}, "threads must be"),
    ({"stall_timeout": -1}, "must be positive"),
    ({"stall_timeout": "1"}, "must be positive"),
    ({"keep": ""}, "is no path"),
    ({"keep": f"{folder}/kept\0too"}, "is no path"),
    ({"constants": {"c": np.zeros(1, "float16")}}, "constant 'c' has the dtype float16"),
    ({"constants": {"c": np.ma.masked_all(1)}}, "constant 'c' has masked elements"),
    ({"constants": {1: x}}, "a text for its name, not 1"),
]:
    with raises(dagplan.ArgumentError, words):
        dagplan.plan(contents, **options)
with raises(dagplan.Error, "zero byte"):
    dagplan.plan(contents | {"outputs": {"y\0z": "y"}})
with raises(dagplan.Error, "neither empty nor a plan"):
    dagplan.plan(contents, keep=folder)
with raises(dagplan.Error, "plan.json"):
    dagplan.load(folder)
with raises(dagplan.ArgumentError, "no option 'target'"):
    dagplan.load(folder / "kept", target="cpu")

for rank in range(2):
    write(folder / f"two/rank{rank}.json", contents | {"rank": rank, "world_size": 2})
with raises(dagplan.ArgumentError, "2 ranks"):
    dagplan.plan(folder / "two")

line = sys._getframe().f_lineno + 1
lookup = node("y", "index", "x", "k", index=["$1"], loc=f"{__file__}:{line}")
gather = dagplan.plan(graph([array("x", [3]), array("k", [], "int64"), lookup], ["y"]))
for fault in lambda: gather(x=x, k=3), lambda: dagplan.plan(graph([lookup], ["y"])):
    try:
        fault()
        raise AssertionError("no error")
    except dagplan.Error as error:
        assert (error.filename, error.lineno) == (__file__, line), error
        assert "lookup = node(" in error.__notes__[0]
assert gather(x=x, k=2)["y"] == 2
