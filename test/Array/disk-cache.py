# RUN: rm -rf %t && env DAGPLAN_CACHE=%t python3 %s
"""A second process plans nothing, unless its graphs differ or the cache is damaged."""

import os
import sys
import time
from pathlib import Path

import dagplan
import numpy as np
from dagplan.array import asarray
from graphs import call

if len(sys.argv) > 1:
    x, table = np.arange(300.0), np.arange(300.0) * int(sys.argv[1])
    function = dagplan.jit(lambda v: v * table + 1, **eval(sys.argv[2]))
    assert function(x).tolist() == (x * table + 1).tolist()
    assert float((asarray(table) + 1).sum()) == (table + 1).sum()
    print(dagplan.statistics()["plans"])
    sys.exit()


def plans(factor=2, **options):
    return int(call(sys.executable, __file__, factor, options).stdout)


folder = Path(os.environ["DAGPLAN_CACHE"], "plans")
assert [plans(), plans(), plans(threads=1)] == [2, 0, 0]


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def files(pattern):
    found = [path for path in folder.rglob(pattern) if path.is_file() and path.stat().st_size]
    assert found, pattern
    return found


# Each kind of file is damaged by itself, so that no check hides the lack of another. Only
# `dagplan explain` reads the notes.
for name in sorted({path.name for path in files("*")} - {"notes.plan.json"}):
    damaged = {path.relative_to(folder).parts[0] for path in files(name)}
    for path in files(name):
        flip_a_bit(path)
    assert plans() == len(damaged), name
for damage in (lambda path: path.write_text("{}")), Path.unlink:
    for path in files("*"):
        damage(path)
    assert plans() == 2
assert plans() == 0

# Only the compiled function has the table as a constant, and only it has the options.
assert [plans(3), plans(math="fast"), plans(no_cache=True), plans()] == [1, 1, 1, 0]

# Of the processes that store a plan within a minute, only the first looks at the whole cache.
stamp, oversized = folder.with_name("plans-pruned"), folder / "oversized"
oversized.mkdir()
with (oversized / "sparse").open("wb") as file:
    file.truncate(5 << 30)
os.utime(oversized, (0, 0))
os.utime(stamp, (time.time() + 59,) * 2)
assert plans(4) == 1 and oversized.exists()
os.utime(stamp, (0, 0))
assert plans(5) == 1 and not oversized.exists() and plans(4) == 0

# A cache that cannot be written is no error.
folder.rename(folder.with_name("moved"))
folder.touch()
assert plans() == 2
