"""Writes each target's first inputs into a folder of its name: seeds.py FOLDER [GRAPHS]."""

import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from differential import ranks
from differential.generator import generate

FOLDER = Path(sys.argv[1]).resolve()
RANDOM_GRAPHS = int(sys.argv[2]) if sys.argv[2:] else 4
ROOT = Path(__file__).parents[3]
WORK = FOLDER / "work"
MAX_BYTES = 30_000


def dagplan(*words, check=True):
    command = ["dagplan", *map(str, words)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=check).stdout


def add(target, name, data):
    (FOLDER / target).mkdir(parents=True, exist_ok=True)
    if len(data) <= MAX_BYTES:
        (FOLDER / target / f"seed-{name}").write_bytes(data)


def bundle(folder, pattern="**/*"):
    files = sorted(path for path in folder.glob(pattern) if path.is_file())
    return b"".join(f"\n=== {p.relative_to(folder)}\n".encode() + p.read_bytes() for p in files)


def add_graph(name, graph, *flags):
    add("graphs", name, bundle(graph))
    add("graphs", f"{name}-ir", b"\n=== graph.mlir\n" + dagplan("import", graph))
    plan = WORK / f"{name}-plan"
    dagplan("plan", graph, "-o", plan, "--no-cache", *flags)
    add("plans", name, bundle(plan, "*.json"))
    return plan


def add_random_graphs():
    for seed in range(RANDOM_GRAPHS):
        case = generate(seed)
        case.settings.pop("size", None)
        ranks.write(case, WORK / str(seed))
        if len(bundle(WORK / str(seed))) <= MAX_BYTES:
            flags = (f"--{name}={value}" for name, value in case.options.items())
            add_graph(str(seed), WORK / str(seed), *flags)


def add_run(name, graph, inputs):
    """The plan stays, for checkpoints to resume with. Its inputs are zeros."""
    plan, saved, status = add_graph(name, graph), WORK / f"{name}-saved", WORK / f"{name}-status"
    shutil.copytree(plan, FOLDER / "resuming" / name)
    count = len([*graph.glob("*.json")])
    (WORK / f"{name}-inputs").mkdir()
    for rank in range(count):
        np.savez(WORK / f"{name}-inputs/rank{rank}.npz", **inputs)
    flags = ["--inputs", WORK / f"{name}-inputs", "--steps", 4, "--status-dir", status]
    flags += ["--checkpoint", saved, "--checkpoint-every", 2, "--profile", "--json"]
    (plan / "profile.json").write_bytes(dagplan("run", plan, *flags))
    add("plans", f"{name}-profiled", bundle(plan, "*.json"))
    add("checkpoints", name, bundle(saved / "step-2"))
    add("statuses", name, bundle(status))


def add_troubled_status():
    """Three hosts of three ranks: some stall, one has failed, and one left a note."""
    run = "0123456789abcdef"
    states = [
        {"state": "running", "step": 5},
        {"state": "failed", "step": 4, "reason": "why", "signal": "SIGSEGV"},
        {"state": "timed_out", "step": 5, "seconds": 1.5, "silent": True},
    ]
    places = [
        {"in": "receive", "step": 5, "tag": "u", "peer_offset": -1},
        {"in": "kernel", "step": 4, "what": "flux"},
        {"in": "peers", "step": 5},
    ]
    claim = {"version": 1, "run": run, "ranks": 9, "hosts": 3, "steps": 9}
    text = f"\n=== dagplan-run.json\n{json.dumps(claim)}"
    for host in range(3):
        starts = range(3 * host, 3 * host + 3)
        runs = [{"start": k, "end": k + 1, "id": k % 3 * host % 3} for k in starts]
        fields = {"run": run, "counter": 2, "time": -9, "machine": "m", "children": [2, 2]}
        for key, table in ("states", states), ("where", places):
            fields[key] = {"rep": "patch", "table": table, "runs": runs}
        fields["stalled_seconds"] = 40
        text += f"\n=== run-{run}/host-{host}.json\n{json.dumps(fields)}"
    text += f"\n=== run-{run}/host-1.notes\n3\t3\t5\t7\t1\t900\t0\t15\tu\twhy\n"
    add("statuses", "troubled", text.encode())


def add_arrays():
    values = np.arange(6).reshape(2, 3)
    arrays = {"a": values.astype(">c8").T, "b": values > 2, "c": np.float64(1), "d": values[:0]}
    for name, value in arrays.items():
        for version in 1, 2, 3:
            np.lib.format.write_array(file := io.BytesIO(), np.asarray(value), (version, 0))
            add("arrays", f"{name}{version}", file.getvalue())
    for save in np.savez, np.savez_compressed:
        save(file := io.BytesIO(), **arrays)
        add("arrays", save.__name__, file.getvalue())


def add_expressions():
    operands = ["$0", "$1", "$2", "$3", "$4", "$5", "i0", "i1", 2, -1.5, True, "inf"]
    folded = "+ * & | ^ and or min max - / // % ** << >> == != < <= > >= atan2"
    unary = "neg not ~ abs isnan real imag conj sqrt exp log log10 sin cos tan asin acos atan"
    expressions = [[op, ["+", "$1", "i0"], [op, 3, 2]] for op in folded.split()]
    expressions += [[op, ["*", "$1", "$4"]] for op in f"{unary} sinh cosh tanh".split()]
    expressions += [["if", x, ["*", x, 2], ["const", "complex64", [1, "nan"]]] for x in operands]
    for op in "sum", "prod", "min", "max", "all", "any":
        body = ["*", ["at", 0, "r", ["%", ["+", "s", "$1"], 5]], ["cast", "int8", ["at", 4, "s"]]]
        expressions.append(["reduce", op, [["r", 0, 3], ["s", "i0", 5]], body])
    for k, expression in enumerate(expressions):
        fields = {"expr": expression, "shape": [3, 5], "dtype": "complex128" if k % 4 else "int16"}
        add("expressions", k, json.dumps(fields)[1:-1].encode())


def add_placements():
    add("placements", 0, b"blocked(0),whole\n13,7\n3\n8,64")
    add("placements", 1, b"block_cyclic(1,4),cyclic(0),blocked(2)\n17,5,9\n2,3,2\n4,256")
    add("placements", 2, b"whole,block_cyclic(0,512)\n4000,20000\n8\n8,2097152")


for old in WORK, FOLDER / "resuming":
    shutil.rmtree(old, ignore_errors=True)
WORK.mkdir(parents=True)
add_arrays()
add_expressions()
add_placements()
add_random_graphs()
add_troubled_status()
add_graph("halo", ROOT / "examples/halo/graph")
add_run("release", ROOT / "test/Trust/Inputs/release-0.1/graph", {"u": np.zeros((2, 3))})
add("checkpoints", "rows", bundle(ROOT / "test/Runtime/Checkpoint/Inputs/version-2"))
shapes = {"embedding": (256, 16), "weights": (3, 16, 16)}
tables = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
add_run("decoder", ROOT / "examples/decoder/graph", tables | {"text": np.zeros(4, np.uint8)})
shutil.rmtree(WORK)
