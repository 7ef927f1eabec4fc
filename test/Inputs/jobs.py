"""Writing jobs of several ranks, and running them with and without MPI."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
from graphs import array, call, graph, node, write

os.environ |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
OPEN_MPI = ["mpiexec.openmpi", "--oversubscribe"]


def run_under_each_mpi(script, folder, processes):
    """Runs a program that uses mpi4py, and gives it a folder of its own."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["MPIEXEC_TIMEOUT"] = "600"
    launchers = {"openmpi": OPEN_MPI}
    plugins = Path(shutil.which("dagplan-run")).parents[1] / "lib"
    if (plugins / "libdagplan-mpi-mpich.so").exists():
        launchers["mpich"] = ["mpiexec.mpich"]
        # mpi4py's wheel knows MPICH's library by its usual name, and Debian has another.
        libraries = call("pkg-config", "--variable=libdir", "mpich").stdout.strip()
        (folder / "libmpi.so.12").unlink(missing_ok=True)
        (folder / "libmpi.so.12").symlink_to(Path(libraries, "libmpich.so.12"))
        os.environ["LD_LIBRARY_PATH"] = f"{folder}:{os.environ.get('LD_LIBRARY_PATH', folder)}"
    for mpi, launcher in launchers.items():
        os.environ["MPI4PY_MPIABI"] = mpi
        call(*launcher, "-n", processes, sys.executable, "-m", "mpi4py", script, folder / mpi)


class Job:
    """Graphs that are built together with their NumPy values."""

    def __init__(self, folder, ranks):
        self.folder = Path(folder)
        shutil.rmtree(self.folder, ignore_errors=True)
        self.nodes = [[] for _ in range(ranks)]
        self.inputs = [{} for _ in range(ranks)]
        self.expected = [{} for _ in range(ranks)]
        self.fields = [{} for _ in range(ranks)]
        self.values = {}

    def add(self, rank, contents, value=None):
        contents["id"] = name = f"n{len(self.nodes[rank])}"
        self.nodes[rank].append(contents)
        self.values[rank, name] = value
        return rank, name

    def input(self, rank, value, **fields):
        name = f"in{len(self.inputs[rank])}"
        self.inputs[rank][name] = value
        return self.add(rank, array(name, value.shape, value.dtype.name, **fields), value)

    def map(self, expr, function, *args, **fields):
        value = np.asarray(function(*(self.values[arg] for arg in args)))
        fields |= {"expr": expr, "shape": value.shape, "dtype": value.dtype.name}
        return self.add(args[0][0], node("", "map", *(a[1] for a in args), **fields), value)

    def send(self, data, dest, tag, **fields):
        self.add(data[0], node("", "send", data[1], dest=dest, tag=tag, **fields))

    def receive(self, rank, data, tag, **fields):
        value = self.values[data]
        fields |= {"source": data[0], "tag": tag, "shape": value.shape, "dtype": value.dtype.name}
        return self.add(rank, node("", "recv", **fields), value)

    def move(self, data, dest, tag, **fields):
        self.send(data, dest, tag, **fields)
        return self.receive(dest, data, tag)

    def output(self, data):
        self.expected[data[0]][data[1]] = self.values[data]

    def write(self):
        (self.folder / "in").mkdir(parents=True, exist_ok=True)
        for rank, nodes in enumerate(self.nodes):
            contents = graph(nodes, self.expected[rank], rank=rank, world_size=len(self.nodes))
            write(self.folder / f"graph/rank{rank}.json", contents | self.fields[rank])
            np.savez(self.folder / f"in/rank{rank}.npz", **self.inputs[rank])
        return self.folder / "graph"

    def plan(self, *flags, name="plan"):
        command = ["dagplan", "plan", self.write(), "-o", self.folder / name, "--no-cache"]
        return json.loads(call(*command, "--json", *flags).stdout)

    def command(self, *flags, plans=("plan",)):
        files = ["--inputs", self.folder / "in", "--outputs", self.folder / "out"]
        return ["dagplan-run", *(self.folder / plan for plan in plans), *files, *flags]

    def run(self, *flags, steps=2, launcher=(), plans=("plan",)):
        """Checks the outputs, and returns the report."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        start = [*launcher, "-n", len(self.nodes)] if launcher else []
        flags = ("--json", "--steps", steps, "--stall-timeout", 120, *flags)
        report = json.loads(call(*start, *self.command(*flags, plans=plans)).stdout)
        for rank, expected in enumerate(self.expected):
            found = np.load(self.folder / f"out/rank{rank}.npz")
            for name, value in expected.items():
                np.testing.assert_array_equal(found[name], value, f"{rank} {name}", strict=True)
        return report
