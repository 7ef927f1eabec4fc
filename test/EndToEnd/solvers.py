# RUN: python3 %s %t
"""The benchmarks' solvers agree with NumPy, and with physics."""

import numpy as np
import problems
from harness import check, execute, plan
from problems.maxwell import cavity_mode
from problems.mesh import BoxMesh
from problems.simplex import Simplex
from problems.wave import standing_wave


def error(kind, solution, cubes, order):
    plan(problems.make(f"{kind}:{cubes}:{order}"))
    outputs = execute("--steps", cubes * (order + 1) ** 2)
    assert np.isclose(outputs["time"], 0.25)
    exact = solution(BoxMesh(cubes, Simplex(3, order)).nodes, 0.25)
    return np.sqrt(np.mean([(outputs[f"{name}_next"] - exact[name]) ** 2 for name in exact]))


for name in "wave:1:1", "wave:3:4", "maxwell:2:2", "shallow-water:70", "n-body:75":
    check(problems.make(name), steps=3, tolerance=1e-11)

# Halving the cells of a method of order p divides its error by at least 2^(p + 1/2).
for kind, solution, order in ("wave", standing_wave, 3), ("maxwell", cavity_mode, 2):
    coarse, fine = (error(kind, solution, cubes, order) for cubes in (2, 4))
    print(kind, coarse, fine)
    assert fine < coarse / 2 ** (order + 0.5) and fine < 0.02

# The walls let neither mass nor energy out.
gas = problems.make("euler:2:2")
check(gas, steps=2, tolerance=1e-11)
outputs, weights = execute("--steps", 100), Simplex(3, 2).mass().sum(axis=0)
for name in "density", "energy":
    change = outputs[f"{name}_next"] - gas.inputs[name]
    assert np.abs(change).max() > 0.01 and abs(np.sum(change @ weights)) < 1e-11
