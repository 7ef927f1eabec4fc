# RUN: python3 %s %t
"""The graph, plan and checkpoint that each release left here still work.

With a version as a second argument, this stores that release's files first.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
from host import BASELINE
from sample import FOLDER, check_outputs, dagplan, save

STORE = Path(__file__).parent / "Inputs"


def run(source, release, steps, *flags):
    shutil.rmtree(FOLDER / "out", ignore_errors=True)
    files = ["--inputs", release / "inputs", "--outputs", FOLDER / "out"]
    return dagplan("run", source, *files, "--steps", steps, "--json", *flags)


def store(release):
    shutil.rmtree(release, ignore_errors=True)
    dagplan("plan", save(release), "-o", release / "plan", "--cpu", "x86-64")
    run(release / "plan", release, 3, "--checkpoint", FOLDER / "saved", "--checkpoint-every", 3)
    shutil.copytree(FOLDER / "saved/step-3", release / "checkpoint")
    run(release / "plan", release, 5)
    check_outputs(FOLDER / "out", 5)
    shutil.copytree(FOLDER / "out", release / "after-5-steps")


def check(release):
    dagplan("verify", release / "plan")
    # The stored plans are for x86-64.
    for source in [release / "graph"] + [release / "plan"] * (BASELINE == "x86-64"):
        for resume in [], ["--resume-from", release / "checkpoint"]:
            report = json.loads(run(source, release, 5, *resume).stdout)
            assert not resume or report["checkpoints"]["resumed_from"] == 3, report
            for name in "rank0.npz", "rank1.npz":
                found = dict(np.load(FOLDER / "out" / name))
                np.testing.assert_equal(found, dict(np.load(release / "after-5-steps" / name)))


for version in sys.argv[2:]:
    store(STORE / f"release-{version}")
releases = [*STORE.glob("release-*")]
assert releases
for release in releases:
    check(release)
