# RUN: rm -rf %t && python3 %s %t
"""Under MPI, all ranks get the same error in the same call, and can then go on."""

import sys

import dagplan
import numpy as np
from checks import refused
from graphs import array, call, graph, node
from origins import failure, mapped, says

if len(sys.argv) == 2:
    from jobs import OPEN_MPI

    launch = *OPEN_MPI, "--timeout", 300, "-n", 3
    call(*launch, sys.executable, "-m", "mpi4py", __file__, sys.argv[1], "rank")
    sys.exit()

from dagplan.array import asarray  # noqa: E402
from dagplan.lazy.from_pytato import from_pytato  # noqa: E402
from dagplan.lazy.planner import Planner  # noqa: E402
from mpi4py import MPI  # noqa: E402
from pytato_cases import exchange  # noqa: E402

comm = MPI.COMM_WORLD
rank = comm.rank
nodes = [
    array("x", [4]),
    array("at", [2], "int64"),
    mapped("root", ["sqrt", "$0"], "x", loc=f"rank{rank}.py:1"),
    node("s", "send", "root", dest=(rank + 1) % 3, tag=0),
    node("halo", "recv", source=(rank - 1) % 3, tag=0, shape=[4], dtype="float64"),
    node("y", "index", "halo", "at", index=["$1"]),
]
ring = graph(nodes, ["y"])
dagplan.plan(ring, comm=comm, check="finite", keep=sys.argv[1])
f = dagplan.load(sys.argv[1], comm=comm, check="finite")
x, at = np.array([1.0, 1, -1 if rank == 0 else 1, -4 if rank == 1 else 1]), np.array([0, 1])
f(x=x, at=at)
assert str(failure(f, x=x, at=3 * at)) == (
    "not finite: sqrt(-4.0) gave nan in element [3] of node 'root' (rank1.py:1), on rank 1 in step"
    " 1\n  As a result, element [1] of output 'y' is nan on rank 2."
)
assert f(x=np.full(4, np.inf if rank == 0 else 1), at=at)["y"][0] == (np.inf if rank == 1 else 1)
says(failure(f.run, {"x": x, "at": 2 * at}, steps=2), "(rank0.py:1), on rank 0 in step 3")

# The other ranks have ended their step, and wait for the check of one that never will.
f = dagplan.load(sys.argv[1], comm=comm, check="finite")
with refused("out of range"):
    f(x=x, at=at + 9 * (rank == 1))
with refused("'check' must be the same on all ranks"):
    dagplan.load(sys.argv[1], comm=comm, check="finite" if rank else None)

# A function that knows of no communicator still names the rank on which it runs.
says(failure(dagplan.jit(np.log, check="finite"), -x * x), f"on rank {rank} in a call")
alone = dagplan.plan(graph(nodes[:3], ["root"]), check="finite")
says(failure(alone, x=-x * x, at=at), f"on rank {rank} in step 0", f"is nan on rank {rank}.")

# Only ranks 1 and 2 exchange messages, so their plan calls them 0 and 1.
planner = Planner({"threads": 1, "check": "finite"}, comm)


def swapped(values):
    import pytato as pt

    root = pt.sqrt(pt.make_data_wrapper(np.array(values)))
    return planner.evaluate(from_pytato([exchange(root, 3 - rank, 3 - rank, "t")]))[0]


if rank == 0:
    says(failure(planner.evaluate, [np.log(asarray([-1.0]))]), "log(-1.0)", "on rank 0 in an")
else:
    assert swapped([4.0, 9])[1] == 3
    error = failure(swapped, [4.0, -9 if rank == 2 else 9])
    says(error, "sqrt(-9.0) gave nan in element [1]", "on rank 2 in an", "is nan on rank 1")
    assert swapped([4.0, 16])[1] == 4
    says(failure(planner.evaluate, [np.log(asarray([-1.0]))]), f"on rank {rank} in an")
