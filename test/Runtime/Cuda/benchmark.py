# RUN: rm -rf %t && python3 %s %S/../../../bench/gpu.py %t
"""The script for a real GPU runs, and notices a wrong value."""

import shutil
import sys
from pathlib import Path

from graphs import call

script, folder = [sys.executable, sys.argv[1]], Path(sys.argv[2])
runner = ["--runner", "dagplan-run"]

call(*script, "prepare", folder, "n-body:5", "--dagplan", "dagplan")
table = call(*script, "time", folder, "--steps", 2, *runner).stdout
assert "| n-body-5 | right | right |" in table and "% |" in table, table

graph = folder / "other"
call(sys.executable, Path(sys.argv[1]).with_name("generate.py"), "n-body:5", graph)
file = graph / "graph/rank0.json"
file.write_text(file.read_text().replace("0.001", "0.002"))
shutil.rmtree(folder / "n-body-5/cuda")
call("dagplan", "plan", graph / "graph", "-o", folder / "n-body-5/cuda", "--target", "cuda")
table = call(*script, "values", folder, *runner, status=1).stdout
assert "values differ | right |" in table, table
