# RUN: rm -rf %t && python3 %s %t
"""An MPI is found by its symbols or by its launcher, whatever its file is called."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
from graphs import call
from jobs import Job

folder = Path(sys.argv[1])
job = Job(folder / "job", 2)
job.output(job.move(job.input(0, np.arange(5.0)), 1, "x"))
job.plan()

USUAL, OTHER = b"libmpich.so.12\0", b"libmpi_x.so.12\0"
library = Path(call("pkg-config", "--variable=libdir", "mpich").stdout.strip(), "libmpich.so.12")


def copy_renamed(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(Path(source).read_bytes().replace(USUAL, OTHER))
    target.chmod(0o755)
    return target


def libraries_of_run(*launcher):
    """Runs the job, and returns the files of MPI that the loader has initialised."""
    log = folder / "log"
    shutil.rmtree(log, ignore_errors=True)
    log.mkdir()
    os.environ |= {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(log / "process")}
    job.run(launcher=launcher)
    del os.environ["LD_DEBUG"]
    lines = (line for file in log.iterdir() for line in file.read_text().splitlines())
    paths = {Path(line.partition("calling init: ")[2]) for line in lines}
    return {path for path in paths if path.name.startswith("libmpi")}


cray = copy_renamed(library, folder / "cray/lib/libmpi_x.so.12")
named = ["mpiexec.mpich", "-genv", "DAGPLAN_MPI_LIBRARY"]
assert libraries_of_run(*named, cray) == {cray}
refusal = call(*named, "libm.so.6", "-n", 2, *job.command(), status=1).stderr
assert "libm.so.6 is another library" in refusal, refusal

# This launcher is installed elsewhere, at first without a library beside it.
(folder / "own/bin").mkdir(parents=True)
for program in "mpiexec.hydra", "hydra_pmi_proxy":
    shutil.copy(shutil.which(program), folder / "own/bin")
launcher = folder / "own/bin/mpiexec.hydra"
assert libraries_of_run(launcher, "-genv", "CRAY_MPICH_DIR", folder / "cray") == {cray}
own = copy_renamed(library, folder / "own/lib/libmpi.so.12")
assert libraries_of_run(launcher) == {own}

# A scheduler's launcher has no MPI, and the mpiexec on the path then says which is the user's.
(folder / "own/bin/mpiexec").symlink_to(launcher)
task = ["env", f"PATH={folder}/own/bin:{os.environ['PATH']}", "PMIX_RANK=1"]
refusal = call(*task, *job.command(), status=1).stderr
assert f"mpich ({own}) finds no others" in refusal, refusal
refusal = call(*task, f"CRAY_MPICH_DIR={folder}/cray", *job.command(), status=1).stderr
assert f"mpich ({cray}) finds no others" in refusal, refusal

# A program that has initialised an MPI of an unknown name is joined too.
original = Path(shutil.which("dagplan-test-c-pairs-mpich"))
program = copy_renamed(original, folder / "program")
os.environ["LD_LIBRARY_PATH"] = f"{cray.parent}:{original.parents[1] / 'lib'}"
call("mpiexec.mpich", "-n", 4, program, folder / "pairs")
