"""Programs with habits that a status or a profile could disturb. The argument names one."""

import gc
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
import weakref
from pathlib import Path

import dagplan
import numpy as np
from dagplan.watch.activity import Activity, Kind
from graphs import array, graph, node


def double(x):
    return 2 * x  # DOUBLE


def in_thread(function):
    thread = threading.Thread(target=function)
    thread.start()
    return thread


def slow_worker():
    """Each line is shorter than the timeout, but all of them together are not."""

    def solve():
        compiled = dagplan.jit(double, profile=True)
        compiled(np.ones(3))
        job = weakref.ref(compiled.plans[0]._shares)
        del compiled
        gc.collect()
        dagplan.jit(double)(np.ones(3))
        print("freed", job() is None)
        time.sleep(1.2)
        time.sleep(1.2)
        time.sleep(1.2)
        time.sleep(1.2)

    in_thread(solve).join()


def slow_plan():
    """Planning may take any time, whatever another thread does meanwhile."""
    compiled = dagplan.jit(double)
    compiled(np.ones(3))
    with Activity(Kind.PLANNING):
        in_thread(lambda: compiled(np.ones(3))).join()
        time.sleep(4)


def own_timeout():
    """The timeout of one function limits only its messages."""
    dagplan.jit(double, stall_timeout=0.1)(np.ones(3))
    time.sleep(3)


def stuck_in_first_run():
    nodes = [array("x", [4]), node("y", "map", "x", expr="$0", shape=[4], dtype="float64")]
    state = {"name": "x", "input": "x", "output": "y", "contents": "value"}
    copy = dagplan.plan(graph(nodes, ["y"], states=[state]))
    saving = {"checkpoint": "saved", "checkpoint_every": 9}
    copy.run({"x": np.ones(4)}, steps=9, stop=lambda: time.sleep(20), **saving)


def interrupt():
    """Ctrl-C must end a read that would last for ever."""
    reader, _writer = os.pipe()
    main = threading.get_ident()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(20)
    threading.Timer(0.3, signal.pthread_kill, [main, signal.SIGINT]).start()
    try:
        os.read(reader, 1)
    except KeyboardInterrupt:
        print("interrupted")


def move():
    Path("elsewhere").mkdir()
    os.chdir("elsewhere")
    dagplan.jit(double, status_dir="own", profile="own.html")(np.ones(3))


def fork():
    def work():
        dagplan.jit(double)(np.ones(3))

    children = [multiprocessing.get_context("fork").Process(target=work) for _ in range(2)]
    for child in children:
        child.start()
    for child in children:
        child.join()
        assert child.exitcode == 0


def lose_files():
    """The profile does without the notes of a plan, and without room for its copy."""
    dagplan.plan(graph([array("x", [4])], ["x"]), keep="plan")
    Path("plan/notes.plan.json").write_text("{")
    dagplan.load("plan")(x=np.ones(4))
    (copies,) = Path(tempfile.gettempdir()).glob("dagplan-profile-*")
    shutil.rmtree(copies)
    copies.touch()
    dagplan.load("plan")(x=np.ones(4))
    assert dagplan.jit(double)(np.ones(3))[0] == 2


def ranks_apart():
    """A thread starts MPI by hand and ends, and the ranks then go their own ways."""
    import mpi4py

    mpi4py.rc.initialize = mpi4py.rc.finalize = False

    def start():
        from mpi4py import MPI

        MPI.Init_thread()

    in_thread(start).join()
    from mpi4py import MPI
    from mpi4py.util import pkl5

    world = pkl5.Intracomm(MPI.COMM_WORLD)
    options = {"profile": True, "stall_timeout": 500} if world.rank == 1 else {}
    dagplan.jit(double, **options)(np.ones(3))
    dagplan.report_step(4)
    ones = np.broadcast_to(1.0, 1 << 26)
    np.add.reduce(ones)
    time.sleep(0.5 * world.rank)
    world.bcast(None, root=1)
    MPI.Finalize()


globals()[sys.argv[1]]()
