# RUN: python3 %s %t
"""Seeded jobs match NumPy under every way of planning, and a cycle is always refused."""

import random
import sys

import numpy as np
from graphs import call
from jobs import OPEN_MPI, Job

OPERATIONS = [(["+", "$0", "$1"], np.add), (["-", "$0", "$1"], np.subtract)]
STAGINGS = ["auto", "auto", "dense", {"tile": [4, 1]}, {"tile": [2, 2]}]


def build(seed):
    """Floats hold small integers, so all sums are exact."""
    draw, numbers = random.Random(seed), np.random.default_rng(seed)
    ranks, shape = draw.randint(2, 5), draw.choice([(5, 3), (70, 2), (1, 1), (0, 3)])
    job = Job(sys.argv[1], ranks)
    values = [job.input(r, numbers.integers(-9, 9, shape) * 1.0) for r in range(ranks)]

    def layout():
        return draw.choice(STAGINGS[2:])

    for turn in range(24):
        value = draw.choice(values[-8:])
        if draw.random() < 0.5:
            other = draw.choice([v for v in values if v[0] == value[0]])
            values.append(job.map(*draw.choice(OPERATIONS), value, other, layout=layout()))
            continue
        staging = draw.choice(STAGINGS)
        for dest in draw.sample(range(ranks), draw.randint(1, ranks)):
            tag = draw.choice([turn, str(turn)])
            job.send(value, dest, tag, staging=staging)
            values.append(job.receive(dest, value, tag, layout=layout()))
    for value in draw.sample(values, len(values) // 2):
        job.output(value)
    return job


def inject_cycle(job, draw):
    """Makes a message's data depend on an answer to that message."""
    sends = [(r, n) for r, nodes in enumerate(job.nodes) for n in nodes if n["op"] == "send"]
    rank, send = draw.choice(sends)
    data = (rank, send["args"][0])
    (arrival,) = (
        n["id"]
        for n in job.nodes[send["dest"]]
        if n["op"] == "recv" and (n["source"], n["tag"]) == (rank, send["tag"])
    )
    answer = job.move((send["dest"], arrival), rank, "answer")
    send["args"] = [job.map(*OPERATIONS[0], data, answer)[1]]


for seed in range(12):
    print("seed", seed)
    job = build(seed)
    for partition in ("overlap", "pytato"):
        extra = [[], ["--coalesce-bytes", 0], ["--relay-fanout", 1 + seed % 2]][seed % 3]
        job.plan("--partition", partition, *extra)
        job.run()
    if seed < 3:
        job.run(launcher=OPEN_MPI)
    inject_cycle(job, random.Random(seed))
    refusal = call("dagplan", "run", job.write(), "--no-cache", status=1).stderr
    assert "transfer_cycle" in refusal and '"answer"' in refusal, refusal
