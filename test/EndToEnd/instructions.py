# RUN: python3 %s %t
"""Kernels use the vectors of the processor that they are planned for, and no others."""

import re
import subprocess

import problems
from graphs import Builder
from harness import FOLDER, plan, whole

wave = problems.make("wave:2:3")


def disassembly(cpu, builder=wave):
    plan(builder, "--cpu", cpu)
    command = ["llvm-objdump", "--disassemble", *(FOLDER / "plan").glob("*.so")]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


baseline, avx2, avx512 = map(disassembly, ["x86-64", "x86-64-v3", "x86-64-v4"])
assert "mulpd" in baseline and not re.search("vfmadd|%[yz]mm", baseline)
assert re.search(r"vfmadd\d+pd\s.*%ymm", avx2) and "%zmm" not in avx2
assert re.search(r"vfmadd\d+pd\s.*%zmm", avx512)
assert re.search(r"fmla\s+v\d+\.2d", disassembly("neoverse-v2"))

# The four components of a point come from four loads, and not from four each.
builder = Builder()
x = builder.input(whole((60, 512, 4)))
builder.output(x[:, :, 0] * x[:, :, 3] - x[:, :, 1] * x[:, :, 2])
loads = re.findall(r"\(%r(?!ip|sp)[^)]*\), .*%zmm", disassembly("x86-64-v4", builder))
assert len(loads) in (4, 8), loads

# Stores bypass the caches only in a sweep that exceeds them, and only where that is known to pay.
for size, cpu, bypasses in (
    (2**21, "znver3", True),
    (2**20, "znver3", False),
    (2**21, "znver5", False),
    (2**22, "znver5", True),
):
    builder = Builder()
    builder.output(builder.input(whole((size,))) * 2)
    assert ("movnt" in disassembly(cpu, builder)) == bypasses
