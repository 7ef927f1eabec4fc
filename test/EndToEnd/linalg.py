# RUN: python3 %s %t
"""Graphs keep their values on the way to linalg, and linalg on the way to a plan."""

import graphs
import numpy as np
import problems
from harness import FOLDER, compare, dagplan, execute, whole
from upstream import call, opt, run_function


def export(builder, tolerance):
    builder.save(FOLDER)
    module = opt(call("dagplan", "import", FOLDER / "graph"), "dagplan-to-linalg").decode()
    expected = graphs.run(builder.graph, builder.inputs, 1)
    compare(builder.graph, run_function(module, builder.inputs, expected), expected, tolerance)
    return module, expected


def planned(module):
    (FOLDER / "back.mlir").write_bytes(opt(module.encode(), "dagplan-convert-from-linalg"))
    dagplan("plan", FOLDER / "back.mlir", "-o", FOLDER / "plan")
    return execute()


for name in "wave:1:2", "shallow-water:9", "n-body:7":
    solver = problems.make(name)
    module, expected = export(solver, 1e-12)
    compare(solver.graph, planned(module), expected, 1e-12)

builder = graphs.Builder()
INEXACT = ["+", "*", "/", "==", "!="]
ORDERED = [*INEXACT, "-", "//", "%", "<", ">=", "min", "max"]
for dtype in "int8", "uint8", "int64", "uint64", "float32", "float64", "complex128":
    kind = np.dtype(dtype).kind
    x = builder.input(whole((60,), dtype), f"x_{dtype}")
    values = whole((60,), dtype, seed=1)
    y = builder.input(values + 0.5j if kind == "c" else values, f"y_{dtype}")
    heads = INEXACT if kind == "c" else ORDERED + ["<<", ">>", "&", "^"] * (kind in "iu")
    results = [builder.elementwise(head, x, y) for head in heads]
    results += [builder.elementwise("abs", x), builder.elementwise("neg", x)]
    results += [builder.elementwise("**", x, y)] if kind == "u" else []
    results += [builder.elementwise("fmod", x, y)] if kind != "c" else []
    results += [
        builder.map(["cast", to, "$0"], x) for to in ("bool", "int16", "float32", "complex64")
    ]
    for k, result in enumerate(results):
        builder.output(result, f"{dtype}_{k}")
builder.save(FOLDER)
module = opt(call("dagplan", "import", FOLDER / "graph"), "dagplan-to-linalg").decode()
expected = graphs.run(builder.graph, builder.inputs, 1)
for name, found in run_function(module, builder.inputs, expected).items():
    slack = 1e-14 * (found.dtype.kind in "fc")
    same = np.isclose(found, expected[name], slack, 0, True) if slack else found == expected[name]
    assert same.all(), (name, found, expected[name])
    if found.dtype.kind == "f" and name.endswith(f"_{ORDERED.index('//')}"):
        assert (np.signbit(found) == np.signbit(expected[name]))[found == 0].all(), name

builder = graphs.Builder()
x, y = builder.input(whole((60,)) / 10 + 1.5), builder.input(whole((60,), seed=1) / 10)
for head in "floor", "ceil", "trunc", "round", "log1p", "expm1", "log2", "exp2", "cbrt", "erf":
    builder.output(builder.elementwise(head, x))
for head in "isinf", "isfinite":
    builder.output(builder.elementwise(head, builder.input([1, -np.inf, np.inf, np.nan])))
builder.output(builder.elementwise("asinh", x))
for head, *args in ("acosh", x + 1), ("atanh", y), ("copysign", x, y), ("complex", x, y):
    builder.output(builder.elementwise(head, *args))
builder.output(builder.op("assign", x, y[:30], index=[[None, None, -2]]))
builder.output(builder.op("cumsum", x, axis=0))
builder.output(builder.op("argmax", x, axis=0))
module, expected = export(builder, 1e-14)
compare(builder.graph, planned(module), expected, 1e-14)

# What another front end would write, against MLIR's own reading of it.
FOREIGN = """module {
func.func @rank0(%a: tensor<6x4xf64> {dag.name = "a"}, %b: tensor<4x5xf64> {dag.name = "b"}, \
%i: tensor<6x5xi32> {dag.name = "i"}) -> (tensor<5x6xf64> {dag.name = "product"}, \
tensor<6xf64> {dag.name = "largest"}, tensor<9x5xf64> {dag.name = "moved"}, \
tensor<22xf64> {dag.name = "smooth"}, tensor<6x5xi32> {dag.name = "integers"}) {
  %two = arith.constant 2.0 : f64
  %e = tensor.empty() : tensor<6x5xf64>
  %start = linalg.fill ins(%two : f64) outs(%e : tensor<6x5xf64>) -> tensor<6x5xf64>
  %ab = linalg.matmul ins(%a, %b : tensor<6x4xf64>, tensor<4x5xf64>)
      outs(%start : tensor<6x5xf64>) -> tensor<6x5xf64>
  %et = tensor.empty() : tensor<5x6xf64>
  %product = linalg.transpose ins(%ab : tensor<6x5xf64>) outs(%et : tensor<5x6xf64>)
      permutation = [1, 0]
  %low = arith.constant dense<[-900., 900., -900., 0., -900., -900.]> : tensor<6xf64>
  %largest = linalg.reduce { arith.maximumf } ins(%ab : tensor<6x5xf64>)
      outs(%low : tensor<6xf64>) dimensions = [1]
  %column = tensor.extract_slice %a[1, 2] [3, 1] [2, 1] : tensor<6x4xf64> to tensor<3xf64>
  %patched = tensor.insert_slice %column into %b[2, 0] [1, 3] [1, 2]
      : tensor<3xf64> into tensor<4x5xf64>
  %padded = tensor.pad %patched low[1, 0] high[0, 0] {
  ^bb0(%r: index, %c: index):
    tensor.yield %two : f64
  } : tensor<4x5xf64> to tensor<5x5xf64>
  %moved = tensor.concat dim(0) %padded, %b
      : (tensor<5x5xf64>, tensor<4x5xf64>) -> tensor<9x5xf64>
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<6x4xf64> into tensor<24xf64>
  %filter = arith.constant dense<[1., -2., 3.]> : tensor<3xf64>
  %zeros = arith.constant dense<0.> : tensor<22xf64>
  %smooth = linalg.conv_1d ins(%flat, %filter : tensor<24xf64>, tensor<3xf64>)
      outs(%zeros : tensor<22xf64>) -> tensor<22xf64>
  %ei = tensor.empty() : tensor<6x5xi32>
  %integers = linalg.map ins(%i, %ab : tensor<6x5xi32>, tensor<6x5xf64>)
      outs(%ei : tensor<6x5xi32>) (%n: i32, %x: f64, %unused: i32) {
    %four = arith.constant -4 : i32
    %q = arith.divsi %n, %four : i32
    %m = arith.remsi %n, %four : i32
    %below = arith.cmpi ult, %n, %four : i32
    %above = arith.cmpf uge, %x, %two : f64
    %both = arith.xori %below, %above : i1
    %mask = arith.extsi %both : i1 to i32
    %chosen = arith.select %above, %q, %m : i32
    %sum = arith.addi %chosen, %mask : i32
    linalg.yield %sum : i32
  }
  return %product, %largest, %moved, %smooth, %integers
      : tensor<5x6xf64>, tensor<6xf64>, tensor<9x5xf64>, tensor<22xf64>, tensor<6x5xi32>
}
}"""
inputs = {"a": whole((6, 4)), "b": whole((4, 5)), "i": whole((6, 5), "int32")}
np.savez(FOLDER / "inputs" / "rank0.npz", **inputs)
found = planned(FOREIGN)
assert np.array_equal(found["product"], (inputs["a"] @ inputs["b"] + 2).T)
for name, value in run_function(FOREIGN, inputs, found).items():
    assert np.array_equal(found[name], value), name

# Extrema that skip NaN or read integers as unsigned, and quotients that round up.
nan = np.nan
floats = np.array([[nan, nan], [nan, -np.inf], [2, nan], [nan, nan], [1, 3]])
inputs = {"f64": floats, "f64_start": np.array([nan, nan, nan, 4, 2])}
inputs |= {"i32": whole((5, 2), "int32"), "i32_start": np.int32([-4, 3, 1, -1, 7])}
signed = np.column_stack([inputs["i32"], inputs["i32_start"]])
unsigned, floats = signed.view("uint32"), np.column_stack([floats, inputs["f64_start"]])
expected = {
    "maxnumf": np.fmax.reduce(floats, 1),
    "minnumf": np.fmin.reduce(floats, 1),
    "maxui": unsigned.max(1).view("int32"),
    "minui": unsigned.min(1).view("int32"),
    "ceildivsi": -(-signed[:, 0] // signed[:, 2]),
    "ceildivui": (-(-unsigned[:, 0].astype("int64") // unsigned[:, 2])).astype("int32"),
}
lines = [
    "%first = tensor.extract_slice %i32[0, 0] [5, 1] [1, 1] : tensor<5x2xi32> to tensor<5xi32>"
]
kinds = {name: "f64" if name.endswith("f") else "i32" for name in expected}
for name, kind in kinds.items():
    lines.append(
        f"%{name} = arith.{name} %first, %i32_start : tensor<5xi32>"
        if name.startswith("ceil")
        else f"%{name} = linalg.reduce {{ arith.{name} }} ins(%{kind} : tensor<5x2x{kind}>) "
        f"outs(%{kind}_start : tensor<5x{kind}>) dimensions = [1]"
    )
takes = [
    f'%{name}: tensor<{"5x2x"[: 2 * value.ndim]}{name[:3]}> {{dag.name = "{name}"}}'
    for name, value in inputs.items()
]
gives = [f'tensor<5x{kind}> {{dag.name = "{name}"}}' for name, kind in kinds.items()]
types = ", ".join(f"tensor<5x{kind}>" for kind in kinds.values())
lines.append(f"return %{', %'.join(kinds)} : {types}")
np.savez(FOLDER / "inputs" / "rank0.npz", **inputs)
found = planned(f"func.func @f({', '.join(takes)}) -> ({', '.join(gives)}) {{{' '.join(lines)}}}")
for name, value in expected.items():
    assert np.array_equal(found[name], value, equal_nan=True), name
