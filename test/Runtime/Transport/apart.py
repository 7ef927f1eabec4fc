# RUN: python3 %s %t
"""Ranks that are planned one at a time."""

import sys

import numpy as np
from graphs import call
from jobs import OPEN_MPI, Job

ADD = (["+", "$0", "$1"], np.add)


def plan_apart(job, *flags, prefix="apart", status=0):
    graphs, names = job.write(), [f"{prefix}{rank}" for rank in range(len(job.nodes))]
    for rank, name in enumerate(names):
        command = ["dagplan", "plan", graphs / f"rank{rank}.json", "-o", job.folder / name]
        errors = call(*command, "--no-cache", "--apart", *flags, status=status).stderr
        if status:
            return errors
    return names


def refusal(job, plans):
    return call(*job.command(plans=plans), status=1).stderr


# Rounds of exchange around a ring can be planned without the peers' message summaries.
job = Job(sys.argv[1], 3)
fields = [job.input(rank, np.arange(4.0) * rank) for rank in range(3)]
for stage in range(3):
    halos = [job.move(fields[rank - 1], rank, 9 - stage) for rank in range(3)]
    fields = [job.map(*ADD, field, halo) for field, halo in zip(fields, halos, strict=True)]
for field in fields:
    job.output(field)
plans = plan_apart(job)
job.run(plans=plans)
job.run(plans=plans, launcher=OPEN_MPI)
call("dagplan", "verify", *(job.folder / plan for plan in plans))
assert "holds rank 2" in refusal(job, plans[:2])

job.nodes[0][1]["staging"] = {"tile": [3]}
assert "invalid_layout" in plan_apart(job, status=1)

# Rank 0 cannot know that "late" answers the send that waits for more receives.
job = Job(sys.argv[1], 2)
seed = job.input(1, np.arange(3.0))
both = job.map(*ADD, job.move(seed, 0, "a"), job.move(seed, 0, "b"))
job.output(job.move(job.move(job.move(both, 1, "both"), 0, "late"), 1, "last"))
guessed = plan_apart(job)
assert "transfer_cycle" in refusal(job, guessed)
errors = call(*OPEN_MPI, "-n", 2, *job.command(plans=guessed), status=1).stderr
assert 'rank 0 waits for rank 1 to send tag "late"' in errors, errors
summaries = ["--summaries", *(job.folder / plan for plan in guessed)]
for partition in ("overlap", "pytato"):
    job.run(plans=plan_apart(job, "--partition", partition, *summaries, prefix="told"))

# A cycle in the graphs is named by its nodes.
job = Job(sys.argv[1], 2)
seeds = [job.input(rank, np.zeros(1)) for rank in (0, 1)]
for rank in (0, 1):
    job.send(job.receive(rank, seeds[1 - rank], "u", loc="flux.py:4"), 1 - rank, "u")
plans = plan_apart(job)
assert "flux.py:4" in refusal(job, plans)
summaries = ["--summaries", job.folder / plans[1]]
assert "transfer_cycle" in plan_apart(job, *summaries, prefix="told", status=1)
