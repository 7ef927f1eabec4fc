# RUN: rm -rf %t && python3 %s %t
# REQUIRES: python-package
"""SIGUSR1 stops a run under each MPI, though a library that MPI loads may take the signal over."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from jobs import OPEN_MPI, run_under_each_mpi

folder = Path(sys.argv[1])
if folder.name in ("openmpi", "mpich"):
    import dagplan
    from dagplan.saving import defaults

    defaults.set_for_process({"checkpoint": folder})
    from mpi4py import MPI

    signal.raise_signal(signal.SIGUSR1)
    with dagplan.Checkpointer(comm=MPI.COMM_WORLD) as saver:
        saver.after_step(saver.restore({"t": 0.0}))
        assert saver.stopped
    sys.exit()

graph = Path(__file__).parents[3] / "examples/halo/graph"
for number, launcher in enumerate([OPEN_MPI, ["mpiexec.mpich"]]):
    saved = folder / f"saved{number}"
    folder.mkdir(exist_ok=True)
    # Each rank notes its process, so that the signal reaches it as a scheduler's does.
    noting = ["sh", "-c", 'echo $$ >> "$0"; exec "$@"', folder / f"processes{number}"]
    flags = f"--steps 600 --message-delay 0.1 --checkpoint-every 600 --checkpoint {saved}".split()
    subprocess.run(["dagplan", "plan", graph, "-o", folder / f"plan{number}"], check=True)
    command = [*launcher, "-n", "2", *noting, "dagplan-run", folder / f"plan{number}", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        while not saved.exists() and run.poll() is None:
            time.sleep(0.02)
        os.kill(int(noting[-1].read_text().split()[0]), signal.SIGUSR1)
        errors = run.communicate()[1]
    assert run.returncode == 0 and "stopped after step" in errors, errors

run_under_each_mpi(__file__, folder, 2)

# A process that no launcher has started may use MPI too. The last one above is still selected.
alone = folder / "alone" / os.environ["MPI4PY_MPIABI"]
subprocess.run([sys.executable, __file__, alone], check=True, timeout=120)
