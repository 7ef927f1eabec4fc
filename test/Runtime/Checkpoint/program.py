# REQUIRES: python-package
# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""A program saves and restores its own containers, in one process."""

import logging
import os
import shutil
import signal
import sys
from collections import namedtuple
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace

import dagplan
import dagplan.array as xp
import numpy as np
from dagplan.saving.meshes import element_rows
from graphs import call
from stepper import advance_state

os.chdir(sys.argv[1])
Pair = namedtuple("Pair", "left right")
logged = []
logging.getLogger("dagplan.checkpoints").addFilter(
    lambda record: logged.append(record.getMessage())
)


@dataclass(frozen=True)
class Fluid:
    mass: object
    momentum: object
    name: str = "air"

    @cached_property
    def total(self):
        return float(self.mass.sum())


class Model:
    def __call__(self):
        self.weights = np.ones(3)


class Constant(dict):
    __setitem__ = None


def sample(k):
    momentum = np.empty((2, 1), object)
    momentum[0, 0], momentum[1, 0] = xp.asarray([1.0, k]) * 2, np.full((2, 3), k, ">i2").T
    scalars = [k, k / 2, k * 1j, k > 0, np.float32(k), np.array(k), xp.asarray([k, 1]).sum()]
    fluid = Fluid(xp.asarray(np.arange(3.0) + k), momentum)
    return {"fluid": fluid, "pair": Pair(scalars, (None, np.zeros((0, 4)))), 7: np.uint8(k)}


def assert_same(found, expected):
    assert type(found) is type(expected), (found, expected)
    if isinstance(expected, Fluid):
        assert_same([found.mass, found.momentum], [expected.mass, expected.momentum])
        assert found.total == expected.total
    elif isinstance(expected, dict):
        assert_same(list(found.items()), list(expected.items()))
    elif isinstance(expected, list | tuple) or getattr(expected, "dtype", None) == "O":
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(np.asarray(found), np.asarray(expected), strict=True)


def run(folder, steps, make=sample, **options):
    """Returns the checkpointer, and the state that it began with."""
    with dagplan.Checkpointer(folder, **{"every": 2, "resume": True} | options) as saver:
        first = saver.restore(make(0))
        while saver.step < steps:
            saver.after_step(make(saver.step + 1))
        saver.save(make(saver.step))
    return saver, first


def refuses(words, action, *args, **options):
    try:
        action(*args, **options)
    except dagplan.Error as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no error says {words}")


def steps_in(folder):
    return [each["step"] for each in dagplan.checkpoints.inspect(folder)]


def cached(k):
    state = sample(k)
    assert state["fluid"].total == 3 + 3 * k
    return state


saver, first = run("a", 5)
assert steps_in("a") == [4, 5] and saver.report["saves"] == 3 and saver.resumed_from == 0
saver, first = run("a", 5, cached)
assert (saver.resumed_from, saver.report["saves"]) == (5, 0)
assert_same(first, sample(5))
first["fluid"].mass[0] = first["fluid"].momentum[1, 0][0] = 9
assert (
    "state 'fluid.momentum.1.0': int16[3, 2]"
    in call("dagplan", "checkpoint", "inspect", "a").stdout
)
dagplan.checkpoints.verify("a")
dagplan.checkpoints.export("a", "export")
assert np.load("export/rank0/pair.left.1.npy") == 2.5

# A branch begins with a copy of what it has restored.
saver, first = run("b", 8, resume=False, resume_from="a/step-4", keep=9, budget=1e6)
assert_same(first, sample(4))
assert steps_in("b") == [4, 6, 8] and saver.report["background_saves"] == 3
assert Path("b/step-4/rank0/7.npy").read_bytes() == Path("a/step-4/rank0/7.npy").read_bytes()
Path("b/step-8/rank0/7.npy").write_bytes(b"")
assert_same(run("b", 6)[1], sample(6))
assert "passing over step-8" in logged[-1] and Path("b/damaged-step-8").exists()

for change, words in [
    ({7: np.int8(0)}, "state '7': its dtype is int8 in the program, and uint8 in the checkpoint"),
    ({7: np.zeros(2, "u1")}, "state '7': its shape is [2]"),
    ({7: None}, "state '7': the program has no such name"),
    ({"new": 1.0}, "state 'new': the checkpoint has no such name"),
    ({7: np.uint8(1)}, "state '7': its first value is not that of the saved run"),
    ({"7": 1}, "two fields are named '7'"),
    ({"set": {1}}, "field 'set' is a set"),
    ({"model": Model()}, "field 'model' is a Model"),
    ({"text": np.array("a")}, "field 'text' has the dtype <U1"),
    ({"seed": 1 << 70}, "field 'seed' has more than 64 bits"),
]:
    refuses(words, run, "a", 6, lambda k, change=change: sample(k) | change)
assert_same(run("a", 5, lambda k: sample(k + 1), ignore_first_values=True)[1], sample(5))
refuses("dir_in_use", run, "a", 6, resume=False)
refuses("input 'mesh': its role is fixed", run, "a", 6, fixed={"mesh": 1.0})
refuses("checkpoint_every must be", run, "a", 6, every=0)
refuses("needs a folder", run, None, 6)
refuses("`with` statement", dagplan.Checkpointer("a").restore, 1.0)
assert steps_in("a") == [4, 5]
# A state that changes its kind is refused after the first step, though no save is due.
refuses("'t': it is float64[], and was int64[]", run, "c", 9, lambda k: {"t": k and 0.5}, every=99)
refuses("field 'mode' has changed", run, "c", 9, lambda k: {"t": 1, "mode": "ab"[k > 3]})
refuses("from nothing to 'a'", run, "log", 1, lambda k: {"t": 1, "log": ["a"] * k})
run("d", 1, float, fixed=np.ones(3))
refuses("input 'fixed': it has changed", run, "d", 2, float, fixed=np.zeros(3))
assert run(None, 3, resume=False)[0].step == 3


def unusual(k):
    grid = np.arange(6.0).reshape(2, 3) + k
    masked = np.ma.array(grid.copy())
    return Constant(turned=grid.T, strided=grid[:, ::-2], masked=masked, step=dagplan.jit(abs))


run("unusual", 1, unusual)
found = run("unusual", 1, unusual)[1]
assert type(found) is Constant and found["turned"].flags.f_contiguous
for name in "turned", "strided", "masked":
    assert_same(found[name], unusual(1)[name])


def write_in_place(folder, state, name):
    """Each write comes while the snapshot of the step before may still be being saved."""
    with dagplan.Checkpointer(folder, every=1, keep=9, budget=1e6) as saver:
        state = saver.restore(state)
        for _ in range(3):
            state[name] += 1
            saver.after_step(state)


for k, module in enumerate([np, xp]):
    u, zero = module.zeros(4), module.zeros(4)
    refuses("'u' and 'inner' share", write_in_place, "view", {"u": u, "inner": u[1:]}, "inner")
    refuses("'u' and 'twin' share", write_in_place, "view", {"u": u, "twin": u}, "u")
    write_in_place(f"apart{k}", {"u": module.zeros(4), "a": zero, "b": zero}, "u")
    assert [np.load(f"apart{k}/step-{n}/rank0/u.npy")[0] for n in (1, 2, 3)] == [1, 2, 3]

with dagplan.Checkpointer("locked") as saver:
    saver.restore(0.0)
    refuses("locked by another run", run, "locked", 1)
assert "nothing was saved" in logged[-1]


def lose_last_save():
    with dagplan.Checkpointer("lost", every=1, budget=99) as saver:
        saver.restore(0.0)
        shutil.rmtree("lost")
        saver.after_step(1.0)


refuses("the checkpoint of step 1 was not saved", lose_last_save)


@dagplan.jit
def decay(u, t, dt):
    return u - dt * u * u + t


def solve(folder, t_final=1.0, signal_at=None):
    def shorten(state, step, t, dt):
        if step == signal_at:
            signal.raise_signal(signal.SIGUSR1)
        return state, min(dt, t_final - t)

    with dagplan.Checkpointer(folder, every=100, resume=True) as saver:
        given = {"state": xp.asarray([1.0, 2.0]), "dt": 0.15, "pre_step_callback": shorten}
        steps, t, u = advance_state(decay, **saver.callbacks(t_final=t_final, **given))
    return steps, t, u.tolist()


unbroken = solve("unbroken")
try:
    solve("stopped", signal_at=2)
except dagplan.Stopped as stop:
    assert (stop.step, stop.code) == (3, 0)
assert steps_in("stopped") == [3]
assert solve("stopped") == solve("stopped") == unbroken and steps_in("stopped") == [3, 7]
# An extended run goes on with the full time step, and not with the shortened last one.
assert solve("stopped", t_final=1.29)[0] == 9
# A signal that comes before the loop stops it after one step.
signal.raise_signal(signal.SIGUSR1)
assert run("early", 1, float, every=9)[0].stopped


def restore(folder, state, **options):
    with dagplan.Checkpointer(resume_from=folder, **options) as saver:
        return saver.restore(state)


for rows, words in [
    ([1, 2], "field 'u' has 3 rows, and rows has 2 numbers"),
    ([0.5, 1, 2], "must be a list of integers"),
    ({"uu": [1, 2, 3]}, "rows names 'uu', which is no field; did you mean 'u'?"),
    ({}, "rows says nothing about field 'u'"),
    ([4, 9, 4], "row 4 is repeated"),
]:
    refuses(words, run, "rows", 1, lambda k: {"u": np.ones(3)}, rows=rows)

# A run that began without rows can declare them, and can move once it has saved again.
for steps, rows in (1, None), (2, [0, 1, 2]), (3, [2, 0, 1]):
    own = np.array(rows or [0, 1, 2])
    first = run("moved", steps, lambda k, own=own: own + 10 * k, rows=rows)[1]
    assert first.tolist() == (own + 10 * (steps - 1)).tolist()

# Two ranks wrote this checkpoint of format version 2, with the rows [5, 1] and [8].
stored = Path(__file__).parent / "Inputs" / "version-2"
cells = np.array([8, 1, 5])
first = {"u": cells[:, None] * [1.0, 2.0], "t": 0.0}
found = restore(stored, first, rows=cells, fixed={"area": cells / 2})
assert found["t"] == 0.5 and found["u"].tolist() == [[9, 17], [2, 3], [6, 11]]
refuses(
    "input 'area': it has changed", restore, stored, first, rows=cells, fixed={"area": cells / 4}
)

# Stored checkpoints hold the numbers of elements, so those must never change.
group = SimpleNamespace(vertex_indices=np.array([[0, 1, 2], [2, 1, 3]]), nelements=2)
square = SimpleNamespace(vertices=np.array([[-0.0, 1, 0, 1], [0, 0, 1, 1]]), groups=[group])
assert element_rows(square)[0].tolist() == [3872636734643528759, 7350449337425404000]

# Flags are the defaults of a script's checkpointer, and a script that has none gets a warning.
FLAGS = sys.executable, "-m", "dagplan", "--checkpoint", "asked"
Path("idle.py").write_text("")
Path("saving.py").write_text(
    "import dagplan\nwith dagplan.Checkpointer() as s: s.restore(1.0, step=4); s.save(2.0)"
)
assert "has saved and restored nothing" in call(*FLAGS, "idle.py").stderr
assert not call(*FLAGS, "saving.py").stderr and steps_in("asked") == [4]
