"""Interrupts jobs of examples/slurm/job.sbatch. scripts/test-slurm runs this beside a cluster."""

import json
import os
import re
import sys
import time
from pathlib import Path

import numpy as np
from graphs import call
from jobs import Job

STEPS = 300
here = Path(__file__).resolve().parent
script = here.parents[2] / "examples/slurm/job.sbatch"
assert script.read_text() in (here.parents[2] / "docs/guides/clusters.md").read_text()
folder = Path(sys.argv[1])
folder.mkdir()
os.chdir(folder)

# mpi4py's wheel knows MPICH's library by its usual name, and Debian has another.
libraries = call("pkg-config", "--variable=libdir", "mpich").stdout.strip()
Path("libmpi.so.12").symlink_to(Path(libraries, "libmpich.so.12"))
os.environ["LD_LIBRARY_PATH"] = str(folder)

job = Job(folder / "job", 2)
states = [job.input(rank, np.linspace(0.1, 0.2 + rank / 2, 100)) for rank in (0, 1)]
for rank, own in enumerate(states):
    mixed = ["+", ["*", 0.99, "$0"], ["*", 0.01, "$1"]]
    other = job.move(states[1 - rank], rank, rank)
    job.output(new := job.map(["*", 3.9, mixed, ["-", 1, mixed]], np.add, own, other))
    state = {"name": "u", "input": "in0", "output": new[1], "contents": "value"}
    job.fields[rank]["states"] = [state]
graph = job.write()
SAVING = "--checkpoint saved --checkpoint-every 100 --resume"
COMMAND = f"dagplan run {graph} --inputs {job.folder}/in --steps {STEPS} --outputs out"
# $DELAY slows the steps of a job until it is requeued, so that the signal cannot come too late.
PROGRAMS = {
    "command": f"{COMMAND} --message-delay $DELAY {SAVING}",
    "python": f"python3 -m dagplan {SAVING} {here}/ring.py {STEPS} $DELAY out",
}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, Path("log").read_text()
        time.sleep(0.05)


def field(job, name):
    return re.search(rf"\b{name}=(\S+)", call("scontrol", "show", "job", job).stdout)[1]


def submit(name, protocol, program):
    (folder / name).mkdir()
    os.chdir(folder / name)
    line = f'DELAY=0.2; [ -z "$SLURM_RESTART_COUNT" ] || DELAY=0; exec {program}'
    words = [script, *protocol, "sh", "-c", line]
    return call("sbatch", "--parsable", "--output=log", *words).stdout.strip()


def outcome(job):
    wait_until(lambda: field(job, "JobState") in ("COMPLETED", "FAILED"))
    return field(job, "JobState"), field(job, "Restarts")


def wait_until_started():
    wait_until(Path("saved").exists)


def outputs():
    return [Path(f"out/rank{rank}.npz") for rank in (0, 1)]


def values():
    return [[each.tobytes() for each in np.load(path).values()] for path in outputs()]


for kind, program in PROGRAMS.items():
    (folder / kind).mkdir()
    os.chdir(folder / kind)
    os.environ["MPI4PY_MPIABI"] = "openmpi"
    call("srun", "--mpi=pmix", "-n2", *program.replace("$DELAY", "0").split())
    unbroken = values()
    for mpi, protocol in {"openmpi": [], "mpich": ["--mpi=pmi2"]}.items():
        os.environ["MPI4PY_MPIABI"] = mpi
        number = submit(f"{kind}-{mpi}", protocol, program)
        wait_until_started()
        call("scancel", "--batch", "--signal=USR1", number)
        wait_until(lambda number=number: field(number, "Restarts") == "1")
        assert outcome(number) == ("COMPLETED", "1"), Path("log").read_text()
        log = Path("log").read_text()
        assert 0 < int(re.search(r"resuming after step (\d+)", log)[1]) < 100, log
        assert values() == unbroken
        print(f"{kind} with {mpi}: the requeued job ends with the bits of an unbroken one")

# A signal to the ranks alone stops the job for good.
number = submit("stopped", [], PROGRAMS["command"])
wait_until_started()
call("scancel", "--signal=USR1", number)
assert outcome(number) == ("COMPLETED", "0") and not Path("out").exists()

# A signal that comes while a program sets up stops it after one step, though MPICH has started.
words = PROGRAMS["python"].replace("saved", "early").replace("$DELAY", "0").split()
call("env", "SIGNAL_IN_SET_UP=1", "srun", "--mpi=pmi2", "-n2", *words)
assert Path("early/step-1").exists() and not Path("out").exists()

# Ranks that cannot find each other do no work, and the job is not requeued.
for kind, program in PROGRAMS.items():
    number = submit(f"{kind}-alone", ["--mpi=none"], program)
    assert outcome(number) == ("FAILED", "0")
    assert "finds no others" in Path("log").read_text()
    assert list(Path().iterdir()) == [Path("log")]

# The ranks have one core each, whether Slurm binds them or leaves them to share the node's.
half = len(os.sched_getaffinity(0)) // 2
for binding, threads in {"threads": 1, "none": half}.items():
    report = call("srun", "--mpi=pmix", "-n2", f"--cpu-bind={binding}", *COMMAND.split(), "--json")
    assert 1 <= json.loads(report.stdout)["threads"] <= threads, report.stdout
