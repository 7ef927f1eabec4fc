# RUN: rm -rf %t && mkdir %t && cd %t && python3 %s
"""The flags of `python -m dagplan` reach the script's functions, and mistakes are refused early."""

import json
import os
import sys
from pathlib import Path

import dagplan
from dagplan.saving.defaults import ContextOptions
from graphs import call
from host import BASELINE


def run(*arguments, status=0):
    return call(sys.executable, "-m", "dagplan", *arguments, status=status)


SCRIPT = """
import json, sys, dagplan, numpy as np
def threads(**options):
    f = dagplan.jit(lambda x: x + 1, **options)
    f(np.zeros(3))
    return json.loads(f.plans[0]._job.report())["threads"]
print(json.dumps([sys.argv[1:], threads(threads=None), threads(threads=2)]))
"""
Path("script.py").write_text(SCRIPT)
flags = f"--cpu={BASELINE}", "--keep", "kept", "--memory-budget", "4e9"
done = run("--threads", 3, *flags, "script.py", "--threads", "-h")
assert json.loads(done.stdout) == [["--threads", "-h"], 3, 2], done.stdout
plans = [json.loads(path.read_text()) for path in Path("kept").glob("*-lambda/plan.json")]
assert len(plans) == 2 and all(plan["cpu"] == BASELINE for plan in plans)

text = run("--help").stdout
for option in ContextOptions.__annotations__:
    assert f"--{option.replace('_', '-')}" in text, option
assert dagplan.__version__ in run("--version").stdout

os.mkfifo("pipe")
for arguments, words in {
    ("--threads", 0, "script.py"): "threads must be from 1",
    ("--stall-timeout", -1, "script.py"): "stall_timeout must be positive",
    ("--thread", 2, "script.py"): "--thread",
    ("--math", "quick", "script.py"): "invalid choice",
    ("--cpu", "z80", "script.py"): "z80",
    ("--max-kernels", -1, "script.py"): "least 0",
    ("--target", "cpu", "--devices", 2, "script.py"): "needs --target",
    ("--keep", "", "script.py"): "is no path",
    ("--profile", "pipe", "script.py"): "needs a plain file",
    ("--gpus", "a", "script.py"): "expected numbers",
    ("--profile", "script.py", "script.py"): "needs the name of a page",
    ("--profile", "no/folder/page.html", "script.py"): "cannot be written",
    ("--threads", 2): "no script was given",
    ("missing.py",): "there is no script 'missing.py'",
}.items():
    done = run(*arguments, status=2)
    assert words in done.stderr and not done.stdout, (arguments, done.stderr)
assert Path("script.py").read_text() == SCRIPT
