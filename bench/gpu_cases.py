"""Prepares folders of prebuilt plans, for a machine that has a GPU and no compiler.

A case's folder has the plans `cpu` and `cuda` of one graph, and may have `paged`, for several
devices. Small inputs are stored in `inputs`. Large ones are random, as its `case.json` says.
"""

import json
import shutil
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import command
import numpy as np
import problems

MAX_STORED_BYTES = 1 << 20

Ranges = dict[str, tuple[list[int], float, float]]


@dataclass
class Description:
    steps: int = 1
    devices: int = 0
    # Each is the smaller figure of the two plans. The bytes are of inputs, outputs and constants.
    flops: int = 0
    least_bytes: int = 0
    # Each rank's entry gives the shape and the range of values of each random input.
    drawn: list[Ranges] = field(default_factory=list)

    @staticmethod
    def load(case: Path) -> "Description":
        path = case / "case.json"
        return Description(**json.loads(path.read_text())) if path.exists() else Description()


def find(folder: Path) -> list[Path]:
    return sorted(path.parents[1] for path in folder.rglob("cuda/plan.json"))


def inputs(case: Path, scratch: Path) -> Path:
    drawn = Description.load(case).drawn
    if not drawn:
        return case / "inputs"
    random = np.random.default_rng(0)
    for rank, ranges in enumerate(drawn):
        arrays: dict[str, Any] = {
            name: random.uniform(low, high, shape) for name, (shape, low, high) in ranges.items()
        }
        np.savez(scratch / f"rank{rank}.npz", **arrays)
    return scratch


def rank_plans(plan: Path) -> list[Any]:
    header = json.loads((plan / "plan.json").read_text())
    files = (plan / f"rank{rank}.plan.json" for rank in range(header["world_size"]))
    return header.get("ranks") or [json.loads(file.read_text()) for file in files]


def ranges_to_draw(source: Path, settings: dict[str, Any], plan: Path) -> list[Ranges]:
    """Returns the ranges of each rank's random inputs, or nothing if the inputs are stored."""
    if ends := settings.get("generate"):
        return [
            {
                i["name"]: (rank["buffers"][i["buffer"]]["shape"], *ends[i["name"]])
                for i in rank["inputs"]
            }
            for rank in rank_plans(plan)
        ]
    files = list((source / "inputs").glob("*.npz"))
    arrays = dict(np.load(files[0])) if len(files) == 1 else {}
    is_large = sum(array.nbytes for array in arrays.values()) > MAX_STORED_BYTES
    if not is_large or any(array.dtype != np.float64 for array in arrays.values()):
        return []
    # A field that starts constant would hide a wrong index.
    return [{n: (a.shape, a.min(), max(a.max(), a.min() + 0.01)) for n, a in arrays.items()}]


def prepare(source: Path, case: Path, dagplan: str, arch: str, devices: int) -> None:
    """`source` has `graph`, and `inputs` or a `case.json` with a range to `generate` for each."""
    case.mkdir(parents=True, exist_ok=True)

    def plan(name: str, *words: object) -> list[dict[str, int]]:
        done = command.call(dagplan, "plan", source / "graph", "-o", case / name, *words)
        return list(done.report["ranks"])

    cuda = ["--target", "cuda", "--gpu-arch", arch]
    reports = [plan("cpu", "--cpu", "x86-64-v3"), plan("cuda", *cuda)]
    if devices > 1:
        plan("paged", *cuda, "--devices", devices)

    def least(*keys: str) -> int:
        return min(sum(rank[key] for rank in ranks for key in keys) for ranks in reports)

    path = source / "case.json"
    settings = json.loads(path.read_text()) if path.exists() else {}
    description = Description(
        settings.get("steps", 2),
        devices,
        least("flops"),
        least("input_bytes", "output_bytes", "constant_bytes"),
        ranges_to_draw(source, settings, case / "cpu"),
    )
    if not description.drawn and (source / "inputs").exists():
        shutil.copytree(source / "inputs", case / "inputs", dirs_exist_ok=True)
    (case / "case.json").write_text(json.dumps(asdict(description)) + "\n")


def prepare_named(name: str, folder: Path, dagplan: str, arch: str, devices: int) -> Path:
    """Prepares a case from a folder, or from a problem as generate.py names it."""
    if Path(name).is_dir():
        case = folder / Path(name).resolve().name
        prepare(Path(name), case, dagplan, arch, devices)
        return case
    case = folder / name.replace(":", "-")
    with tempfile.TemporaryDirectory() as scratch:
        problems.make(name).save(Path(scratch))
        prepare(Path(scratch), case, dagplan, arch, devices)
    return case
