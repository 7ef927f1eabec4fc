# RUN: python3 %s %t
"""IR that release 0.1 wrote still loads, and `dagplan emit` makes a right plan of it.

That release's dagplan-opt made the samples from graph.mlir:

    cpu.*           --dagplan-pipeline=cpu=x86-64
    gpus.*          --dagplan-pipeline='target=cuda devices=2 page-bytes=192'
    grouped.mlirbc  the first pipeline's phases up to partition
    lowered.mlirbc  the second pipeline's passes up to dagplan-lower-to-plan

Text has --mlir-print-debuginfo, and gpus.mlir also --mlir-print-op-generic.
"""

import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
from graphs import call
from host import BASELINE

SAMPLES = Path(__file__).parent / "Inputs" / "release-0.1"
FOLDER = Path(sys.argv[1])
shutil.rmtree(FOLDER, ignore_errors=True)
(FOLDER / "inputs").mkdir(parents=True)
PLAN = FOLDER / "plan"


def emit(ir, flags):
    call("dagplan", "emit", ir, "-o", PLAN, "--no-cache", *flags)
    call("dagplan", "verify", PLAN)
    return {file.name: file.read_bytes() for file in PLAN.iterdir()}


def emit_each_form(name, *flags):
    """Text, bytecode, and both as this release writes them again, give one plan."""
    call("dagplan-opt", SAMPLES / f"{name}.mlir", "--dagplan-verify-plan")
    files = emit(SAMPLES / f"{name}.mlirbc", flags)
    assert emit(SAMPLES / f"{name}.mlir", flags) == files
    for form in "--emit-bytecode", "--mlir-print-debuginfo":
        call("dagplan-opt", SAMPLES / f"{name}.mlirbc", form, "-o", FOLDER / "again")
        assert emit(FOLDER / "again", flags) == files
    return files


def check_results():
    a, b, c = np.linspace(0, 23, 24) % 5, 0, np.arange(1.0, 25)
    np.savez(FOLDER / "inputs" / "rank0.npz", a=a)
    np.savez(FOLDER / "inputs" / "rank1.npz")
    ends = "--inputs", FOLDER / "inputs", "--outputs", FOLDER / "out"
    call("dagplan-run", PLAN, *ends, "--steps", 3)
    history = np.zeros((4, 24))
    for step in range(3):
        a = b = history[step] = a + b + c
    first, second = (np.load(FOLDER / "out" / f"rank{rank}.npz") for rank in range(2))
    np.testing.assert_array_equal(first["grown"], history)
    np.testing.assert_array_equal(second["square"], a * a)
    np.testing.assert_array_equal([second["few"], second["more"]], [c[:9], c[8::-1]])


def without_code(files):
    """A later release may write other code for a group, which changes symbols and checksums."""
    kept = {name: data for name, data in files.items() if name != "kernels.so"}
    hashes = rb'(kernel_|"(xxh3|checksum|plan)": ?")[0-9a-f]{32}'
    return {name: re.sub(hashes, b"", data) for name, data in kept.items()}


files = emit_each_form("cpu", "--cpu", BASELINE)
assert "layout" in json.loads(files["plan.json"])["checkpoint"]
check_results()

# The release gave maps the numbers of their groups, and had states as dictionaries.
phases = [f"--dagplan-{phase}-phase=cpu=x86-64" for phase in ("lower", "allocate")]
call("dagplan-opt", SAMPLES / "grouped.mlirbc", *phases, "--emit-bytecode", "-o", FOLDER / "again")
assert without_code(emit(FOLDER / "again", ["--cpu", BASELINE])) == without_code(files)
check_results()

# The release left the state's copy, the constants' offsets and pages, and the traffic to `emit`.
GPUS = ["--target", "cuda", "--devices", 2, "--page-bytes", 192]
files = emit_each_form("gpus", *GPUS)
first, second = (json.loads(files[f"rank{rank}.plan.json"]) for rank in range(2))
assert [state["copy"] for state in first["states"]] == [None, len(first["buffers"]) - 1, None]
assert first["buffers"][-1]["placement"]["spec"] == "blocked(0)"
assert [action["traffic_bytes"] for action in second["actions"] if "tiles" in action] == [384]
constants = [buffer for buffer in second["buffers"] if buffer["space"] == "constant"]
pages = {buffer["offset"]: buffer["placement"]["runs"][0]["count"] for buffer in constants}
assert pages == {0: 1, 128: 2}
c = np.arange(1.0, 25)
for buffer in constants:
    stored = np.frombuffer(files["rank1.bin"], count=9, offset=buffer["offset"])
    np.testing.assert_array_equal(stored, {"few": c[:9], "more": c[8::-1]}[buffer["node"]])

# The passes can also go on from the release's IR, which still has sends and asked specs.
passes = "dagplan-place{devices=2 page-bytes=192},dagplan-allocate"
passes = f"dagplan-plan-transfers{{on-gpus}},plan.rank({passes}),dagplan-derive-checkpoint"
rest = [f"--pass-pipeline=builtin.module({passes})", "--emit-bytecode", "-o", FOLDER / "again"]
call("dagplan-opt", SAMPLES / "lowered.mlirbc", *rest)
emit(FOLDER / "again", GPUS)
again = json.loads((PLAN / "rank0.plan.json").read_text())
assert again["checkpoint"] == first["checkpoint"]
assert again["buffers"][-1]["placement"]["spec"] == "blocked(0)"
