# RUN: rm -rf %t && python3 %s %t
"""The package keeps no file of a plan in use, and takes the threads that it is given."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import dagplan
import numpy as np
from graphs import array, call, graph, node, write

folder = Path(sys.argv[1])
(folder / "tmp").mkdir(parents=True)
os.environ |= {"TMPDIR": str(folder / "tmp"), "DAGPLAN_CACHE": str(folder / "cache")}
os.environ.pop("OMP_NUM_THREADS", None)


def scaling(*functions):
    """Returns a graph with a kernel for each function."""
    nodes = []
    for k, name in enumerate(functions):
        shape = [k + 1]
        result = node(f"y{k}", "map", f"x{k}", expr=[name, "$0"], shape=shape, dtype="float64")
        nodes += [array(f"x{k}", shape), result]
    return graph(nodes, [f"y{k}" for k in range(len(functions))])


# A network file system keeps a file that is in use, and its pages vanish if another host
# replaces it.
names = "sqrt", "floor", "ceil"
functions = [dagplan.plan(scaling(name), keep=folder / name) for name in names]
functions += [dagplan.plan(scaling(name)) for name in names]
open_files = [os.path.realpath(entry) for entry in Path("/proc/self/fd").iterdir()]
assert str(folder) not in Path("/proc/self/maps").read_text() + "".join(open_files)
assert not list((folder / "tmp").iterdir())
for name in names:
    os.truncate(folder / name / "kernels.so", 0)
assert [f(x0=np.array([6.25]))["y0"][0] for f in functions] == [2.5, 6, 7] * 2

os.environ["DAGPLAN_LOAD_IN_PLACE"] = "1"
in_place = dagplan.plan(scaling("sqrt"), keep=folder / "in-place")
assert str(folder / "in-place/kernels.so") in Path("/proc/self/maps").read_text()
del os.environ["DAGPLAN_LOAD_IN_PLACE"]

path = write(folder / "graph.json", scaling(*names))


def run_python(program, limit=None, **variables):
    """Runs `program` with the path of a graph as its argument."""
    command = [sys.executable, "-c", program, path]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | variables
    done = subprocess.run(
        command, env=environment, preexec_fn=limit, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done
    return done.stdout


MASKS = """
import ctypes, os, sys, time, dagplan
ctypes.CDLL("libgomp.so.1")
f = dagplan.plan(sys.argv[1])
time.sleep(0.2)
others = set(map(int, os.listdir("/proc/self/task"))) - {os.getpid()}
print([sorted(os.sched_getaffinity(thread)) for thread in others])
"""
unbound = json.loads(run_python(MASKS))
assert json.loads(run_python(MASKS, OMP_PROC_BIND="true")) == unbound
assert json.loads(run_python(MASKS, OMP_NUM_THREADS="1,4")) == []
assert json.loads(run_python(MASKS, OMP_NUM_THREADS="9999")) == unbound

# Ranks that their launcher has left unbound share the host, even without a communicator.
if len(os.sched_getaffinity(0)) == os.cpu_count():
    assert json.loads(run_python(MASKS, MPI_LOCALNRANKS=str(os.cpu_count()))) == []

# The installed command starts in Python, where NumPy's BLAS may load OpenMP.
COMMAND = f"""
import ctypes, sys
def load_openmp(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        ctypes.CDLL("libgomp.so.1")
sys.addaudithook(load_openmp)
import dagplan.command
sys.argv[1:] = "run", "{Path(__file__).parents[2]}/examples/heat/graph", "--json"
dagplan.command.main()
"""
assert json.loads(run_python(COMMAND, OMP_PROC_BIND="true"))["threads"] == len(unbound) + 1

# No thread can get a stack that is larger than the address space.
REFUSED = """
import sys, dagplan
try:
    dagplan.plan(sys.argv[1], threads=4, no_cache=True)
except dagplan.Error as error:
    print(error)
"""


def forbid_threads():
    resource.setrlimit(resource.RLIMIT_STACK, (1 << 41, resource.RLIM_INFINITY))
    resource.setrlimit(resource.RLIMIT_AS, (1 << 40, 1 << 40))


# A sanitizer, which is preloaded, needs more addresses than that limit leaves.
if "LD_PRELOAD" not in os.environ:
    assert "cannot start a thread" in run_python(REFUSED, forbid_threads)

for threads in 1, 3:
    call("dagplan", "plan", path, "-o", folder / f"{threads}", "--no-cache", "--threads", threads)
assert (folder / "1/plan.json").read_bytes() == (folder / "3/plan.json").read_bytes()
