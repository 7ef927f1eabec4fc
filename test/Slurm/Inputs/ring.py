"""A program whose ranks exchange values that never settle. Usage: ring.py STEPS SECONDS OUT"""

import os
import signal
import sys
import time
from pathlib import Path

import dagplan
import numpy as np
from mpi4py import MPI

steps, seconds, out = int(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3])
comm = MPI.COMM_WORLD
if "SIGNAL_IN_SET_UP" in os.environ:
    signal.raise_signal(signal.SIGUSR1)


@dagplan.jit
def advance(own, other):
    mixed = 0.99 * own + 0.01 * other
    return 3.9 * mixed * (1 - mixed)


with dagplan.Checkpointer(comm=comm) as saver:
    state = saver.restore(np.linspace(0.1, 0.2 + comm.rank / 2, 100))
    while saver.step < steps and not saver.stopped:
        time.sleep(seconds)
        state = advance(state, comm.sendrecv(np.asarray(state), (comm.rank + 1) % comm.size))
        saver.after_step(state)
    saver.save(state)
if not saver.stopped:
    print(f"resuming after step {saver.resumed_from} has worked")
    out.mkdir(exist_ok=True)
    np.savez(out / f"rank{comm.rank}.npz", state=state)
