# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""Runs the C program that has a monitor, and reads the status that each of its endings leaves."""

import sys
from pathlib import Path

from graphs import call

folder = Path(sys.argv[1])
for end, exit_status, line in [
    ("finish", 0, "stopped at step 7\n"),
    ("fail", 0, "failed at step 7 in solve: no convergence\n"),
    ("drop", 0, "failed at step 8 in solve: the monitor was dropped before its end\n"),
    ("time-out", 0, "timed_out after 600 s at step 7 in solve, waiting for the other ranks"),
    ("stall", 3, "timed_out after 0.1 s at step 7 in solve\n"),
]:
    done = call("dagplan-test-c-monitor", folder, end, status=exit_status)
    shown = call("dagplan-run", "status", folder / end, status=int(end != "finish")).stdout
    assert f"rank 0: {line}" in shown, shown
    assert (line in done.stderr) == (end == "stall"), done.stderr
