# REQUIRES: python-package, lazy-grudge
# RUN: python3 %s
"""A program that is written for OpenCL runs under `python -m dagplan`, on two ranks."""

import subprocess
import sys

if len(sys.argv) == 1:
    from jobs import OPEN_MPI

    command = [*OPEN_MPI, "-n", "2", sys.executable, "-m", "dagplan", __file__, "rank"]
    sys.exit(subprocess.run(command, timeout=300, check=False).returncode)

import dagplan
import numpy as np
import pyopencl as cl
import pyopencl.tools
from checks import refused
from grudge import array_context, op, trace_pair
from grudge.discretization import make_discretization_collection
from meshmode.mesh.generation import generate_regular_rect_mesh
from meshmode.mesh.processing import partition_mesh
from mpi4py import MPI

comm = MPI.COMM_WORLD
mesh = generate_regular_rect_mesh(a=(0, 0), b=(2, 1), nelements_per_axis=(2, 2))
mesh = partition_mesh(mesh, {0: np.arange(4), 1: np.arange(4, 8)})[comm.rank]
queue = cl.CommandQueue(cl.create_some_context())
allocator = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
kind = array_context.get_reasonable_array_context_class(lazy=True, distributed=True)
actx = kind(comm, queue, allocator=allocator, mpi_base_tag=100)
dcoll = make_discretization_collection(actx, mesh, order=2)
x = actx.thaw(dcoll.nodes())[0]


def jump(u):
    (pair,) = op.cross_rank_trace_pairs(dcoll, u, comm_tag=("jump", 1))
    return pair.ext - pair.int


compiled = actx.compile(jump)
np.testing.assert_allclose(actx.to_numpy(compiled(x + comm.rank))[0], 1 - 2 * comm.rank)
assert compiled.plans[0].report["ranks"][0]["parts"][0]["sends"]
untagged = [op.cross_rank_trace_pairs(dcoll, 0 * x + k + comm.rank)[0].ext for k in (0, 10)]
assert [actx.to_numpy(each)[0].max() + comm.rank for each in untagged] == [1, 11]
np.testing.assert_allclose(actx.to_numpy(op.integral(dcoll, "vol", x)), 2)
fields = np.empty(2, object)
fields[0], fields[1] = 0 * x + comm.rank, 0 * x - 3
assert actx.to_numpy(op.norm(dcoll, fields, np.inf)) == 3
assert actx.to_numpy(op.nodal_max(dcoll, "vol", fields)) == 1
assert actx.to_numpy(op.nodal_min(dcoll, "vol", fields)) == -3
weights = actx.thaw(dcoll.discr_from_dd("vol").quad_weights())
np.testing.assert_allclose(actx.to_numpy(weights)[0].sum(axis=1), 2)

# A scaled vector broadcasts over a DOFArray, even if it is as long as an element has nodes.
vector, nodes = np.arange(6.0), actx.to_numpy(x)[0]
spread = actx.compile(lambda t, u: t * vector * u)(2.0, x)
bare = actx.compile(lambda t, u: t * vector + u[0])(2.0, x)
np.testing.assert_equal(
    [actx.to_numpy(each)[0] for each in spread], [2 * k * nodes for k in vector]
)
np.testing.assert_equal(actx.to_numpy(bare), 2 * vector + nodes)

eager = actx.np.max(0 * x + 2) * vector * x
np.testing.assert_equal([actx.to_numpy(each)[0] for each in eager], [2 * k * nodes for k in vector])
assert dagplan.jit(lambda t: t * vector)(2.0).tolist() == (2 * vector).tolist()

assert isinstance(array_context.PyOpenCLArrayContext(queue), dagplan.DagplanArrayContext)

trace_pair.cross_rank_trace_pairs = lambda: None
with refused("this version of grudge"):
    dagplan.install()
