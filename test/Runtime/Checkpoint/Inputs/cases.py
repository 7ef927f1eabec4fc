"""Graphs with states, and runs of them that save and resume."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from graphs import array, call, graph, node, write

FOLDER = Path(sys.argv[1]).resolve()
shutil.rmtree(FOLDER, ignore_errors=True)
FAULTS = Path(shutil.which("dagplan-run")).parents[1] / "lib" / "libdagplan-test-faults.so"
PRELOAD_FAULTS = f"LD_PRELOAD={FAULTS} {os.environ.get('LD_PRELOAD', '')}"


def formula(name, expr, *args, shape=(), dtype="float64", **fields):
    return node(name, "map", *args, expr=expr, shape=list(shape), dtype=dtype, **fields)


def state(name, contents="value", **fields):
    return {"name": name, "input": name, "output": f"{name}2", "contents": contents, **fields}


def named(items, name, key="id"):
    return next(item for item in items if item[key] == name)


def from_left(data, rank, ranks, shape, **fields):
    """Nodes that send `data` around the ring, and receive "halo"."""
    return [
        node("send", "send", data, dest=(rank + 1) % ranks, tag="ring"),
        node("halo", "recv", source=(rank - 1) % ranks, tag="ring", **fields)
        | {"shape": shape, "dtype": "float64"},
    ]


def pde(rank, ranks):
    """Advection by a two-step method. `probe` reaches only an output."""
    upwind = ["if", ["==", "i0", 0], "$2", "$1"]
    nodes = [
        *(array(name, [24]) for name in ("u", "old", "speed")),
        array("probe", [2], "int32"),
        node("edge", "index", "u", index=[-1]),
        *from_left("edge", rank, ranks, []),
        node("left", "roll", "u", shift=1, axis=0),
        formula("old2", ["*", "$3", ["-", upwind, "$0"]], "u", "left", "halo", "speed", shape=[24]),
        formula("u2", ["+", "$0", ["*", 1.5, "$1"], ["*", -0.5, "$2"]], "u", "old2", "old")
        | {"shape": [24]},
        node("seen", "index", "u2", "probe", index=["$1"]),
    ]
    random = np.random.default_rng(rank)
    inputs = {name: random.uniform(0, 0.3, 24) for name in ("u", "speed")}
    states = [state("u"), state("old", init="zeros")]
    inputs["probe"] = np.array([3, 20], "int32")
    return graph(nodes, ["u2", "old2", "seen"], states=states), inputs


def decoder(rank, ranks):
    """Attention over a cache whose keys grow along axis 0 and values along axis 1."""
    weight = ["exp", ["at", 1, "r"]]
    seen = [["r", 0, ["+", "$0", 1]]]
    mean = ["/", ["reduce", "sum", seen, ["*", weight, ["at", 2, "i0", "r"]]]]
    nodes = [
        array("token", [4], role="stream"),
        *(array(*each) for each in [("w", [4, 4]), ("k", [32, 4]), ("v", [4, 32]), ("h", [4])]),
        node("p", "step"),
        *from_left("h", rank, ranks, [4]),
        formula("x", ["tanh", ["+", "$0", "$1"]], "token", "halo", shape=[4]),
        node("key", "einsum", "w", "x", spec="ij,j->i"),
        node("row", "reshape", "key", shape=[1, 4]),
        node("column", "reshape", "x", shape=[4, 1]),
        node("k2", "update", "k", "row", "p", axis=0),
        node("v2", "update", "v", "column", "p", axis=1),
        node("score", "einsum", "k2", "x", spec="pj,j->p"),
        formula("h2", [*mean, ["reduce", "sum", seen, weight]], "p", "score", "v2", shape=[4]),
    ]
    random = np.random.default_rng(rank)
    shapes = {"token": (32, 4), "w": (4, 4), "h": 4}
    states = [
        state("k", "prefix", init="zeros"),
        state("v", "prefix", init="zeros", axis=1),
        state("h"),
    ]
    inputs = {name: random.uniform(-1, 1, shape) for name, shape in shapes.items()}
    return graph(nodes, ["k2", "v2", "h2"], states=states), inputs


def tiled(rank, ranks, tile):
    """A tiled state that is staged for two transfers."""
    layout = {"layout": {"tile": tile}}
    nodes = [
        array("u", [10, 6], **layout),
        *from_left("u", rank, ranks, [10, 6], **layout),
        node("again", "send", "u", dest=(rank + 1) % ranks, tag="again"),
        node("twin", "recv", source=(rank - 1) % ranks, tag="again", **layout)
        | {"shape": [10, 6], "dtype": "float64"},
        formula("u2", ["+", "$0", "$1", "$2"], "u", "halo", "twin", shape=[10, 6], **layout),
    ]
    return graph(nodes, ["u2"], states=[state("u")]), {"u": np.arange(60.0).reshape(10, 6) + rank}


def counter(rank, ranks, contract=None):
    """A kernel adds the stream `add` to the state `n`."""
    kernel = {
        "entry": "f",
        "source": "void f(const double *a, double b, double *c) { *c = *a + b; }",
        "params": [
            {"name": name, "role": role, "dtype": "float64", "shape": []}
            for name, role in [("a", "in"), ("b", "scalar"), ("c", "out")]
        ],
        "checkpoint": {"states": [{"param": name, "contents": "value"} for name in "ac"]}
        | (contract or {}),
    }
    nodes = [
        array("n", []),
        array("add", [], role="stream"),
        node("call", "extern", "n", "add", kernel="f"),
        node("n2", "result", "call") | {"name": "c"},
    ]
    states = [state("n", init="zeros")]
    return graph(nodes, ["n2"], states=states, kernels={"f": kernel}), {"add": np.arange(1.0, 41)}


class Case:
    """A job in a folder of its own, whose `graphs` and `inputs` may be edited."""

    made = 0

    def __init__(self, make, ranks=1, **arguments):
        Case.made += 1
        self.folder = FOLDER / f"{Case.made}-{make.__name__}"
        self.saved = self.folder / "saved"
        self.plans = [self.folder / "plan"]
        self.launcher, self.wrapper, self.flags = [], [], []
        made = [make(rank, ranks, **arguments) for rank in range(ranks)]
        self.graphs, self.inputs = map(list, zip(*made, strict=True))

    def write(self):
        (self.folder / "in").mkdir(parents=True, exist_ok=True)
        for rank, contents in enumerate(self.graphs):
            place = {"rank": rank, "world_size": len(self.graphs)}
            write(self.folder / f"graph/rank{rank}.json", contents | place)
            np.savez(self.folder / f"in/rank{rank}.npz", **self.inputs[rank])
        return self

    def plan(self, *flags, status=0):
        """The report's `checkpoint`, or else the error."""
        self.write()
        words = ["plan", self.folder / "graph", "-o", self.plans[0], "--json", *flags]
        done = call("dagplan", *words, status=status)
        return done.stderr if status else json.loads(done.stdout)["checkpoint"]

    def plan_apart(self):
        self.write()
        self.plans = [self.folder / f"apart{rank}" for rank in range(len(self.graphs))]
        for rank, plan in enumerate(self.plans):
            call("dagplan", "plan", self.folder / f"graph/rank{rank}.json", "--apart", "-o", plan)

    def command(self, steps, *flags, fault=None):
        files = ["--inputs", self.folder / "in", "--outputs", self.folder / "out"]
        settings = [f"FAULT_{key.upper()}={value}" for key, value in (fault or {}).items()]
        preload = ["env", PRELOAD_FAULTS, f"FAULT_FOLDER={self.saved}", *settings]
        start = [*self.launcher, "-n", len(self.graphs), *self.wrapper] if self.launcher else []
        words = [*self.plans, *files, "--steps", steps, "--threads", 1, "--json", *self.flags]
        return list(map(str, [*start, *(preload if fault else []), "dagplan-run", *words, *flags]))

    def run(self, steps, *flags, status=0, fault=None):
        """With `status` None, the run must fail somehow."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        command = self.command(steps, *flags, fault=fault)
        done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)
        expected = done.returncode != 0 if status is None else done.returncode == status
        assert expected, (command, done.returncode, done.stderr[:2000])
        done.outputs = files_in(self.folder / "out")
        done.report = json.loads(done.stdout).get("checkpoints") if status == 0 else None
        return done

    def save(self, steps, every, *flags, **options):
        words = ["--checkpoint", self.saved, "--checkpoint-every", every]
        return self.run(steps, *words, *flags, **options)

    def restart(self, steps, every, *flags, **options):
        shutil.rmtree(self.saved, ignore_errors=True)
        return self.save(steps, every, *flags, **options)

    def resume(self, steps, every, *flags, **options):
        return self.save(steps, every, "--resume", *flags, **options)

    def refuses(self, steps, every, *words):
        """A resumption that names its cause, and changes nothing."""
        before = files_in(self.saved)
        done = self.resume(steps, every, status=1)
        assert all(word in done.stderr for word in words), done.stderr
        assert done.stderr.count("error: ") == 1, done.stderr
        assert not done.outputs and files_in(self.saved) == before

    def entries(self):
        return sorted(entry.name for entry in self.saved.iterdir())

    def steps(self):
        return sorted(int(entry.name[5:]) for entry in self.saved.glob("step-*"))

    def output(self, name, rank=0):
        return np.load(self.folder / f"out/rank{rank}.npz")[name]


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def tool(*words, status=0):
    return call("dagplan-run", "checkpoint", *words, status=status)
