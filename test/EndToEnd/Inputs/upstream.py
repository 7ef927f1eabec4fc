"""Runs graphs through stock mlir-opt with dagplan's plugin, and through mlir-runner."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np

PLUGIN = Path(shutil.which("dagplan")).resolve().parents[1] / "lib" / "libdagplan-plugin.so"
SUPPORT = Path(shutil.which("mlir-runner")).resolve().parents[1] / "lib/libmlir_c_runner_utils.so"
TO_LLVM = (
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion="
    "identity-layout-map},func.func(convert-linalg-to-loops),convert-complex-to-standard,"
    "convert-math-to-funcs,convert-math-to-llvm,convert-math-to-libm,expand-strided-metadata,"
    "lower-affine,arith-expand,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts"
)


def call(*words, given=b""):
    done = subprocess.run(list(map(str, words)), input=given, capture_output=True)
    assert done.returncode == 0, (words, (done.stderr or done.stdout)[:2000])
    return done.stdout


def opt(given, pipeline, *words):
    plugin = [f"--load-dialect-plugin={PLUGIN}", f"--load-pass-plugin={PLUGIN}"]
    passes = f"--pass-pipeline=builtin.module({pipeline})"
    return call("mlir-opt", *plugin, passes, *words, given=given)


def literal(array):
    if array.dtype == bool:
        return str(array.tolist()).lower() if array.size else ""
    return f'"0x{array.tobytes().hex()}"' if array.size else ""


def run_function(module, inputs, like, step=0):
    """Calls @rank0 of a module's text. `like` has arrays of the outputs' shapes and dtypes."""
    header = re.search(r"func.func @rank0\((.*)\) -> \((.*)\) \{", module)
    arguments, results = (
        re.findall(r'(tensor<\S*>) \{dag.name = "([^"]*)"', side) for side in header.groups()
    )
    inputs = {**inputs, "dag.step": np.array(step)}
    lines = [
        f"%a{k} = arith.constant dense<{literal(inputs[name])}> : {type_}"
        for k, (type_, name) in enumerate(arguments)
    ]
    given = ", ".join(f"%a{k}" for k in range(len(arguments)))
    takes, gives = (", ".join(type_ for type_, _ in side) for side in (arguments, results))
    lines.append(f"%r:{len(results)} = func.call @rank0({given}) : ({takes}) -> ({gives})")
    lines.append("%stdout = arith.constant 1 : i32")
    for k, (type_, name) in enumerate(results):
        buffer = type_.replace("tensor", "memref")
        lines += [
            f"%b{k} = bufferization.to_buffer %r#{k} read_only : {type_} to {buffer}",
            f"%p{k} = memref.extract_aligned_pointer_as_index %b{k} : {buffer} -> index",
            f"%n{k} = arith.constant {like[name].nbytes} : index",
            f"func.call @write(%stdout, %p{k}, %n{k}) : (i32, index, index) -> index",
        ]
    main = "\n".join(["func.func @main() {", *lines, "return", "}"])
    write = "func.func private @write(i32, index, index) -> index"
    program = module[: module.rindex("}")] + f"{write}\n{main}\n}}"
    lowered = opt(program.encode(), TO_LLVM)
    data = call(
        "mlir-runner", "--entry-point-result=void", f"--shared-libs={SUPPORT}", given=lowered
    )
    outputs, offset = {}, 0
    for _, name in results:
        array = like[name]
        outputs[name] = np.frombuffer(data, array.dtype, array.size, offset).reshape(array.shape)
        offset += array.nbytes
    return outputs
