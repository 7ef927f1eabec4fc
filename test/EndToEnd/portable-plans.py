# RUN: python3 %s %t
"""A plan takes nothing from the planning machine's C library, and names its architecture."""

import json
import os
import re
import subprocess

import graphs
import numpy as np
from choices import CPUS, MACHINE
from graphs import Builder
from harness import FOLDER, dagplan, execute, plan

PROCESSORS = {"x86-64": "x86_64", "x86-64-v4": "x86_64", "aarch64": "aarch64", "grace": "aarch64"}
OF_COMPLEX = ["sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]
OF_COMPLEX += ["exp", "log", "log10"]
OF_BOTH = [*OF_COMPLEX, "log1p", "expm1", "log2", "exp2", "asinh", "acosh", "atanh"]
OF_BOTH += ["abs", "sign", "round"]
OF_REALS = ["cbrt", "erf", "floor", "ceil", "trunc"]
OF_PAIRS = ["**", "atan2", "hypot", "copysign", "nextafter", "fmod", "%", "//"]
# glibc has had each of these since its port to either architecture.
MAY_BE_CALLED = {"fmod", "fmodf", "floor", "floorf", "cpow", *(f"c{head}" for head in OF_COMPLEX)}


def read_elf(pattern, *flags):
    (library,) = (FOLDER / "plan").glob(pattern)
    return subprocess.check_output(["llvm-readelf", "--wide", *flags, library], text=True)


def header():
    return json.loads((FOLDER / "plan" / "plan.json").read_text())


def every_function():
    builder = Builder()
    for dtype in "float32", "float64", "complex64", "complex128":
        x, y = (builder.input(np.linspace(0.1, end, 37).astype(dtype)) for end in (0.9, 3))
        is_real = dtype.startswith("float")
        for head in OF_BOTH + OF_REALS * is_real:
            builder.output(builder.elementwise(head, x))
        for head in OF_PAIRS if is_real else ["**"]:
            builder.output(builder.elementwise(head, x, y))
    return builder


def c_kernel(body):
    """glibc gave `exp` and `hypot` new versions in 2.29 and 2.35."""
    builder = Builder()
    builder.graph.kernels["k"] = {
        "source": f"#include <math.h>\nvoid k(double *y) {{ volatile double x = 3; *y = {body}; }}",
        "entry": "k",
        "params": [{"name": "y", "role": "out", "dtype": "float64", "shape": []}],
    }
    call = builder.add("extern", [], 0, kernel="k")
    del call.node["shape"], call.node["dtype"]
    builder.output(builder.add("result", [call], np.float64(0), name="y"), "y")
    return builder


with np.errstate(all="ignore"):
    functions = every_function()
    expected = graphs.run(functions.graph, functions.inputs)
for cpu, architecture in PROCESSORS.items():
    plan(functions, "--cpu", cpu)
    assert (header()["architecture"], header()["cpu"]) == (architecture, cpu)
    text = read_elf("kernels.so", "--file-header", "--dynamic", "--dyn-syms", "--version-info")
    assert {"x86_64": "X86-64", "aarch64": "AArch64"}[architecture] in text
    assert re.findall(r"\(NEEDED\).*\[(.*)\]", text) == ["libm.so.6"]
    assert "GLIBC" not in text
    called = set(re.findall(r" UND (\w+)", text))
    assert {"cexp", "fmod"} <= called <= MAY_BE_CALLED, called
    dagplan("verify", FOLDER / "plan")
    if architecture != MACHINE:
        refusal = f"compiled for the architecture {architecture}, and this machine is {MACHINE}"
        assert refusal in execute(status=1)
    elif cpu != "x86-64-v4":
        outputs = execute()
        for name, value in expected.items():
            np.testing.assert_allclose(outputs[name], value, rtol=1e-4, atol=1e-6, err_msg=name)

plan(c_kernel("exp(x - 3) + hypot(x, 4) + fmod(7, x) + (char)(int)(x + 252)"), "--cpu", CPUS[0])
assert execute()["y"] == 1 + 5 + 1 - 1
text = read_elf("extern-*.so", "--dynamic", "--dyn-syms", "--version-info")
assert "[libm.so.6]" in text and {"exp", "hypot"} <= set(re.findall(r" UND (\S+)", text))
assert all(int(minor) <= 17 for minor in re.findall(r"GLIBC_2\.(\d+)", text))

# A C compiler calls glibc's vector functions for a source that asks for fast math.
if MACHINE == "x86_64":
    vector = "typedef double V __attribute__((vector_size(16))); V _ZGVbN2v_cos(V);"
    plan(c_kernel(f"({{ {vector} _ZGVbN2v_cos((V){{x - 3}})[0] + fmod(7, x); }})"))
    assert execute()["y"] == 2

c_kernel("({ double nowhere(double); nowhere(x); })").save(FOLDER)
command = "plan", FOLDER / "graph", "-o", FOLDER / "plan"
assert "undefined reference to `nowhere'" in dagplan(*command, status=1).stderr

# A plan for GPUs has an architecture only if the host runs some of its kernels.
plan(c_kernel("x"), "--target", "cuda", "--cpu", CPUS[0])
assert header()["architecture"] == MACHINE
builder = Builder()
builder.output(builder.input(np.ones(5)) + 1)
plan(builder, "--target", "cuda", "--cpu", CPUS[0])
assert "architecture" not in header()

c_kernel("x").save(FOLDER)
os.environ["CC"] = "cc"
cpu, architecture = next(pair for pair in PROCESSORS.items() if pair[1] != os.uname().machine)
refusal = dagplan(*command, "--cpu", cpu, status=1).stderr
assert f"needs a C compiler for {architecture}, and 'cc' is not one" in refusal, refusal
