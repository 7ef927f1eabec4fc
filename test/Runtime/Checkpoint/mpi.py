# RUN: python3 %s %t
"""Faults in saves with four MPI processes. With a second argument, every fault is tried."""

import errno
import shutil
import sys

from cases import FAULTS, Case, decoder, files_in, pde
from injection import EVERY, FaultInjector
from jobs import OPEN_MPI

has_mpich = (FAULTS.parent / "libdagplan-mpi-mpich.so").exists() and shutil.which("mpiexec.mpich")
exhaustive = len(sys.argv) > 2

for make, launcher, flags in [
    (pde, OPEN_MPI, ("--checkpoint-budget", 1 << 20)),
    (decoder, ["mpiexec.mpich"] if has_mpich else OPEN_MPI, ()),
]:
    case = Case(make, 4)
    case.plan(*flags)
    alone = FaultInjector(case)
    case.launcher, case.flags = launcher, ["--stall-timeout", 120]
    injector = FaultInjector(case)
    assert (injector.unbroken, injector.finished) == (alone.unbroken, alone.finished)
    injector.check_order()

    injector.kill(rank=2, match="fsync", at=0)
    injector.fail(errno.ENOSPC if make is pde else errno.EIO, rank=3, match="rank3/index", at=2)
    injector.damage("rank1/index.json", 20)
    if exhaustive:
        others = sum("partial8/rank2" in call for call in injector.calls) + 2
        for at in range(len(injector.calls) - 3 * others):
            injector.kill(rank=0, at=at)
        for at in range(others):
            injector.kill(rank=2, at=at)
            injector.fail(errno.ENOSPC, rank=2, at=at)
        for name in files_in(injector.start / "step-6"):
            injector.damage(name, -3)

    if make is pde:
        # One rank alone gets the signal, and all stop at the same step.
        done = case.restart(10**9, 10**4, fault={"kind": "usr1", "rank": 3, "at": 0})
        stop = done.report["last_saved"]
        assert done.report["stopped"] and case.steps()[-1] == stop > 10**4 and not done.outputs
        case.launcher = []
        assert case.resume(stop + 1, EVERY).outputs == case.run(stop + 1).outputs
    else:
        # Each rank has a folder of that name, as on hosts with disks of their own.
        own = 'cd "$0/host$PMI_RANK$OMPI_COMM_WORLD_RANK" && exec "$@"'
        for rank in range(4):
            (case.folder / f"host{rank}/saved").mkdir(parents=True)
        case.wrapper = ["sh", "-c", own, case.folder]
        done = case.run(2, "--checkpoint", "saved", "--checkpoint-every", 2, status=1)
        assert "does not see the files of rank 1" in done.stderr
        assert not list(case.folder.glob("host0/saved/*"))
        case.wrapper = []

        case.inputs[2]["w"][0, 0] = 2
        case.write().refuses(9, EVERY, "input_mismatch: rank 2, input 'w'")
