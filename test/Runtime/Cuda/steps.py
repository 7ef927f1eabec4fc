# RUN: python3 %s %t
"""What a step asks of the driver, and how it fails."""

import sys

import numpy as np
from cuda_jobs import ADD, DOUBLE, CudaJob, each_step, logged
from graphs import call, node
from jobs import Job

folder = sys.argv[1]
values = np.arange(40.0)

# A step makes one launch and one wait, and copies nothing to the host.
job = CudaJob(folder, 1)
for length in 40, 30, 20:
    job.output(job.map(*DOUBLE, job.input(0, values[:length])))
job.plan()
calls = {line: count for line, count in each_step(job).items() if "kernel" not in line}
switches = {"cuCtxPushCurrent": 1, "cuCtxPopCurrent": 1}
assert calls == {"cuGraphLaunch": 1, "cuStreamSynchronize": 1, **switches}, calls


# Three independent groups use three streams. Each extra stream costs a wait to fork and to join.
def waits(*flags):
    return logged(lambda: job.run(*flags)).count("cuStreamWaitEvent")


assert (waits(), waits("--gpu-streams", 1)) == (4, 0)

profile = job.run("--profile")["ranks"][0]
assert profile["peak_gflops"] > 0 and profile["peak_gbytes_per_second"] > 0
assert [action["seconds"] > 0 for action in profile["actions"]] == [True] * 3
assert all(action["gbytes_per_second"] > 0 for action in profile["actions"])

# Updates work for each element size, each axis, and each integer type of the start.
job = CudaJob(folder, 1)
for dtype, axis, start in [
    ("int8", 0, np.int8(2)),
    ("int16", 2, np.uint16(1)),
    ("float32", 1, np.int32(0)),
    ("float64", 2, np.uint64(3)),
    ("complex128", 1, np.int64(3)),
]:
    whole = np.arange(125).reshape(5, 5, 5).astype(dtype)
    rows = -whole.take([0, 1], axis)
    expected = whole.copy()
    expected[(slice(None),) * axis + (slice(int(start), int(start) + 2),)] = rows
    operands = [job.input(0, np.array(value))[1] for value in (whole, rows, start)]
    job.output(job.add(0, node("", "update", *operands, axis=axis), expected))
index = job.input(0, np.array([1, 2]))
picked = node("", "index", job.input(0, values)[1], index[1], index=["$1"])
job.output(job.map(*ADD, job.add(0, picked, values[1:3]), job.input(0, values[:2])))
job.plan()
job.run()

# The first failure gives the same message as on a CPU.
Job.plan(job, name="cpu")
right = dict(job.inputs[0])
for wrong in [
    {"in2": np.int8(-1)},
    {"in5": np.uint16(65535)},
    {"in11": np.uint64(2**63 + 5)},
    {"in14": np.int64(4), "in8": np.int32(4)},
    {"in15": np.array([1, 40])},
]:
    job.inputs[0] = right | wrong
    job.write()
    cpu, cuda = (call(*job.command(plans=[plan]), status=1).stderr for plan in ("cpu", "plan"))
    assert cuda == cpu and "out of range" in cuda, (cpu, cuda)
