# RUN: python3 %s
"""Results keep their values, and neither calls nor functions use memory up."""

import os
from pathlib import Path

import dagplan
import numpy as np
from samples import scaled, with_temporary

MIB = 1 << 20
# A sanitizer holds freed memory back, and maps its own.
SANITIZED = "LD_PRELOAD" in os.environ


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def threads():
    return len(list(Path("/proc/self/task").iterdir()))


def mappings():
    return len(Path("/proc/self/maps").read_text().splitlines())


for size in 5, 10_000:
    twice = dagplan.plan(scaled(size))
    kept = []
    for k in range(30):
        y = twice(x=np.full(size, float(k)))["y"]
        # A view alone holds its array's memory.
        kept += [(k, y[1:])] * (k % 3 == 0)
    del twice
    assert all((view == 2 * k).all() for k, view in kept)

    twice, x = dagplan.plan(scaled(size, factor=-1)), np.ones(size)
    for step in range(30_000):
        if step == 1000:
            before = resident()
        x = twice(x=x)["y"]
    assert (x == 1).all()
    assert SANITIZED or resident() - before < MIB // 4
del twice

# Each function has 8 MiB of input, output and arena.
x = np.arange(float(MIB))
functions = [dagplan.plan(with_temporary(MIB, -1), threads=3)]
assert functions[0].report["ranks"][0]["arena_bytes"] >= x.nbytes
functions[0](x=x)
before = resident(), threads(), mappings()
for factor in range(2, 30):
    functions.append(dagplan.plan(with_temporary(MIB, factor), threads=3))
    assert functions[-1](x=x)["y"][0] == factor * x[-1]
assert threads() <= before[1]
assert SANITIZED or resident() - before[0] < 16 * MIB
functions.clear()
assert threads() <= before[1] - 2
assert SANITIZED or (resident() < before[0] and mappings() <= before[2] + 10)
