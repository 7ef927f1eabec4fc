# RUN: python3 %s %t
"""Which bytes cross between GPU and host for a message, and when."""

import sys

import numpy as np
from cuda_jobs import ADD, DOUBLE, CudaJob, copies, each_step, logged, stand_in
from graphs import call, node
from jobs import OPEN_MPI

folder = sys.argv[1]
values = np.arange(10.0)


def fills(report, rank):
    return [record["fill"] for record in report["ranks"][rank]["transfers"]]


# One array to three peers is copied once a step, and is fresh in each.
job = CudaJob(folder, 4)
step = job.add(0, node("", "step"))
sent = job.add(
    0,
    node("", "map", job.input(0, values)[1], step[1], expr=ADD[0], shape=[10], dtype="float64"),
    values + 2,
)
for peer in 1, 2, 3:
    job.output(job.map(*DOUBLE, job.move(sent, peer, "u")))
assert fills(job.plan(), 0) == ["copy", "staged", "staged"]
for seed, eager in (0, 0), (1, 0), (2, 1):
    with stand_in(seed=seed, eager=eager):
        lines = logged(lambda: job.run(steps=3))
    assert lines.count("run copy of 80 bytes from device to pinned") == 3
    assert lines.count("run copy of 80 bytes from pinned to device") == 9

# The IR verifier knows that what a GPU computed is not staged.
dag = call("dagplan", "import", job.write()).stdout
pipeline = "--dagplan-pipeline=target=cuda"
call("dagplan-opt", pipeline, "--dagplan-verify-plan", stdin=dag)
lowered = call("dagplan-opt", pipeline, "--mlir-print-ir-after=dagplan-lower-to-plan", stdin=dag)
as_for_cpu = ["--dagplan-plan-transfers", "--dagplan-allocate", "--dagplan-verify-plan"]
errors = call("dagplan-opt", *as_for_cpu, stdin=lowered.stderr, status=1).stderr
assert "not_staged" in errors and "lies on a GPU" in errors, errors

# What a host kernel wrote is staged, and what only a host kernel reads stays on the host.
job = CudaJob(folder, 2)
arrived = job.move(job.on_host(job.input(0, values)), 1, "u")
job.output(job.map(*DOUBLE, job.on_host(arrived)))
assert fills(job.plan(), 0) == ["staged"]
lines = each_step(job)
assert (copies(lines, "device", "pinned"), copies(lines, "pinned", "device")) == ([80], [80])
assert [rank["downloaded"]["count"] for rank in job.run()["ranks"]] == [0, 0]

# Relays pass on what arrived, in the first hop's layout.
job = CudaJob(folder, 9)
tile = {"tile": [4]}
sent = job.map(*DOUBLE, job.input(0, values))
for peer in range(1, 9):
    job.output(job.move(sent, peer, "u", staging=tile))
report = job.plan("--relay-fanout", 2)
hops = [record for rank in report["ranks"] for record in rank["transfers"]]
assert len(hops) == 8 and all(hop["layout"] == tile for hop in hops)
lines = each_step(job)
assert (copies(lines, "device", "pinned"), copies(lines, "pinned", "device")) == ([96], [96] * 8)

# A halo leaves while the rest is computed: nothing waits for a whole graph.
job = CudaJob(folder, 2)
fields = [job.input(rank, values + rank) for rank in (0, 1)]
for rank in 0, 1:
    halo = job.move(job.map(*DOUBLE, fields[1 - rank]), rank, "halo")
    interior = job.map(["*", "$0", "$0"], np.square, fields[rank], stored=True)
    job.output(job.map(*ADD, halo, interior))
job.plan()
lines = each_step(job)
assert lines["cuGraphLaunch"] == 4 and lines["cuEventQuery"] >= 2, lines
assert not lines["cuStreamSynchronize"] and not lines["cuCtxSynchronize"], lines
report = job.run(launcher=OPEN_MPI)
assert [rank["gpus"][0]["ordinal"] for rank in report["ranks"]] == [0, 1]
assert all(
    rank[way]["seconds"] > 0 for rank in report["ranks"] for way in ("uploaded", "downloaded")
)

# A job can mix a CPU rank and a GPU rank, and the CPU rank does not use up a GPU.
for rank, target in enumerate(["cpu", "cuda"]):
    graph = job.folder / f"graph/rank{rank}.json"
    call("dagplan", "plan", graph, "-o", job.folder / target, "--apart", "--target", target)
for launcher in (), OPEN_MPI:
    cpu, cuda = job.run(plans=["cpu", "cuda"], launcher=launcher)["ranks"]
    assert "gpus" not in cpu and cuda["gpus"][0]["ordinal"] == 0

# No message leaves after an update or a check has failed.
for faulty in [
    node("", "update", "n1", "n2", "n0", axis=0),
    node("", "index", "n1", "n0", index=["$1"]),
]:
    job = CudaJob(folder, 2)
    for value in np.array(3), values, values[3:4]:
        job.input(0, value)
    result = job.add(0, faulty, values if faulty["op"] == "update" else values[3])
    job.output(job.on_host(job.move(result, 1, "u"), 'fputs("arrived", stderr);'))
    job.plan()
    assert "arrived" in call(*job.command()).stderr
    job.inputs[0]["in0"] = np.array(10)
    job.write()
    for seed in range(3):
        with stand_in(seed=seed):
            errors = call(*job.command(), status=1).stderr
        assert "out of range" in errors and "(rank 0, step 0)" in errors, errors
        assert "arrived" not in errors
