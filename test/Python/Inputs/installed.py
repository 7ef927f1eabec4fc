"""Installs what pip is given into a new environment, and uses it far from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

USE = """
import re, sys
from pathlib import Path
import dagplan, numpy as np

for function in dagplan.plan("heat/graph"), dagplan.load("plan"):
    results = function({name: np.zeros(*spec) for name, spec in function.inputs.items()})
    assert results.keys() == function.outputs.keys()
    assert all(np.isfinite(result).all() for result in results.values())
package = Path(dagplan.__file__).parent
assert package.is_relative_to(sys.prefix)
for name in "py.typed", "_core.pyi", "include/dagplan-c/Job.h", "lib/libdagplan-mpi-openmpi.so":
    assert (package / name).exists(), name
assert (package / "watch/page.css").exists() and (package / "watch/page.js").exists()
licences = package / "share/doc/dagplan/licenses"
assert len(list(licences.glob("*.txt"))) > len(list(package.glob("lib/*-dagplan.so*"))) > 0
for name in "libllvm22.txt", "libz3-4.txt", "nanobind.txt", "Apache-2.0":
    assert (licences / name).stat().st_size > 500, name
maps = Path("/proc/self/maps").read_text()
loaded = set(re.findall(r"/.*/lib(?:LLVM|MLIR|z3|zip|xml2|xxhash|mpi).*", maps))
assert len(loaded) == 6 and all(Path(path).is_relative_to(package) for path in loaded), loaded
"""

source = sys.argv[1] if "://" in sys.argv[1] else Path(sys.argv[1]).resolve()
checkout = Path(__file__).parents[3]
example = checkout / "examples" / "heat"
readme = (checkout / "README.md").read_text()
opening, printed = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", readme, re.S).groups()
os.environ.pop("PYTHONPATH", None)
with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(example, Path(folder, "heat"))
    venv.create(Path(folder, "venv"), with_pip=True)
    for program, *words in [
        ("pip", "install", "-q", "--disable-pip-version-check", source),
        ("dagplan", "plan", "heat/graph", "-o", "plan"),
        ("dagplan-run", "verify", "plan"),
        ("python", "-c", USE),
    ]:
        subprocess.run([Path(folder, "venv", "bin", program), *words], cwd=folder, check=True)
    os.environ["DAGPLAN_CACHE"] = str(Path(folder, "cache"))
    python = Path(folder, "venv", "bin", "python")
    output = subprocess.check_output([python, "-c", opening], cwd=folder, text=True)
    assert output == printed, output
