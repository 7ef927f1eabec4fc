# RUN: python3 %s %t
"""Every mix of layouts and fills delivers the dense result, from and to a GPU."""

import itertools
import sys

import numpy as np
from cuda_jobs import DOUBLE, CudaJob

LAYOUTS = ["dense", {"tile": [4, 4]}, {"tile": [4, 1]}]

# With 8 x 8 all layouts have one size, so only the values can show a lost one.
for shape in (8, 8), (5, 3):
    job = CudaJob(sys.argv[1], 2)
    values = np.arange(np.prod(shape), dtype="float32").reshape(shape)
    given = job.input(0, values)
    expected = []
    for k, sender in enumerate(LAYOUTS):
        sent = job.map(["+", k + 1, "$0"], lambda x, k=k: k + 1 + x, given, layout=sender)
        for staging, receiver in itertools.product(LAYOUTS, LAYOUTS):
            tag = len(expected)
            job.send(sent, 1, tag, staging=staging)
            job.output(job.map(*DOUBLE, job.receive(1, sent, tag, layout=receiver)))
            expected.append((staging, "copy" if receiver == "dense" else "staged"))
    transfers = sorted(job.plan()["ranks"][0]["transfers"], key=lambda record: record["tag"])
    assert [(t["layout"], t["fill"]) for t in transfers] == expected
    sender, receiver = job.run(steps=1)["ranks"]
    assert (sender["downloaded"]["count"], sender["converted"]["count"]) == (9, 6), sender
    assert (receiver["uploaded"]["count"], receiver["converted"]["count"]) == (27, 18), receiver

# Test each direction of conversion alone, against a kernel that reads or writes tiles itself.
random = np.random.default_rng(0)
job = CudaJob(sys.argv[1], 2)
for axes, dtype in itertools.product(range(5), ["bool", "int16", "float32", "int64", "complex128"]):
    shape = random.integers(1, 6, axes)
    tile = {"tile": random.integers(1, 5, axes).tolist()}
    given = job.input(0, random.integers(0, 2 if dtype == "bool" else 999, shape).astype(dtype))
    job.send(given, 1, f"{given[1]} there", staging=tile)
    arrived = job.receive(1, given, f"{given[1]} there", layout=tile)
    changed = job.map(
        ["*", "$0", "$0"], np.square if dtype != "bool" else abs, arrived, layout=tile
    )
    job.output(job.move(changed, 0, f"{given[1]} back", staging=tile))
job.output(job.move(job.input(0, np.zeros((0, 3))), 1, "empty"))
job.output(job.move(job.input(1, np.arange(3.0)), 1, "to itself"))
job.plan()
job.run(steps=1)
