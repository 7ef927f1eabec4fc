# RUN: rm -rf %t && python3 %s %t
"""Runs the C programs, under each MPI that has a plugin."""

import shutil
import sys
from pathlib import Path

from graphs import call
from jobs import OPEN_MPI

folder = Path(sys.argv[1])
call("dagplan-test-c-steps", folder / "steps")
call("dagplan-test-c-gpu", folder / "gpu")
call("dagplan-test-c-check", folder / "check")
for mpi, launcher in {"openmpi": OPEN_MPI, "mpich": ["mpiexec.mpich"]}.items():
    if mpi == "openmpi" or shutil.which(f"dagplan-test-c-pairs-{mpi}"):
        call(*launcher, "-n", 4, f"dagplan-test-c-pairs-{mpi}", folder / mpi)

libraries = Path(shutil.which("dagplan-test-c-steps")).parent.parent / "lib"
needed = call("ldd", libraries / "libdagplan-runtime.so").stdout
assert "libc.so" in needed and "LLVM" not in needed and "libmpi" not in needed, needed
