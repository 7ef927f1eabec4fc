"""Plans and runs a case, and compares it with NumPy."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from typing import NamedTuple

import dagplan
import numpy as np
from dagplan import _planner

from . import ranks

LAUNCHERS = {
    "openmpi": ["mpiexec.openmpi", "--oversubscribe", "--allow-run-as-root"],
    "mpich": ["mpiexec.mpich"],
}


class Failure(NamedTuple):
    """Failures of one `kind` are taken to have one cause, while a case shrinks."""

    kind: str
    details: str


def call(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    if done.returncode:
        raise dagplan.Error(f"exit status {done.returncode}: {done.stderr[:1000]}")


def flags(case):
    size = [f"--size=n={case.settings['size']}"] if "size" in case.settings else []
    return [*(f"--{name}={value}" for name, value in case.options.items()), *size]


def plan(case, folder):
    """In this process, which is several times as fast as the command."""

    options = dict(case.options)
    if "devices" in options:
        options["devices"] = [int(extent) for extent in str(options["devices"]).split(",")]
    sizes = {"n": case.settings["size"]} if "size" in case.settings else {}

    def attempt(more=()):
        graph, plan = os.fsencode(folder / "graph"), os.fsencode(folder / "plan")
        return _planner.plan([graph], None, {}, sizes, options | dict(more), 0, None, plan)

    report = json.loads(attempt())
    arena = max(rank["arena_bytes"] for rank in report["ranks"])
    if "squeeze" in case.settings and arena:
        try:
            attempt({"memory-budget": int(arena * case.settings["squeeze"])})
        except dagplan.Error as error:
            if "budget" not in str(error):
                raise
    return [folder / "plan"]


def plan_apart(case, folder, count):
    """In two rounds, since a rank's own guess at the order of its messages may deadlock."""

    def each_rank(name, *words):
        plans = [folder / f"{name}{rank}" for rank in range(count)]
        for rank, path in enumerate(plans):
            graph = folder / "graph" / f"rank{rank}.json"
            call("dagplan", "plan", graph, "-o", path, "--apart", *words)
        return plans

    drafts = each_rank("draft", *flags(replace(case, options={"target": "none"})))
    return each_rank("plan", *flags(case), "--summaries", *drafts)


def differs(found, expected, *, by_bits=False):
    has_other_sign = np.signbit(found) != np.signbit(expected) if by_bits else False
    return ((found != expected) | has_other_sign) & ~(np.isnan(found) & np.isnan(expected))


def run_here(case, folder):
    function = dagplan.load(folder / "plan", threads=case.settings.get("threads", 1))
    inputs = {name: value.copy() for name, value in case.inputs.items()}
    outputs = function(inputs)
    for _ in range(case.steps - 1):
        outputs = function({name: x for name, x in inputs.items() if name not in function.states})
    if changed := [name for name, x in inputs.items() if differs(x, case.inputs[name]).any()]:
        raise dagplan.Error(f"the run wrote to the inputs {changed}")
    return outputs


def run_command(case, folder, plans, count):
    def run(inputs, steps, *more):
        given = folder / f"inputs-{steps}"
        given.mkdir()
        np.savez(given / "rank0.npz", **inputs)
        for rank in range(1, count):
            os.link(given / "rank0.npz", given / f"rank{rank}.npz")
        launcher = [*LAUNCHERS[case.settings["mpi"]], "-n", count] if "mpi" in case.settings else []
        words = ["--inputs", given, "--outputs", folder / "outputs", "--steps", steps, *more]
        words += ["--threads", case.settings.get("threads", 1), "--stall-timeout", 120]
        call(*launcher, "dagplan-run", *plans, *words)

    if case.settings.get("resume", case.steps) < case.steps and case.graph.states:
        saving = ["--checkpoint", folder / "saved", "--checkpoint-every", 2, "--resume"]
        run(case.inputs, case.settings["resume"], *saving)
        # Without the states' first values, it cannot start afresh.
        carried = {state["input"] for state in case.graph.states}
        run({k: x for k, x in case.inputs.items() if k not in carried}, case.steps, *saving)
    else:
        run(case.inputs, case.steps)
    outputs = {}
    for path in (folder / "outputs").glob("*.npz"):
        with np.load(path) as archive:
            outputs |= archive
    return outputs


def compare(found, expected, by_bits):
    for name, value in expected.items():
        if name not in found:
            return Failure("missing output", name)
        if (found[name].shape, found[name].dtype) != (value.shape, value.dtype):
            return Failure("wrong type", f"{name} is {found[name].dtype}{found[name].shape}")
        if len(wrong := np.argwhere(differs(found[name], value, by_bits=by_bits))):
            at = tuple(map(int, wrong[0]))
            details = f"{len(wrong)} of {value.size} in {name}, first at {at}: {found[name][at]}"
            return Failure("wrong number", f"{details}, expected {value[at]}")


def check(case, folder):
    """A Failure, or None. The graph files, the plan and its inputs stay in `folder`."""
    shutil.rmtree(folder, ignore_errors=True)
    expected, count = case.expected(), ranks.write(case, folder / "graph")
    try:
        plans = plan_apart(case, folder, count) if "apart" in case.settings else plan(case, folder)
        is_here = count == 1 and not case.settings.keys() & {"runner", "resume"}
        found = run_here(case, folder) if is_here else run_command(case, folder, plans, count)
    except dagplan.Error as error:
        words = [word for word in str(error).split() if word.isalpha()]
        return Failure("error: " + " ".join(words[:8]), str(error))
    return compare(found, expected, case.settings.get("values") == "arbitrary")
