# RUN: python3 %s %t
"""Runs that are extended, branched, planned again and exported."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
from cases import Case, counter, decoder, files_in, formula, named, pde, state, tiled, tool
from graphs import array, graph, node
from host import BASELINE

# A sanitizer takes memory of its own.
SANITIZED = "LD_PRELOAD" in os.environ

for make, ranks in [(pde, 3), (decoder, 1)]:
    case = Case(make, ranks)
    case.plan()
    unbroken = case.run(11).outputs
    at_seven = case.run(7).outputs
    assert case.resume(7, 3).outputs == at_seven and case.entries() == ["step-6", "step-7"]

    # NumPy reads each state, and a prefix is cut to its length.
    for rank, contents in enumerate(case.graphs):
        for each in contents["states"]:
            whole = case.output(each["output"], rank)
            part = whole.take(range(7), each.get("axis", 0)) if each["name"] in "kv" else whole
            saved = np.load(case.saved / f"step-7/rank{rank}/{each['name']}.npy")
            np.testing.assert_array_equal(saved, part, strict=True)
    listed = json.loads(tool("inspect", case.saved, "--json").stdout)["checkpoints"]
    sizes = sum(path.stat().st_size for path in case.saved.glob("step-7/*/*.npy"))
    assert [each["step"] for each in listed] == [6, 7] and listed[1]["bytes"] == sizes
    assert f"schema {listed[0]['schema']}" in tool("inspect", case.saved / "step-6").stdout
    tool("export", case.saved, "-o", case.folder / "export")
    for each in case.graphs[-1]["states"]:
        whole = np.load(case.folder / f"export/rank{ranks - 1}/{each['input']}.npy")
        np.testing.assert_array_equal(whole, case.output(each["output"], ranks - 1), strict=True)
    assert "not empty" in tool("export", case.saved, "-o", case.saved, status=1).stderr

    # The same command again rewrites nothing, and the states need no first values.
    manifest = case.saved / "step-7/manifest.json"
    inode = manifest.stat().st_ino
    for inputs in case.inputs:
        inputs.pop("u" if make is pde else "h")
    again = case.write().resume(7, 3)
    assert again.outputs == at_seven and again.report["resumed_from"] == 6
    assert manifest.stat().st_ino == inode and case.entries() == ["step-6", "step-7"]

    trunk, before = case.saved, files_in(case.saved)
    assert case.run(11, "--resume-from", trunk / "step-6").outputs == unbroken
    case.saved = case.folder / "deep/branch"
    assert case.save(11, 4, "--resume-from", trunk, "--checkpoint-keep", 5).outputs == unbroken
    assert case.steps() == [7, 11] and files_in(trunk) == before
    case.saved = trunk
    done = case.resume(11, 3, "--checkpoint-keep", 1)
    assert done.outputs == unbroken and case.entries() == ["step-11"]
    assert json.loads(done.stdout)["steps"] == 11 and done.stderr.count("\n") == 1

    # A background save writes the same files, within its budget.
    case.inputs = Case(make, ranks).inputs
    written = []
    for budget, in_background in [(1, 0), (400, 4 if make is pde else 1), (1 << 30, 4)]:
        case.plan("--checkpoint-budget", budget)
        done = case.restart(11, 3, "--checkpoint-keep", 9)
        assert done.outputs == unbroken and done.report["snapshot_bytes"] <= min(budget, 800)
        assert (done.report["saves"], done.report["background_saves"]) == (4, in_background)
        written.append(files_in(case.saved))
    assert written[0] == written[1] == written[2]

# Another plan restores the same bits, and says that it is another.
case = Case(pde, 2)
case.plan()
case.save(4, 4)
source = case.saved
for change, flags, warns in [
    (lambda nodes: None, ["--cpu", BASELINE, "--strategy", "mpms"], False),
    (lambda nodes: nodes.reverse(), [], False),
    (lambda nodes: named(nodes, "left").update(shift=2), [], True),
]:
    change(case.graphs[1]["nodes"])
    case.plan(*flags)
    case.saved = case.folder / "other"
    errors = case.restart(5, 4, "--resume-from", source).stderr
    assert "round differently" in errors and ("graph has changed" in errors) == warns, errors
    for name in ("rank0/u.npy", "rank1/old.npy"):
        assert files_in(case.saved / "step-4")[name] == files_in(source / "step-4")[name]

# Ranks planned apart find the roles together, and share checkpoints with a whole plan.
case = Case(pde, 2)
case.graphs[0]["nodes"].append(node("tell", "send", "probe", dest=1, tag="t"))
case.graphs[1]["nodes"].append(node("told", "recv", source=0, tag="t", shape=[2], dtype="int32"))
case.plan()
case.save(4, 4)
case.inputs[0]["probe"] += 1
case.plan_apart()
assert case.resume(8, 4).outputs == case.run(8).outputs

# Exported states start a new run.
case = Case(pde)
case.graphs[0]["states"][1]["init"] = "input"
case.inputs[0]["old"] = np.zeros(24)
case.plan()
unbroken = case.run(9).outputs
case.save(4, 4)
tool("export", case.saved / "step-4", "-o", case.folder / "export")
shutil.copytree(case.folder / "export", case.folder / "in", dirs_exist_ok=True)
assert case.run(5).outputs == unbroken
case.graphs[0]["states"][1]["init"] = "zeros"
case.plan()
assert "starts from zeros" in case.run(5, status=1).stderr

case = Case(tiled, 2, tile=[4, 4])
case.plan()
records = json.loads((case.plans[0] / "rank0.plan.json").read_text())["transfers"]
assert {"layout": {"tile": [4, 4]}, "fill": "staged"} in [each["staging"] for each in records]
case.save(2, 2)
u, v = (inputs["u"] for inputs in case.inputs)
np.testing.assert_array_equal(np.load(case.saved / "step-2/rank0/u.npy"), 5 * u + 4 * v)
case.graphs = Case(tiled, 2, tile=[8, 1]).graphs
case.plan()
assert case.resume(3, 2).report["resumed_from"] == 2
np.testing.assert_array_equal(case.output("u2"), 13 * u + 14 * v)


def shapes(rank, ranks, storage="contiguous"):
    """Prefixes that are empty, have many short blocks or span many pieces, under odd names."""
    nodes, states, inputs = [node("p", "step")], [], {}
    for name, shape, axis, dtype in [
        ("../up", [0, 8], 1, "float32"),
        ("é" * 200, [9000, 8, 3], 1, "int16"),
        ("index.json", [3, 8, 7001], -2, "complex128"),
        ("a b", [8], 0, "bool"),
    ]:
        key = f"s{len(states)}"
        rows = [2 if k == axis % len(shape) else extent for k, extent in enumerate(shape)]
        nodes += [
            array(key, shape, dtype),
            formula(f"{key}r", ["+", "$0", "i0", 1], "p", shape=rows, dtype=dtype),
            formula(f"{key}p", ["+", ["*", 2, "$0"], 1], "p", dtype="int64"),
            node(f"{key}2", "update", key, f"{key}r", f"{key}p", axis=axis),
        ]
        fields = {"axis": axis, "length": 1, "per_step": 2, "storage": storage}
        states.append(state(key, "prefix", **fields) | {"name": name})
        inputs[key] = np.random.default_rng(0).integers(1, 99, shape).astype(dtype)
    return graph(nodes, [each["output"] for each in states], states=states), inputs


for storage, budget in [("contiguous", 1), ({"paged": 4096}, 1 << 30)]:
    case = Case(shapes, storage=storage)
    case.plan("--checkpoint-budget", budget)
    case.run(3)
    expected = [case.output(f"s{k}2") for k in range(4)]
    case.save(2, 2)
    assert len(list(case.saved.glob("step-2/rank0/*.npy"))) == 4
    case.resume(3, 2)
    for k, (whole, each) in enumerate(zip(expected, case.graphs[0]["states"], strict=True)):
        np.moveaxis(whole, each["axis"], 0)[7:] = 0
        np.testing.assert_array_equal(case.output(f"s{k}2"), whole, strict=True)


def large_cache(rank, ranks):
    nodes = [array("k", [1 << 17, 1024]), node("p", "step")]
    nodes += [formula("row", ["+", "$0", 1], "p", shape=[1, 1024])]
    nodes += [node("k2", "update", "k", "row", "p", axis=0)]
    states = [state("k", "prefix", init="zeros", storage={"paged": 65536})]
    return graph(nodes, ["k2"], states=states), {}


def peak_mebibytes(case, steps, *flags):
    words = ["dagplan-run", case.plans[0], "--steps", steps, *flags]
    _, status, usage = os.wait4(os.posix_spawnp(words[0], list(map(str, words)), os.environ), 0)
    assert status == 0
    return usage.ru_maxrss / 1024


# The process takes no more than the budget, as the system counts it.
case = Case(large_cache)
case.graphs[0]["nodes"][0]["shape"] = [1 << 13, 1024]
case.graphs[0]["states"] = [state("k", init="zeros")]
for budget, least, most in [((64 << 20) - 1, -8, 8), (64 << 20, 32, 80)]:
    case.plan("--checkpoint-budget", budget)
    saving = peak_mebibytes(case, 1, "--checkpoint", case.saved, "--checkpoint-every", 1)
    assert least < saving - peak_mebibytes(case, 1) < most or SANITIZED, saving
    shutil.rmtree(case.saved)

# A paged state of 1 GiB takes memory only as it grows, also when it is restored.
case = Case(large_cache)
case.plan()
for steps in (20, 40):
    saving = ["--checkpoint", case.saved, "--checkpoint-every", 20, "--resume"]
    assert peak_mebibytes(case, steps, *saving) < 300 or SANITIZED
assert np.load(case.saved / "step-40/rank0/k.npy")[:, 5].tolist() == list(range(1, 41))

# Each release leaves a checkpoint of step 3 here, which all later ones must resume.
case = Case(counter)
case.plan()
releases = list((Path(__file__).parent / "Inputs").glob("release-*"))
for release in releases:
    assert case.run(5, "--resume-from", release).report["resumed_from"] == 3
    assert case.output("n2") == 15
assert releases
