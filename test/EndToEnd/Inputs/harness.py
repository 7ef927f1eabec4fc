"""Runs graphs through dagplan and compares with NumPy.

A test takes a scratch folder, where the graph that failed stays. The random ones also take
`--seed` and `--count`, for a longer hunt by hand. With `--gpus`, plans are for CUDA and run on
the stand-in.
"""

import argparse
import json
import os
import shutil
import subprocess
import warnings
from pathlib import Path

import graphs
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("folder", type=Path)
parser.add_argument("--seed", type=int, default=0, help="the first seed")
parser.add_argument("--count", type=int, help="how many seeds")
parser.add_argument("--gpus", type=int, default=0, help="plan for so many GPUs")
parser.add_argument("--gpu-arch", default="sm_80")
parser.add_argument("--ptxas", action="store_true", help="also assemble the PTX of each plan")
arguments = parser.parse_args()

FOLDER = arguments.folder.resolve()
shutil.rmtree(FOLDER / "cache", ignore_errors=True)
FOLDER.mkdir(parents=True, exist_ok=True)
os.environ["DAGPLAN_CACHE"] = str(FOLDER / "cache")
warnings.simplefilter("ignore", np.exceptions.ComplexWarning)

# So small that the arrays of a test spread over the GPUs.
PAGE_BYTES = 4096
os.environ["STAND_IN_PAGE_BYTES"] = str(PAGE_BYTES)
TARGET = ["--target", "cuda", "--gpu-arch", arguments.gpu_arch] if arguments.gpus else []
TARGET += ["--devices", arguments.gpus, "--page-bytes", PAGE_BYTES] * (arguments.gpus > 1)


def seeds(count):
    return range(arguments.seed, arguments.seed + (arguments.count or count))


def dagplan(*words, status=0):
    is_planning = words[0] in ("plan", "run") and not Path(words[1], "plan.json").exists()
    if is_planning and "--target" not in words:
        words = [*words, *TARGET]
    done = subprocess.run(["dagplan", *map(str, words)], capture_output=True, text=True)
    assert done.returncode == status, (words, done.returncode, done.stderr[:2000])
    return done


def assemble(folder):
    ptxas = [Path(os.environ["CUDA_HOME"], "bin", "ptxas"), "-O0", "-arch", arguments.gpu_arch]
    for path in folder.glob("*.ptx"):
        subprocess.run([*ptxas, path, "-o", FOLDER / "assembled.cubin"], check=True)


def plan(builder, *options):
    """Plans into FOLDER/plan, and gives the rank's report."""
    builder.save(FOLDER)
    done = dagplan("plan", FOLDER / "graph", "-o", FOLDER / "plan", "--json", *options)
    if arguments.ptxas:
        assemble(FOLDER / "plan")
    return json.loads(done.stdout)["ranks"][0]


def execute(*options, status=0):
    files = ["--inputs", FOLDER / "inputs", "--outputs", FOLDER / "outputs"]
    done = dagplan("run", FOLDER / "plan", *files, *options, status=status)
    return done.stderr if status else dict(np.load(FOLDER / "outputs" / "rank0.npz"))


def differences(found, expected, tolerance=0):
    """Where two arrays differ by more than `tolerance` times the largest expected value."""
    if tolerance:
        return ~np.isclose(found, expected, 0, tolerance * np.abs(expected).max(initial=0), True)
    return (found != expected) & ((found == found) | (expected == expected))


def same_bits(found, expected):
    """Any NaN counts as the same as any other."""
    is_same = (found == expected) & (np.signbit(found) == np.signbit(expected))
    return is_same | np.isnan(found) & np.isnan(expected)


def compare(graph, found, expected, tolerance=0):
    assert found.keys() == expected.keys()
    for name, value in expected.items():
        where = f"output {name} (node {graph.outputs[name]}) of {FOLDER / 'graph'}"
        assert (found[name].shape, found[name].dtype) == (value.shape, value.dtype), where
        wrong = np.argwhere(differences(found[name], value, tolerance))
        assert len(wrong) == 0, (
            f"{where}: {len(wrong)} of {value.size} are wrong, first at {wrong[0]}: "
            f"{found[name][tuple(wrong[0])]}, expected {value[tuple(wrong[0])]}"
        )


def check(builder, *options, steps=1, tolerance=0):
    """Exact by default: sums of small whole numbers are the same in any order."""
    report = plan(builder, *options)
    expected = graphs.run(builder.graph, builder.inputs, steps)
    compare(builder.graph, execute("--steps", steps), expected, tolerance)
    return report


def whole(shape, dtype="float64", seed=0):
    """Small whole numbers in no pattern."""
    return np.random.default_rng([seed, *shape]).integers(-9, 10, shape).astype(dtype)
