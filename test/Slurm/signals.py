# RUN: rm -rf %t && python3 %s %t
"""The batch script outlasts any number of signals. Stand-ins take the place of Slurm's commands."""

import os
import subprocess
import sys
from pathlib import Path

script = Path(__file__).resolve().parents[2] / "examples/slurm/job.sbatch"
folder = Path(sys.argv[1]).resolve()
folder.mkdir()
# This srun signals the script, and waits each time until it has reacted.
COMMANDS = {
    "srun": """for n in $(seq $SIGNALS); do
  kill -USR1 $PPID
  timeout 20 sh -c 'until rm told 2>/dev/null; do sleep 0.05; done'
done
exit $STATUS""",
    "scancel": "touch told",
    "scontrol": 'echo "$1"',
}
for name, text in COMMANDS.items():
    (folder / name).write_text(f"#!/bin/sh\n{text}\n")
    (folder / name).chmod(0o755)

for signals, status in (0, 0), (0, 3), (1, 0), (3, 0), (3, 3):
    variables = {"PATH": f"{folder}:{os.environ['PATH']}", "SIGNALS": signals, "STATUS": status}
    command = ["env", *(f"{name}={value}" for name, value in variables.items()), "bash", script]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    expected = "requeue\n" if signals and not status else ""
    assert (done.returncode, done.stdout) == (status, expected), done
