# RUN: rm -rf %t && python3 %s %t
"""The planner looks for the Toolkit in $CUDA_HOME, or else on the path and in Python's packages."""

import shutil
import subprocess

from graphs import Builder
from harness import FOLDER

builder = Builder()
builder.output(builder.input([1.0]) * 2.0)
builder.save(FOLDER)


def install(path, complaint):
    """Writes a program that fails, and so shows that it was chosen."""
    (FOLDER / path).parent.mkdir(parents=True)
    (FOLDER / path).write_text(f"#!/bin/sh\necho {complaint}; exit 1\n")
    (FOLDER / path).chmod(0o755)


def errors(home, *path):
    words = [shutil.which("dagplan"), "plan", FOLDER / "graph", "-o", FOLDER / "plan"]
    words += ["--target", "cuda", "--cubins", "--no-cache"]
    environment = {"CUDA_HOME": str(home), "PATH": ":".join(str(FOLDER / each) for each in path)}
    return subprocess.run(words, env=environment, capture_output=True, text=True).stderr


install("home/bin/ptxas", "at home")
install("toolkit/bin/ptxas", "on the path")
install("venv/bin/python3", "")
install("venv/lib/python3.12/site-packages/nvidia/cu13/bin/ptxas", "from PyPI")
assert "at home" in errors(FOLDER / "home", "toolkit/bin")
assert "venv/bin/ptxas, which is missing" in errors(FOLDER / "venv", "toolkit/bin")
assert "on the path" in errors("", "venv/bin", "toolkit/bin")
assert "from PyPI" in errors("", "venv/bin")
