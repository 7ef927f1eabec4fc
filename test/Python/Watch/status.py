# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""The status of a program with its own time loop names the rank that holds up the others."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from faulty import values
from graphs import call
from jobs import OPEN_MPI

folder = Path(sys.argv[1])
SOLVER = Path(__file__).parent / "Inputs/solver.py"


def line_of(mark):
    return 1 + next(k for k, line in enumerate(SOLVER.read_text().splitlines()) if mark in line)


def report(name, status=0):
    return json.loads(call("dagplan-run", "status", folder / name, "--json", status=status).stdout)


def run(fault, *flags, status=0):
    launch = *OPEN_MPI, "--mca", "mpi_yield_when_idle", 1, "--timeout", 200, "-n", 3
    script = sys.executable, "-m", "dagplan", "--status-dir", folder / fault, *flags, SOLVER, fault
    return call(*launch, *script, status=status)


def check_stall(fault, culprit, waiter):
    done = run(fault, "--stall-timeout", 6, status=3)
    lines = done.stderr.splitlines()
    assert any(each.startswith("rank 1: timed_out") and culprit in each for each in lines), lines
    assert "ranks 0,2 wait for rank 1, directly or through others" in lines, lines
    assert waiter in done.stderr, lines
    assert report(fault, 1)["causes"] == [[1, 2]]
    return done


def check_healthy():
    # The child of a fork gets SIGTERM, which is none of the rank's business.
    run("child", "--stall-timeout", 100)
    assert values(report("child")["states"]) == [{"state": "stopped", "step": 5}] * 3


def check_error():
    run("raise", status=1)
    found = report("raise", 1)
    failed = values(found["states"])[1]
    assert found["causes"] == [[1, 2]], found
    assert (failed["reason"], failed["step"]) == ("ValueError: negative pressure", 3), failed
    assert failed["doing"] == f"at solver.py:{line_of('negative pressure')} (misbehave)", failed


def check_lone_program():
    """Without `report_step`, calls count as steps, and dagplan need not have started Python."""
    script = folder / "lone.py"
    script.write_text(f"""
import sys, dagplan, numpy as np
@dagplan.jit(status_dir={str(folder / "lone")!r})
def advance(u):
    return u + 1
for _ in range(4):
    advance(np.zeros(3))
print(flush=True)
sys.stdin.readline()
""")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script], **pipes) as process:
        process.stdout.readline()
        expected = {"state": "running", "step": 4, "doing": "at lone.py:9 (<module>)"}
        deadline = time.monotonic() + 60
        while (states := values(report("lone")["states"])) != [expected]:
            assert time.monotonic() < deadline, states
            time.sleep(0.3)
        text = call("dagplan-run", "status", folder / "lone").stdout
        assert text.endswith("rank 0: running, step 4, at lone.py:9 (<module>)\n"), text
    assert process.returncode == 0
    assert report("lone")["outcome"] == "finished"


FROZEN = "in a process that is stopped or dead"
REDUCING = f"solver.py:{line_of('# REDUCE')} (<module>), waiting for the other ranks in allreduce"
with ThreadPoolExecutor(2) as pool:
    checks = [
        pool.submit(check_stall, "stop", FROZEN, REDUCING),
        pool.submit(check_stall, "spin", "(misbehave)", REDUCING),
        pool.submit(check_stall, "stop-before-message", FROZEN, "waiting for rank 1 to send"),
        pool.submit(check_stall, "stop-in-start", FROZEN, "the other ranks in Barrier"),
        *map(pool.submit, (check_healthy, check_error, check_lone_program)),
    ]
    results = [each.result() for each in checks]
assert results[0].stdout.count("step 3") >= 2, "what the waiting ranks had printed is lost"
