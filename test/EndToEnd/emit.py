# RUN: python3 %s %t
"""Stock mlir-opt and `dagplan emit` give the plan that `dagplan plan` gives, byte for byte."""

import numpy as np
import problems
from graphs import Builder
from harness import FOLDER, dagplan
from upstream import opt


def files(name):
    return {file.name: file.read_bytes() for file in (FOLDER / name).iterdir()}


problems.make("wave:2:2").save(FOLDER)
graph, ir = FOLDER / "graph.mlirbc", FOLDER / "plan.mlir"
dagplan("import", FOLDER / "graph", "-o", graph)
for options, form in [
    ({"cpu": "x86-64-v4"}, "--emit-bytecode"),
    ({"cpu": "x86-64"}, "--mlir-print-debuginfo"),
    ({"target": "cuda", "gpu-arch": "sm_90"}, "--emit-bytecode"),
    ({"target": "cuda", "devices": 2, "page-bytes": 4096}, "--mlir-print-debuginfo"),
]:
    flags = [f"--{name}={value}" for name, value in options.items()]
    spelled = " ".join(flag[2:] for flag in flags)
    ir.write_bytes(opt(graph.read_bytes(), f"dagplan-pipeline{{{spelled}}}", form))
    dagplan("emit", ir, "-o", FOLDER / "emitted", *flags)
    dagplan("plan", FOLDER / "graph", "-o", FOLDER / "planned", *flags)
    assert files("emitted") == files("planned"), options

assert "needs --target cuda" in dagplan("emit", ir, "-o", FOLDER / "no", status=1).stderr
lacking = dagplan("emit", ir, "-o", FOLDER / "no", *flags, "--gpu-arch=sm_75", status=1)
assert "matrix units" in lacking.stderr
assert "run dagplan-pipeline" in dagplan("emit", graph, "-o", FOLDER / "no", status=1).stderr

dagplan("plan", graph, "-o", FOLDER / "emitted", *flags)
assert files("emitted") == files("planned")
assert "'plan.rank' cannot stand here" in dagplan("plan", ir, "-o", FOLDER / "no", status=1).stderr

# As an editor on Windows saves it.
saved = FOLDER / "my plan.mlir"
saved.write_text(ir.read_text(), encoding="utf-8-sig", newline="\r\n")
dagplan("emit", saved, "-o", FOLDER / "emitted", *flags)
assert files("emitted") == files("planned")

ir.write_bytes(opt(graph.read_bytes(), "dagplan-pipeline{target=cuda}", "--emit-bytecode"))
for target, fault in ("cpu", "--devices needs --target cuda"), ("cuda", "the IR is for one GPU"):
    flags = ["--target", target, "--devices", 2]
    assert fault in dagplan("emit", ir, "-o", FOLDER / "no", *flags, status=1).stderr

# The pipeline also plans a rank apart, and plans again until it meets a memory budget.
builder = Builder()
x = builder.input(np.linspace(1, 2, 100_000))
costly = builder.map(["**", "$0", ["sin", "$0"]], x)
builder.output(costly + costly.roll(1, 0) + costly.roll(-1, 0) + costly.roll(2, 0))
builder.save(FOLDER / "costly")
dagplan("import", FOLDER / "costly/graph", "-o", graph)
plans = []
for option in "math=exact", "apart", "memory-budget=100000":
    pipeline = f"dagplan-pipeline{{cpu=native {option}}}"
    ir.write_bytes(opt(graph.read_bytes(), pipeline, "--emit-bytecode"))
    dagplan("emit", ir, "-o", FOLDER / "emitted")
    dagplan("plan", graph, "-o", FOLDER / "planned", f"--{option}")
    assert files("emitted") == files("planned") not in plans, option
    plans.append(files("planned"))
