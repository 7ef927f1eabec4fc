# RUN: python3 %s %t
"""Temporary folders: an interrupted plan leaves none, and a bad TMPDIR is named."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from graphs import array, call, graph, node, write

folder = Path(sys.argv[1])
shutil.rmtree(folder, ignore_errors=True)
kernel = {
    "language": "c",
    "entry": "f",
    "source": "void f(double *x, double *y) {}",
    "params": [
        {"name": "x", "role": "in", "dtype": "float64", "shape": [1]},
        {"name": "y", "role": "out", "dtype": "float64", "shape": [1]},
    ],
}
nodes = [array("x", [1]), node("f", "extern", "x", kernel="f"), node("y", "result", "f", name="y")]
source = write(folder / "graph.json", graph(nodes, ["y"], kernels={"f": kernel}))
command = ["dagplan", "plan", source, "-o", folder / "plan", "--no-cache"]
call(*command)
before = sorted(folder.iterdir())

# This compiler interrupts the planner, and ends when that has.
compiler = folder / "plan/cc"
compiler.write_text(
    '#!/bin/sh\nkill -$SIGNAL $PPID\nwhile [ -d "$TMPDIR"/.dagplan-* ]; do sleep 0.1; done\n'
)
compiler.chmod(0o755)
(folder / "plan/tmp").mkdir()
for number in (signal.SIGINT, signal.SIGTERM):
    settings = {"CC": compiler, "SIGNAL": str(int(number)), "TMPDIR": folder / "plan/tmp"}
    done = subprocess.run(
        command,
        env=os.environ | settings,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert done.returncode == -number
    assert sorted(folder.iterdir()) == before and not any((folder / "plan/tmp").iterdir())
call("dagplan", "verify", folder / "plan")

# A launcher's SIGUSR1, which asks a run to save and stop, reaches the compiler too.
compiler.write_text(f"""#!{sys.executable}
import os, signal, sys
signal.raise_signal(signal.SIGUSR1)
os.execvp("cc", ["cc", *sys.argv[1:]])
""")
call("env", f"CC={compiler}", *command)

for unusable in (folder / "missing", source):
    os.environ["TMPDIR"] = str(unusable)
    for words in (command, ["dagplan", "run", source]):
        errors = call(*words, status=1).stderr
        assert f"{unusable}: cannot write in it" in errors and "set TMPDIR" in errors, errors
