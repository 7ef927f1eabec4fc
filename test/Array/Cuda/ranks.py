# RUN: rm -rf %t && python3 %s %t
"""Runs Inputs/ring.py on four ranks, under each MPI that has a plugin."""

import sys
from pathlib import Path

from jobs import run_under_each_mpi

run_under_each_mpi(Path(__file__).parent / "Inputs" / "ring.py", sys.argv[1], 4)
