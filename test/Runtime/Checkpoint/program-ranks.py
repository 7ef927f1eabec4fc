# REQUIRES: python-package
# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""A solver on several ranks is killed, stopped, and resumed on other numbers of ranks."""

import os
import random
import signal
import subprocess
import sys
import threading
from pathlib import Path

import dagplan
import numpy as np
from jobs import OPEN_MPI
from stepper import advance_state

os.chdir(sys.argv[1])
CELLS, STEPS = 600, 40


@dagplan.jit(threads=1)
def diffuse(state, mean, dt):
    return {"u": state["u"] + dt * (mean - state["u"] ** 2), "steps": state["steps"] + 1}


def solve(comm, folder, steps=STEPS, before=lambda step: None, **options):
    """Returns the whole solution. The ranks' sums round differently on each partition."""
    cells = np.array_split(np.arange(CELLS)[::-1], comm.size)[comm.rank]

    def step_once(state, t, dt):
        return diffuse(state, comm.allreduce(np.asarray(state["u"]).sum()) / (CELLS * 256), dt)

    def pre_step(state, step, t, dt):
        before(step)
        return state, dt

    first = {"u": (cells[:, None] + np.arange(256)) / 1000, "steps": 0}
    options = {"every": 1, "resume": True, "budget": 1 << 30, "rows": cells} | options
    with dagplan.Checkpointer(folder, comm=comm, **options) as saver:
        given = {"state": first, "dt": 0.125, "pre_step_callback": pre_step}
        _, _, last = advance_state(step_once, **saver.callbacks(t_final=steps / 8, **given))
    assert last["steps"] == steps
    return np.concatenate(comm.allgather(np.asarray(last["u"])))


def killed(comm, seed):
    """One rank is killed a random time into a random step, often while a save is under way."""
    chance = random.Random(seed)
    rank, at, delay = chance.randrange(2), 10 * seed + chance.randrange(3, 8), chance.random() / 200

    def before(step):
        if comm.rank == rank and step == at:
            threading.Timer(delay, os.kill, [os.getpid(), signal.SIGKILL]).start()
        if comm.rank == rank and step == at + 3:
            signal.pause()

    solve(comm, "killed", before=before)


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


def refusal(action, *args, **options):
    try:
        action(*args, **options)
    except dagplan.Error as error:
        return str(error)
    return ""


def save_once(comm, folder, first, last, **options):
    with dagplan.Checkpointer(folder, comm=comm, **options) as saver:
        saver.restore(first)
        saver.after_step(last)
        saver.save(last)


def on_two_ranks(comm, expected):
    unbroken = solve(comm, None, resume=False)
    assert dagplan.checkpoints.inspect("killed")[-1]["step"] > 20
    assert solve(comm, "killed").tobytes() == unbroken.tobytes()

    def signal_one_rank(step):
        if (comm.rank, step) == (1, 3):
            signal.raise_signal(signal.SIGUSR1)

    try:
        solve(comm, "stopped", 10**6, signal_one_rank, every=10**6)
    except dagplan.Stopped as stop:
        last = stop.step
    assert comm.allgather(last) == [dagplan.checkpoints.inspect("stopped")[0]["step"]] * 2
    assert np.array_equal(
        solve(comm, "stopped", last + 2), solve(comm, None, last + 2, resume=False)
    )

    found = solve(comm, None, resume=False, resume_from="three")
    np.testing.assert_allclose(found, expected, rtol=1e-12)
    # A rank reads half of the state once to verify it, and once to restore it.
    before = bytes_read()
    solve(comm, None, STEPS // 2, resume=False, resume_from="three")
    assert 1 <= (bytes_read() - before) / expected.nbytes < 1.2

    # A fault on one rank is an error on both.
    assert "'a': it is float32[]" in refusal(
        save_once, comm, "x", {"a": 1.0}, {"a": np.float32(1) if comm.rank else 1.0}
    )
    differs = "ranks_differ: state 't' is declared the same on all ranks"
    assert differs in refusal(save_once, comm, "x", {"t": comm.rank}, {"t": 0}, rows={})
    save_once(comm, "own", {"t": 0}, {"t": comm.rank}, rows={"t": "own"})


def on_three_ranks(world):
    expected = solve(world, None, resume=False)
    solve(world, "three", STEPS // 2, every=100)
    comm = world.Split(world.rank // 2)
    if comm.size == 2:
        on_two_ranks(comm, expected)
    else:
        found = solve(comm, None, resume=False, resume_from="three")
        np.testing.assert_allclose(found, expected, rtol=1e-12)
    world.barrier()
    assert "state 't' neither has global rows" in refusal(
        save_once, world, "own", {"t": 0}, {"t": 0}, resume=True
    )


def launch(ranks, *words):
    command = [*OPEN_MPI, "-n", ranks, sys.executable, "-m", "mpi4py", __file__, ".", *words]
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, check=False
    )


if len(sys.argv) == 2:
    for seed in range(3):
        done = launch(2, seed)
        assert done.returncode == 128 + signal.SIGKILL, done.stderr
    done = launch(3, "all")
    assert done.returncode == 0, done.stderr
else:
    from mpi4py import MPI

    if sys.argv[2] == "all":
        on_three_ranks(MPI.COMM_WORLD)
    else:
        killed(MPI.COMM_WORLD, int(sys.argv[2]))
