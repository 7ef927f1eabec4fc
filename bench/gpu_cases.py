"""Plans the cases of bench/gpu.py's bundle, and records the values that the CPU gives for them."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import command
import graphs
import numpy as np
import problems
import ring
from gpu_check.cases import Case, Output, digest, type_of

MAX_STORED_BYTES = 1 << 20


def write_two_ranks(folder: Path) -> None:
    ring.write_graph(folder / "graph", ranks=2, elements=50, stages=2)
    ring.write_inputs(folder / "inputs", ranks=2, elements=50)


def write_operations(folder: Path) -> None:
    """Writes a graph of the operations that the solvers lack."""
    builder, random = graphs.Builder(), np.random.default_rng(0)
    x = builder.input(random.uniform(0.1, 2, (700, 5)))
    rows = builder.input(random.integers(-700, 700, 900))
    single = builder.input(random.uniform(-1, 1, (40, 40)).astype("float32"))
    for result in [
        *(builder.elementwise(name, x) for name in ("exp", "log", "tanh", "sqrt", "erf")),
        builder.op("scatter", x, rows, x[rows] * 3.0, combine="add"),
        # These rows get so many values that a warp shares each.
        builder.op("scatter", x[:4], builder.constant(np.arange(900) % 3), x[rows], combine="add"),
        builder.op("cumsum", x, axis=0),
        builder.op("argmax", x, axis=0),
        builder.einsum("ij,ij->", x, x),
        builder.einsum("ij,jk->ik", single, single),
        builder.elementwise("//", rows, 7),
        builder.concatenate([x * float(k) for k in range(10)], axis=1),
    ]:
        builder.output(result)
    builder.save(folder)


WRITERS: dict[str, Callable[[Path], None]] = {
    "two ranks": write_two_ranks,
    "operations": write_operations,
}


def write_problem(name: str, folder: Path) -> None:
    """Large inputs are left out, and `case.json` gives the ranges to draw them from."""
    builder = problems.make(name)
    builder.graph.save(folder / "graph")
    if sum(array.nbytes for array in builder.inputs.values()) <= MAX_STORED_BYTES:
        return builder.save(folder)
    # A field that starts constant would hide a wrong index.
    ends = {n: (a.min(), max(a.max(), a.min() + 0.01)) for n, a in builder.inputs.items()}
    (folder / "case.json").write_text(json.dumps({"generate": ends}))


def input_ranges(plan: Path, ends: dict[str, list[float]]) -> list[dict[str, Any]]:
    header = json.loads((plan / "plan.json").read_text())
    files = (plan / f"rank{rank}.plan.json" for rank in range(header["world_size"]))
    return [
        {
            i["name"]: [rank["buffers"][i["buffer"]]["shape"], *ends[i["name"]]]
            for i in rank["inputs"]
        }
        for rank in header.get("ranks") or [json.loads(file.read_text()) for file in files]
    ]


def record_outputs(case: Case, outputs: Path, settings: dict[str, Any], folder: Path) -> None:
    digests = []
    for file in sorted(outputs.glob("rank*.npz")):
        for name, array in np.load(file).items():
            scale = tolerance = 0.0
            if array.dtype.kind in "fc":
                is_finite = np.isfinite(array)
                if case.drawn and array.size and not is_finite.any():
                    raise ValueError(f"random inputs leave no finite value in output {name!r}")
                scale = float(np.abs(array[is_finite]).max(initial=0)) or 1
                tolerance = settings.get(
                    "rtol", 1e-5 if np.finfo(array.dtype).bits == 32 else 1e-10
                )
                tolerance = settings.get("rtol_of", {}).get(name, tolerance)
            case.outputs.append(Output(int(file.stem[4:]), name, type_of(array), scale, tolerance))
            digests.append(digest(array, scale))
    np.savez(folder / "digests.npz", *digests)


@dataclass
class Preparer:
    dagplan: Path
    arch: str
    cases: Path
    count: int = 0

    def add(self, name: str, role: str, devices: int = 1) -> None:
        """`name` is a folder, a problem as generate.py names it, or a key of WRITERS."""
        folder = self.cases / f"{self.count:03}"
        self.count += 1
        with TemporaryDirectory() as temporary:
            source = scratch = Path(temporary)
            if name in WRITERS:
                WRITERS[name](source)
            elif Path(name).is_dir():
                source = Path(name).resolve()
                name = source.name
            else:
                write_problem(name, source)
            name += f" on the pages of {devices} devices" if devices > 1 else ""
            print("Planning", name, flush=True)
            self.prepare(Case(name, role, 1, devices), source, folder, scratch)

    def prepare(self, case: Case, source: Path, folder: Path, scratch: Path) -> None:
        path = source / "case.json"
        settings = json.loads(path.read_text()) if path.exists() else {}
        plan = [self.dagplan, "plan", source / "graph"]
        plan += [f"--size={name}={value}" for name, value in settings.get("sizes", {}).items()]
        folder.mkdir(parents=True)
        cuda = ["--target", "cuda", "--gpu-arch", self.arch, "--devices", case.devices]
        reports = [
            command.call(*plan, "-o", scratch / "cpu").report,
            command.call(*plan, "-o", folder / "plan", *cuda).report,
        ]

        def least(*keys: str) -> int:
            return min(sum(rank[key] for rank in r["ranks"] for key in keys) for r in reports)

        case.flops = least("flops")
        case.least_bytes = least("input_bytes", "output_bytes", "constant_bytes")
        if "generate" in settings:
            case.drawn = input_ranges(scratch / "cpu", settings["generate"])
        elif (source / "inputs").is_dir():
            shutil.copytree(source / "inputs", folder / "inputs")
        else:
            raise ValueError(f"{source} has neither inputs/ nor ranges to generate them from")
        # A second step shows whether states are carried over. JAX is compared after one.
        if case.role == "benchmark":
            shutil.copytree(source / "graph", folder / "graph")
        else:
            case.steps = settings.get("steps", 2)
        files = ["--inputs", case.inputs(folder, scratch), "--outputs", scratch / "outputs"]
        command.call(self.dagplan, "run", scratch / "cpu", *files, "--steps", case.steps)
        record_outputs(case, scratch / "outputs", settings, folder)
        case.save(folder)


def spread(name: str, most: int) -> list[str]:
    """For a folder, returns up to `most` of the cases in and below it, evenly spaced."""
    if not Path(name).is_dir():
        return [name]
    found = sorted(str(graph.parent) for graph in Path(name).rglob("graph/"))
    if not found:
        raise ValueError(f"{name} holds no case, which is a folder with graph/")
    count = min(most, len(found))
    return [found[k * len(found) // count] for k in range(count)]
