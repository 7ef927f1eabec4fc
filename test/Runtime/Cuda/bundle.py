# REQUIRES: python-package
# UNSUPPORTED: sanitizer
# RUN: rm -rf %t && mkdir %t && python3 %s %S/../../../bench/gpu.py %build %t
"""The bundle for a real GPU runs by itself, and goes on after a wrong value, a crash or a hang."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
from graphs import call

script, build, folder = map(Path, sys.argv[1:])
cases = ["--values", "--placed", "n-body:9", "--benchmarks", "n-body:5"]
call(sys.executable, script, folder / "b.pyz", *cases, "--python", sys.executable, "--build", build)
(tools := folder / "tools").mkdir()
environment = {"LD_LIBRARY_PATH": os.environ["LD_LIBRARY_PATH"], "PATH": str(tools)}
environment["STAND_IN_LEAKS_AT_EXIT"] = "0"


def start(bundle, *words):
    line = [sys.executable, folder / bundle, "--report", folder, "--steps", "2", *words]
    return subprocess.Popen(line, env=environment, stdout=subprocess.PIPE, text=True)


def report():
    checks = json.loads((folder / "report.json").read_text())["checks"]
    return {check["name"]: f"{check['state']}: {check['text']}" for check in checks}


def run(bundle, *words, status):
    process = start(bundle, *words)
    output = process.communicate()[0]
    assert process.returncode == status, output
    return report()


def install_sanitizer(body):
    (tools / "compute-sanitizer").write_text(f"#!/bin/sh\n{body}\n")
    (tools / "compute-sanitizer").chmod(0o755)


install_sanitizer("echo Device not supported; exit 9")
found = run("b.pyz", status=0)
for name, result in found.items():
    assert result.startswith("passed") or re.search("check of|JAX|DLPack", name), (name, result)
assert {"Python time loop", "values of two ranks", "memcheck of operations"} < found.keys()
assert "% of the roofline" in found["time of n-body:5"], found

# A library is found on the caller's path, and its own failure is not counted as dagplan's.
tests = Path(__file__).parents[2]
peers = [tests / part / "Inputs" for part in ("Runtime/Cuda", "Array/Cuda", "CudaStandIn")]
environment |= {"PYTHONPATH": os.pathsep.join(map(str, peers)), "PYTHONDONTWRITEBYTECODE": "1"}
for fault, status, text in [
    ("none", 0, "passed: "),
    ("driver", 0, "skipped: cupy cannot use the GPU: the driver is too old"),
    ("copy", 1, "an array was copied"),
    ("value", 1, "Not equal to tolerance"),
]:
    environment["FAKE_CUPY"] = fault
    found = run("b.pyz", "--only", "cupy", status=status)
    assert text in found["DLPack with cupy"], found
del environment["PYTHONPATH"]

with zipfile.ZipFile(folder / "b.pyz") as archive:
    archive.extractall(folder / "broken")
SYSTEM = r"lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+|z)\.so\.\d+"
for binary in [*folder.glob("broken/dagplan/*.so"), folder / "broken/dagplan/bin/dagplan-run"]:
    for name, path in re.findall(r"(\S+) => (\S+)", call("ldd", binary).stdout):
        assert re.fullmatch(SYSTEM, name) or "/broken/" in path, (binary, name)
cached = [json.loads(path.read_text()) for path in folder.glob("broken/cache/**/plan.json")]
assert len(cached) > 1 and {plan["target"] for plan in cached} == {"cuda"}

# The first case gets one wrong value, and the time loop crashes.
inputs = dict(np.load(file := folder / "broken/cases/000/inputs/rank0.npz"))
inputs["h"][-1, -1] += 1e-6
np.savez(file, **inputs)
(folder / "broken/gpu_check/time_loop.py").write_text(
    "import os; print(os.environ['CUDA_VISIBLE_DEVICES'], flush=True); os.kill(os.getpid(), 9)"
)
install_sanitizer("echo Invalid __global__ write; exit 9")
found = run("broken", "--jobs", "1", status=1)
assert " is wrong in " in found["values of shallow-water:40"], found
assert found["Python time loop"].startswith("FAILED: died of"), found
assert found["memcheck of two ranks"] == "FAILED: exit 9\nInvalid __global__ write", found
assert found["values of wave:2:3"] == found["values of n-body:5"] == "passed: ", found

# Python sees only the chosen GPU, whose number counts among those that a scheduler left visible.
environment["CUDA_VISIBLE_DEVICES"] = "5,7"
found = run("broken", "--only", "time loop", "--gpus", "1", status=1)
assert found["Python time loop"].endswith("\n7"), found

# The checks that are cut short, or never reached, are in the report too.
install_sanitizer("kill -TERM $PPID; exec /bin/sleep 100")
found = run("broken", "--only", "memcheck", "--jobs", "1", status=3)
assert list(found.values()) == ["cut short: "] + 3 * ["not run: "], found
install_sanitizer("exec /bin/sleep 100")
found = run("broken", "--only", "memcheck of two", "--seconds", "4", status=1)
assert found == {"memcheck of two ranks": "FAILED: did not end within 1 s"}, found

# A digest notices any one wrong element, and two that change places, in all kinds of arrays.
sys.path.insert(0, str(script.parent))
from gpu_check.cases import CheckError, Output, digest, type_of  # noqa: E402

for dtype in "float64", "complex64", "int8":
    right = (np.arange(5003) % 101).astype(dtype)
    output = Output(0, "x", type_of(right), 100, 1e-10)
    output.compare(right, digest(right, 100))
    for places, values in [(-1, 7), ([0, 1], [1, 0]), (9, 0 if dtype == "int8" else np.nan)]:
        wrong = right.copy()
        wrong[places] = values
        try:
            output.compare(wrong, digest(right, 100))
        except CheckError:
            continue
        raise AssertionError((dtype, places))
