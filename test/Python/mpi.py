# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""Runs Inputs/ranks.py with mpi4py, under each MPI that has a plugin."""

import sys
from pathlib import Path

import dagplan  # noqa: F401
from jobs import run_under_each_mpi

assert "libmpi" not in Path("/proc/self/maps").read_text()
run_under_each_mpi(Path(__file__).parent / "Inputs" / "ranks.py", sys.argv[1], 3)
