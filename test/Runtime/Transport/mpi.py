# RUN: python3 %s %t
"""Runs under each MPI that has a plugin, and the ways in which a run must stop."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
from graphs import call, node
from jobs import OPEN_MPI, Job

plugins = Path(shutil.which("dagplan-run")).parent.parent / "lib"
launchers = {"openmpi": OPEN_MPI}
if (plugins / "libdagplan-mpi-mpich.so").exists():
    launchers["mpich"] = ["mpiexec.mpich"]

job = Job(sys.argv[1], 3)
# This array is too large for MPI to send before its receiver calls MPI.
large = job.input(0, np.arange(300_000.0))
job.output(job.move(job.move(large, 1, "there"), 0, "back"))
for tag, value in enumerate([np.array(True), np.zeros((0, 2)), np.arange(9, dtype="int8")]):
    job.output(job.move(job.input(1, value), 0, tag))
job.output(job.move(job.input(1, np.array([1j])), 1, "self"))
row = job.input(1, np.array([2]))
job.output(job.add(1, node("", "index", "n0", row[1], index=["$1"]), np.array([2.0])))
square = job.input(0, np.arange(64.0).reshape(8, 8))
job.output(job.move(square, 1, "square"))
job.plan()
job.nodes[0][-1]["staging"] = {"tile": [4, 4]}
job.plan(name="tiled")


def stops(launcher, words, *flags, status=1, processes=3):
    shutil.rmtree(job.folder / "out", ignore_errors=True)
    errors = call(*launcher, "-n", processes, *job.command(*flags), status=status).stderr
    assert words in errors and not (job.folder / "out").exists(), errors


for name, launcher in launchers.items():
    report = job.run("--profile", launcher=launcher)
    assert [rank["sent"]["count"] > 0 for rank in report["ranks"]] == [True, True, False]
    assert report["threads"] <= max(1, len(os.sched_getaffinity(0)) // 2)
    right, short, long, channel, ahead = call(
        *launcher, "-n", 2, "dagplan-test-wrong-sizes", name
    ).stdout.splitlines()
    assert (right, short, ahead) == ("72 bytes", "70 bytes", "99 ahead")
    assert "message_size" in long and "MPI_TAG_UB" in channel

# One of many processes never runs the whole job alone, unless it is told to.
for variables in [
    *(["SLURM_STEP_NUM_TASKS=2"], ["SLURM_PROCID=1"], ["FLUX_JOB_SIZE=3", "FLUX_TASK_RANK=0"]),
    *(["PMIX_RANK=0"], ["PMIX_RANK=2", "SLURM_STEP_NUM_TASKS=1"], ["PALS_RANKID=1"], ["PMI_ID=0"]),
    ["SLURM_NTASKS=4", "SLURM_PROCID=0", "SLURM_STEP_ID=0"],
]:
    shutil.rmtree(job.folder / "out", ignore_errors=True)
    errors = call("env", *variables, *job.command(), status=1).stderr
    refusals = f"as one of several ({variables[0]})", "each of its 3 ranks, and 1 were started"
    assert refusals[variables[0].endswith("=0")] in errors, errors
    assert not (job.folder / "out").exists()
    call("env", *variables, *job.command("--mpi", "none"))
for variables in [
    ["SLURM_NTASKS=4", "SLURM_PROCID=0"],
    ["SLURM_STEP_NUM_TASKS=1", "PMIX_RANK=0"],
    ["SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=0", "SLURM_PTY_PORT=1", "SLURM_TASK_PID=1"],
]:
    call("env", *variables, *job.command())
errors = call("env", "PALS_RANKID=1", *job.command("--mpi", "openmpi"), status=1).stderr
assert "but openmpi (" in errors and "finds no others" in errors, errors

stops(OPEN_MPI, "each of its 3 ranks, and 2 were started", processes=2)
for launcher in launchers.values():
    stops(launcher, "timed out", "--message-delay", 600, "--stall-timeout", 0.5, status=3)
stops_alone = call(*job.command("--message-delay", 600, "--stall-timeout", 0.01), status=3)
assert "in step 0, rank 0 waits for rank 1 to send transfer" in stops_alone.stderr

job.inputs[1]["in4"] = np.array([300_000])
job.write()
stops(OPEN_MPI, "(rank 1, step 0)")

# Both plans have the same kernels, so the start-up comparison alone can tell.
shutil.copy(job.folder / "tiled/rank1.plan.json", job.folder / "plan")
stops(OPEN_MPI, "layout is dense on rank 0 and tile [4, 4] on rank 1")
assert "fingerprint_mismatch" in call("dagplan", "verify", job.folder / "plan", status=1).stderr
