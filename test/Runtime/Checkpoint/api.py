# REQUIRES: python-package
# RUN: python3 %s %t
"""Checkpoints through the Python package, and so through the C API."""

import os
import signal
import sys
from pathlib import Path

import dagplan
import numpy as np
from cases import FOLDER, PRELOAD_FAULTS, Case, decoder, files_in
from graphs import call
from jobs import OPEN_MPI


def fails(kind, words, action):
    try:
        action()
    except kind as error:
        assert words in str(error), error
        return error
    raise AssertionError(f"nothing raised {words}")


contents, inputs = decoder(0, 1)
case = Case(decoder)
case.plan()
saving = {"checkpoint": FOLDER / "api", "checkpoint_every": 4, "resume": True}


def load():
    return dagplan.load(case.plans[0])


f = load()
for _ in range(10):
    unbroken = f(inputs)
    inputs.pop("h", None)

first = load().run(case.inputs[0], steps=6, **saving)
assert (first.resumed_from, first.last_saved, first.saves) == (0, 6, 2)
case.save(6, 4)
assert files_in(FOLDER / "api") == files_in(case.saved)

# A function that has run before is restored too, and can be called afterwards.
changed = inputs | {"w": inputs["w"] + 1}
fails(dagplan.Error, "input_mismatch", lambda: f.run(changed, steps=9, **saving))
fails(dagplan.ArgumentError, "'w'", lambda: f.run({"token": inputs["token"]}, steps=9, **saving))
assert f.run(inputs, steps=9, **saving).resumed_from == 6
assert all(value.tobytes() == unbroken[name].tobytes() for name, value in f(inputs).items())

planned = dagplan.plan(contents, checkpoint_budget=4096)
assert "layout" in planned.report["checkpoint"]
branch = planned.run(inputs, steps=10, resume_from=FOLDER / "api/step-6")
assert branch.outputs["h2"].tobytes() == unbroken["h2"].tobytes()


def signal_self():
    os.kill(os.getpid(), signal.SIGUSR1)


for last, stop in [(10, lambda: True), (11, signal_self)]:
    stopped = planned.run(inputs, steps=30, stop=stop, **saving)
    assert stopped.stopped and stopped.last_saved == last and not stopped.outputs
fails(
    RuntimeError,
    "middle of a run",
    lambda: f.run(inputs, steps=30, stop=lambda: f(inputs), **saving),
)

assert [each["step"] for each in dagplan.checkpoints.inspect(FOLDER / "api")] == [10, 11]
dagplan.checkpoints.export(FOLDER / "api/step-10", FOLDER / "export")
assert np.load(FOLDER / "export/rank0/v.npy").tobytes() == unbroken["v2"].tobytes()
dagplan.checkpoints.verify(FOLDER / "api")
(FOLDER / "api/step-11/rank0/k.npy").unlink()
fails(dagplan.Error, "k.npy", lambda: dagplan.checkpoints.verify(FOLDER / "api"))
for options in (
    {"resume": True},
    {"checkpoint": FOLDER},
    saving | {"checkpoint_keep": 0},
    saving | {"w": 1},
):
    fails(dagplan.ArgumentError, "", lambda options=options: f.run(inputs, steps=9, **options))

faults = [PRELOAD_FAULTS, f"FAULT_FOLDER={FOLDER}/ranks/full", "FAULT_KIND=28"]
faults += ["FAULT_MATCH=write", "FAULT_AT=0", "FAULT_RANK=1"]
script = Path(__file__).parent / "Inputs/two_ranks.py"
done = call(
    *OPEN_MPI,
    "-n",
    2,
    "sh",
    "-c",
    '"$@" $0-$OMPI_COMM_WORLD_RANK',
    FOLDER / "scratch",
    "env",
    *faults,
    sys.executable,
    script,
)
assert done.stdout.count("all is well") == 2
