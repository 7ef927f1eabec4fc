# RUN: python3 %s
"""Functions work across threads and forks, and let the process end while they run."""

import atexit
import faulthandler
import os
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import dagplan
import numpy as np
from samples import external, with_temporary

faulthandler.dump_traceback_later(300, exit=True)
warnings.simplefilter("ignore", DeprecationWarning)
threading.excepthook = lambda failure: (os.write(2, f"{failure}\n".encode()), os._exit(1))
# Exit handlers run in reverse, so the daemon threads below go on after all the others have run.
atexit.register(time.sleep, 0.2)
SIZE = 50_000
x = np.arange(float(SIZE))

# Each call sets a flag and waits for an answer, which only Python can give.
waiting = [dagplan.plan(external("x[0] = 1; while (!x[1]); y[0] = x[1];")) for _ in range(2)]
flags = np.zeros((2, 2), "int64")
with ThreadPoolExecutor(2) as pool:
    calls = [pool.submit(function, x=row) for function, row in zip(waiting, flags, strict=True)]
    while not flags[:, 0].all():
        time.sleep(0.001)
    flags[:, 1] = 5, 6
    assert [each.result()["y"][0] for each in calls] == [5, 6]

shared = dagplan.plan(with_temporary(SIZE, 2), threads=2)


def work(factor):
    own = dagplan.plan(with_temporary(SIZE, factor), threads=2)
    for k in range(20):
        assert (own(x=shared(x=x + k)["y"])["y"] == 2 * factor * (x + k)).all()


with ThreadPoolExecutor(4) as pool:
    list(pool.map(work, range(3, 11)))


def work_in_child():
    """The child process has none of the parent's threads."""
    if (child := os.fork()) == 0:
        status = 1
        try:
            work(4)
            status = int(slow(x=flags[0])["y"][0] != 7)
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0


slow = dagplan.plan(external("x[0] = 1; int usleep(unsigned); usleep(100000); y[0] = 7;"))
with ThreadPoolExecutor(1) as pool:
    flags[0] = 0
    stepping = pool.submit(slow, x=flags[0])
    while not flags[0, 0]:
        time.sleep(0.001)
    work_in_child()
    assert stepping.result()["y"][0] == 7

    planning = [pool.submit(work, 3) for _ in range(5)]
    time.sleep(0.005)
    work_in_child()
    for each in planning:
        each.result()


# Python ends while daemon threads step and plan.
def repeat(action, has_begun):
    while True:
        action()
        has_begun.set()


for action in lambda: shared(x=x), lambda: dagplan.plan(with_temporary(7, 2), no_cache=True):
    has_begun = threading.Event()
    threading.Thread(target=repeat, args=(action, has_begun), daemon=True).start()
    has_begun.wait()
