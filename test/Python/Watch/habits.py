# RUN: rm -rf %t && mkdir %t && cd %t && python3 %s
"""Programs with threads, forks and signals run as usual while they are watched."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dagplan
from checks import refused
from faulty import values
from graphs import call
from jobs import OPEN_MPI

PROGRAM = Path(__file__).parent / "Inputs/habits.py"


def run(habit, *flags, status=0, launcher=()):
    folder = Path(habit).absolute()
    folder.mkdir()
    script = os.path.relpath(PROGRAM, folder)
    # lit ignores SIGINT, which its children inherit.
    command = ["env", "--default-signal=INT", "-C", folder, *(launcher or [f"TMPDIR={folder}"])]
    command += [sys.executable, "-m", "dagplan", *flags, script, habit]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert done.returncode == status and "Traceback" not in done.stderr, (habit, done)
    return done


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def check_worker():
    done = run("slow_worker", "--stall-timeout", 2.5, "--profile", "run.html")
    assert done.stdout == "freed True\n" and "2 calls  function double" in done.stderr, done


def check_healthy_waits():
    run("slow_plan", "--stall-timeout", 1.5)
    run("own_timeout")


def check_first_run():
    assert "timed_out" in run("stuck_in_first_run", "--stall-timeout", 1, status=3).stderr


def check_interrupt():
    assert run("interrupt", "--status-dir", "status").stdout == "interrupted\n"


def check_move():
    done = run("move", "--keep", "kept", "--profile", "run.html", "--status-dir", "status")
    assert done.stderr.count("a process has one") == 2, done.stderr
    assert names_in("move") == ["elsewhere", "kept", "run.html", "status"]
    assert not names_in("move/elsewhere") and "# DOUBLE" in Path("move/run.html").read_text()


def check_fork():
    run("fork", "--keep", "kept", "--status-dir", "status", "--profile", "run.html")
    assert len(names_in("fork/kept/replay")) == 2


def check_lost_files():
    assert "function double" in run("lose_files", "--profile", "run.html").stderr
    assert Path("lose_files/run.html").exists()


def check_ranks_apart():
    flags = "--status-dir", "status", "--profile", "run.html", "--keep", "kept"
    done = run("ranks_apart", *flags, launcher=[*OPEN_MPI, "--timeout", 100, "-n", 2])
    assert done.stderr.count("Wall time") == 1 and "mean of 2 ranks" in done.stderr, done.stderr
    assert names_in("ranks_apart/kept") == ["0-double-rank0", "0-double-rank1", "replay"]
    status = json.loads(call("dagplan-run", "status", "ranks_apart/status", "--json").stdout)
    assert values(status["states"]) == [{"state": "stopped", "step": 4}] * 2, status
    waits = set(re.findall(r"<td>(\w+) at habits", Path("ranks_apart/run.html").read_text()))
    assert "bcast" in waits and "reduce" not in waits, waits


# A mistake is refused whether or not anyone is watching.
for step in -1, 1.5:
    with refused("a step must be an integer"):
        dagplan.report_step(step)

with ThreadPoolExecutor(3) as pool:
    checks = [pool.submit(each) for name, each in list(vars().items()) if name.startswith("check_")]
    for check in checks:
        check.result()
