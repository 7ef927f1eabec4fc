# RUN: python3 %s %t
"""Plans and reports give their facts about ranks as rank maps."""

import json
import sys

import numpy as np
from faulty import values
from graphs import call, graph, write
from jobs import Job


def ring(ranks, size):
    job = Job(sys.argv[1], ranks)
    for rank in range(ranks):
        job.output(job.move(job.input(rank, np.ones(size(rank))), (rank + 1) % ranks, "u"))
    return job


job = ring(10, lambda rank: 8 * (rank + 1))
report = job.plan()
stored = job.folder / "plan/ranks.plan.json"
facts = json.loads(stored.read_text())
assert facts["sent_bytes"] == {"shape": [10], "rep": "dense", "values": [*range(64, 641, 64)]}
assert values(facts["receive_offsets"]) == [[-1]] * 10
assert values(facts["checkpoint_reasons"]) == [["no_state"]] * 10
assert all(report["facts"][name] == fact for name, fact in facts.items())
assert report["facts"]["input_bytes"]["values"] == [r["input_bytes"] for r in report["ranks"]]
assert job.run(steps=3)["facts"]["sent_bytes"]["values"] == [*range(192, 1921, 192)]
spread = "  sent_bytes: min 64, median 320, max 640; most on rank 9, then rank 8, then rank 7\n"
assert spread in call(*job.command()).stdout

call("dagplan", "verify", job.folder / "plan")
stored.write_text(stored.read_text().replace("[64,128,", "[64,129,"))
errors = call("dagplan", "verify", job.folder / "plan", status=1).stderr
assert "ranks.plan.json: sent_bytes: it is wrong for rank 1" in errors

# Rank 1 does not say what its state holds.
job = Job(sys.argv[1], 2)
for rank in range(2):
    job.output(job.map(["+", "$0", 1.0], lambda u: u + 1, job.input(rank, np.ones(3 + rank))))
for rank, fields in enumerate([{"contents": "value"}, {}]):
    state = {"name": "u", "input": "in0", "output": "n1", **fields}
    contents = graph(job.nodes[rank], ["n1"], rank=rank, world_size=2, states=[state])
    write(job.folder / f"graph/rank{rank}.json", contents)
flags = ["--target", "none", "--json"]
planned = call("dagplan", "plan", job.folder / "graph", "-o", job.folder / "plan", *flags)
report = json.loads(planned.stdout)
(reason,) = report["checkpoint"]["reasons"]
assert report["facts"]["checkpoint_reasons"]["values"] == [[], [reason["cause"]]]
assert report["facts"]["checkpoint_bytes"]["values"] == [24, 32]

job = ring(1025, lambda rank: 4)
report = job.plan("--target", "none")
assert "ranks" not in report and len(json.dumps(report)) < 6000
assert values(report["facts"]["send_offsets"]) == [[1]] * 1025
analysis = json.loads(call("dagplan", "analyze", job.folder / "graph", "--json").stdout)
assert values(analysis["facts"]["nodes"]) == [3] * 1025
assert "ranks 1-1024: " in call("dagplan", "analyze", job.folder / "graph").stdout
