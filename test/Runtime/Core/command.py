# RUN: python3 %s %t
"""The paths, reports and exit statuses of `run`."""

import json
import sys

import numpy as np
from graphs import call
from jobs import Job

job = Job(sys.argv[1], 1)
job.output(job.map(["*", 2.0, "$0"], lambda u: 2 * u, job.input(0, np.arange(5000.0))))
job.plan()
folder, inputs = job.folder, ["--inputs", job.folder / "in/rank0.npz"]

report = job.run("--threads", 3, "--profile", steps=13)
times = report["step_seconds"]
assert (report["steps"], report["threads"]) == (13, 3)
assert 0 < times["min"] <= times["median"] <= times["max"]
(rank,) = report["ranks"]
(group,) = rank["actions"]
assert rank["peak_gflops"] > 0 and rank["peak_gbytes_per_second"] > 0
assert np.isclose(group["gflops"] * group["seconds"] * 1e9, group["flops"])
assert np.isclose(sum(launch["seconds"] for launch in group["launches"]), group["seconds"])
assert [launch["kernel"] for launch in group["launches"]] == ["arithmetic"]
# The group's data fits in the caches, so its roof is not the bandwidth of memory.
rates = [cache["gbytes_per_second"] for cache in rank["caches"]] + [rank["peak_gbytes_per_second"]]
bounds = [max(group["gflops"] / rank["peak_gflops"], group["gbytes_per_second"] / r) for r in rates]
assert 0.999 * min(bounds) <= group["roofline"] <= 1.001 * max(bounds[:-1] or bounds)


def peak_kibibytes(*flags):
    command = ["dagplan-run", "run", folder / "plan", *inputs, "--threads", "2", *flags]
    return int(call(sys.executable, "-Sc", MEASURE_CHILD, *command).stderr)


# The command is started from a small process, since a child begins with its parent's peak.
MEASURE_CHILD = """import os, sys
usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)[2]
print(usage.ru_maxrss, file=sys.stderr)"""
assert peak_kibibytes("--profile") < peak_kibibytes() + (16 << 10)
assert " arithmetic (n1)" in call("dagplan", "run", folder / "plan", *inputs, "--profile").stdout

# A graph is planned first, a plan can move, and one rank can use plain files.
moved = (folder / "plan").rename(folder / "moved")
for source in ([folder / "graph", "--no-cache"], [moved]):
    done = call("dagplan", "run", *source, *inputs, "--outputs", folder / "new/one.npz")
    assert done.stdout.startswith("1 step on") and not done.stderr
    assert np.load(folder / "new/one.npz")["n1"][7] == 14
assert json.loads(call("dagplan-run", "run", moved, *inputs, "--json").stdout)["steps"] == 1
assert "is sound" in call("dagplan-run", "verify", moved).stdout

for arguments, status, words in [
    ([moved], 1, "give it with --inputs"),
    ([moved, *inputs, "--size", "n=1"], 1, "--size applies to a graph"),
    ([moved, *inputs, "--outputs", moved / "plan.json"], 1, "is not replaced"),
    ([moved, *inputs, "--outputs", moved / "plan.json/below"], 1, "cannot write"),
    ([moved, *inputs, "--steps", 0], 2, "--steps"),
    ([moved, *inputs, "--threads", -1], 2, "--threads"),
]:
    errors = call("dagplan", "run", *arguments, status=status).stderr
    assert words in errors, errors
assert "plan.json" in call("dagplan-run", folder / "graph", status=1).stderr
