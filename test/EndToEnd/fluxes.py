# RUN: python3 %s %t
"""A long body that waits for a division and a root runs as two loops, and keeps NumPy's bits."""

import re
import subprocess

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import FOLDER, check, plan

random = np.random.default_rng(0)


def flux(dtype, terms):
    builder = Builder()
    density, momentum = map(builder.input, random.uniform(1, 2, (2, 37, 6)).astype(dtype))
    neighbours = builder.constant(random.permutation(37))
    velocity = momentum[neighbours] / density[neighbours]
    speed = builder.map(["+", ["sqrt", "$0"], "$1"], velocity, density)
    for total in density, momentum:
        for k in range(terms):
            total = total * speed - velocity * (k + 2)
        builder.output(total)
    return builder


def products_in_loop_of_root(builder):
    plan(builder, "--cpu", "x86-64-v3")
    command = ["llvm-objdump", "--disassemble", *(FOLDER / "plan").glob("*.so")]
    code = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return re.search(r"vsqrtpd(.*?)\tjne", code, re.DOTALL)[1].count("vmulpd")


for cpu in CPUS:
    for dtype in "float64", "float32":
        check(flux(dtype, 20), "--cpu", cpu)
assert products_in_loop_of_root(flux("float64", 20)) == 0
assert products_in_loop_of_root(flux("float64", 3)) > 0
