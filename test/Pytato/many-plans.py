# REQUIRES: python-package
# UNSUPPORTED: sanitizer
# RUN: rm -rf %t.cache && env DAGPLAN_CACHE=%t.cache python3 %s %t
"""However many plans a program makes, it keeps few of them, and holds equal constants once."""

import os
import sys
from pathlib import Path

import numpy as np
import pytato as pt
from checks import plans_made, refused
from dagplan.lazy.cache import PlanCache
from dagplan.lazy.identity import Identity
from dagplan.lazy.planner import Planner
from dagplan.memory import MemoryUse
from jobs import run_under_each_mpi
from pytato_cases import compile_arrays, data, evaluate, exchange

MIB = 1 << 20
F = Identity("f")


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def mappings():
    return len(Path("/proc/self/maps").read_text().splitlines())


def check_cache():
    cache = PlanCache()
    for key in range(100):
        cache.put(key, key, 8 * MIB)
        assert cache.get(0) == 0
    assert cache.values() == [0, *range(93, 100)]

    # A loop over more plans than fit comes to keep them all.
    misses = []
    for _ in range(4):
        misses.append(0)
        for key in range(200, 210):
            if cache.get(key) is None:
                cache.put(key, key, 100 * MIB)
                misses[-1] += 1
    assert misses[0] == 10 and misses[2:] == [0, 0], misses


def check_alone():
    planner = Planner({"threads": 1})
    with plans_made(5000):
        for k in range(5000):
            shape = k // 500 + 1, k // 50 % 10 + 1, k // 10 % 5 + 1, k % 10 + 1
            result = evaluate(planner, {"y": data(np.ones(shape)) + 1.0})["y"]
            assert result.shape == shape and (result == 2).all()
            if k == 2000:
                memory, maps = resident(), mappings()
    assert resident() - memory < 32 * MIB
    assert mappings() - maps < 200


def check_constants():
    planner, use = Planner({"threads": 1}), MemoryUse()
    mesh, before = np.random.default_rng(0).random(MIB), use.active_bytes
    plans = []
    for k in range(10):
        outputs = {"mesh": data(mesh.copy()), "own": data(np.full(4096, k) + mesh[:4096])}
        plans.append(compile_arrays(planner, outputs, "f", F))
    assert 8 * MIB < use.active_bytes - before < 16 * MIB
    del plans[:5]
    for k, plan in enumerate(plans, 5):
        results = plan.function()
        assert (results["mesh"] == mesh).all() and (results["own"] == k + mesh[:4096]).all()
    assert use.managed_bytes >= use.active_bytes > before + 16 * MIB
    del plans, plan, results
    assert use.active_bytes - before < MIB


def check_ranks():
    from mpi4py import MPI

    comm = MPI.COMM_WORLD
    planner, peer, use = Planner({"threads": 1}, comm), 1 - comm.rank, MemoryUse()

    def swap(size, tag, **more):
        sent = 2.0 * data(np.full(size, comm.rank + 1.0))
        return {"y": exchange(sent, peer, peer, tag, shape=(size,)), **more}

    # More plans are alive at once than MPICH has communicators for, if each takes three.
    plans = [compile_arrays(planner, swap(1, k), "f", F) for k in range(700)]
    assert all(planner.call(plan, [], (), F)[0][0] == 2 * (peer + 1) for plan in plans)
    del plans

    # The ranks' plans differ in size, so each drops others.
    for size in [*range(250_000, 250_060), *range(250_040, 250_060)]:
        # A sum that is stored between two passes takes scratch memory.
        total = pt.sum(data(np.ones((size * (1 + 2 * comm.rank), 8))), axis=1)
        extra = {"z": pt.roll(total, 1, 0) * total}
        assert (evaluate(planner, swap(size, size, **extra))["y"] == 2 * (peer + 1)).all()
        assert size > 250_020 or use.active_bytes < 150 * MIB

    # Nor do the plans of failed steps stay.
    before = use.active_bytes
    for _ in range(30):
        with refused("negative"):
            evaluate(planner, swap(250_000, 0, power=data(np.array([2])) ** data(np.array([-1]))))
    assert use.active_bytes - before < 40 * MIB


if "MPI4PY_MPIABI" in os.environ:
    check_ranks()
else:
    check_cache()
    check_constants()
    check_alone()
    run_under_each_mpi(__file__, sys.argv[1], 2)
