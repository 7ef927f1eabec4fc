# REQUIRES: python-package, mirgecom
# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""A context saves the solver libraries' containers, and finds their rows on several meshes."""

import logging
import os
import sys
from dataclasses import dataclass, replace

import dagplan
import numpy as np
from arraycontext import dataclass_array_container
from dagplan.saving.unchanged import _driver as unchanged_driver
from grudge.dof_desc import as_dofdesc
from meshmode.dof_array import DOFArray
from meshmode.mesh import BTAG_ALL, TensorProductElementGroup, make_mesh
from meshmode.mesh.generation import generate_regular_rect_mesh
from meshmode.mesh.processing import merge_disjoint_meshes, partition_mesh
from mirgecom.discretization import create_discretization_collection
from mirgecom.integrators import euler_step
from mirgecom.steppers import advance_state

os.chdir(sys.argv[1])
actx = dagplan.DagplanArrayContext(checkpoint="saved", checkpoint_every=2, resume=True)


@dataclass_array_container
@dataclass(frozen=True)
class State:
    fluid: DOFArray
    wall: DOFArray
    count: int
    model: object


def box(left, cells, **options):
    return generate_regular_rect_mesh(
        a=(left, 0), b=(left + 1, 1), nelements_per_axis=(cells, 2), **options
    )


def reversed_mesh(mesh):
    groups = [
        replace(group, vertex_indices=group.vertex_indices[::-1], nodes=group.nodes[:, ::-1])
        for group in mesh.groups
    ]
    return make_mesh(mesh.vertices, groups, is_conforming=True)


def centres(mesh, k):
    return DOFArray(actx, tuple(actx.from_numpy(g.nodes.mean(2).T) + k for g in mesh.groups))


def state_at(k, fluid, wall):
    return State(centres(fluid, k), actx.freeze(centres(wall, k)), k, actx)


def save_step(fluid, wall, folder=None, **options):
    """Checks what is restored, and returns its step."""
    with actx.checkpointer(folder, **options) as saver:
        found = saver.restore(state_at(0, fluid, wall))
        expected = state_at(saver.step, fluid, wall)
        assert found.count == saver.step and found.model is actx
        assert (found.fluid.array_context, found.wall.array_context) == (actx, None)
        for pair in zip(
            [*found.fluid, *found.wall], [*expected.fluid, *expected.wall], strict=True
        ):
            assert type(pair[0]) is type(pair[1])
            np.testing.assert_array_equal(*pair)
        saver.after_step(state := state_at(saver.step + 1, fluid, wall))
        saver.save(state)
    return saver.resumed_from


def refusal(*args, **options):
    try:
        save_step(*args, **options)
    except dagplan.Error as error:
        return str(error)
    return ""


fluid = merge_disjoint_meshes([box(0, 2), box(2, 3, group_cls=TensorProductElementGroup)])
wall = box(4, 3)
assert save_step(fluid, wall, rows={"fluid": fluid, "wall": wall}) == 0
turned = reversed_mesh(fluid), reversed_mesh(wall)
assert save_step(*turned, rows={"": turned[0], "wall": turned[1]}) == 1
assert "row_mismatch" in refusal(fluid, box(5, 3), rows={"": fluid, "wall": box(5, 3)})
assert "none of the meshes fit the shape of field 'wall'" in refusal(fluid, wall, rows=fluid)

# This is the manual's way to global element numbers.
own = np.flatnonzero(np.arange(fluid.nelements) % 2 == 1)
part = partition_mesh(fluid, {0: np.arange(0, fluid.nelements, 2), 1: own})[1]
save_step(part, part, "numbered", rows=np.split(own, part.base_element_nrs[1:]))
assert np.load("numbered/step-1/rank0/rows=fluid.1.rows.npy").tolist() == [9, 11, 13]


def advance(folder, steps):
    """Each element has a time step of its own."""
    dcoll = create_discretization_collection(actx, wall, order=1)
    x = actx.thaw(dcoll.nodes()[0])
    given = {"rhs": lambda t, u: t - u, "timestepper": euler_step, "local_dt": True}
    given |= {"state": x, "t": 0 * x, "dt": x / 64, "t_final": 0, "max_steps": steps}
    with actx.checkpointer(folder, rows=dcoll) as saver:
        _, _, last = advance_state(**saver.callbacks(force_eval=True, **given))
    return saver.resumed_from, actx.to_numpy(last[0]).tobytes()


advance("local", 3)
assert advance("local", 5) == (3, advance("unbroken", 5)[1])

# This mesh has 16 elements and 16 faces on its boundary.
square = generate_regular_rect_mesh(
    a=(0, 0), b=(1, 1), nelements_per_axis=(4, 4), group_cls=TensorProductElementGroup
)
logged = []
logging.getLogger("dagplan.checkpoints").addFilter(
    lambda record: logged.append(record.getMessage())
)


def unchanged(folder, mesh, steps, on_boundary=False):
    """Runs a driver that has no checkpointer, as if in a new process."""
    unchanged_driver.__init__()
    dagplan.Checkpointer.was_used = False
    own = dagplan.DagplanArrayContext(checkpoint=folder, resume=True)
    dcoll = create_discretization_collection(own, mesh, order=1)
    state = np.empty(2, object)
    state[0] = dcoll.zeros(own)
    state[1] = dcoll.zeros(own, dd=as_dofdesc(BTAG_ALL) if on_boundary else None)
    given = {"rhs": lambda t, u: u + 1, "timestepper": euler_step, "force_eval": True}
    try:
        advance_state(state=state, dt=1, t_final=steps, **given)
    except dagplan.Error as error:
        return str(error)
    return dagplan.checkpoints.inspect(folder)[-1]["step"]


# The field on the boundary must not move with the elements, nor stay while they move.
assert unchanged("faces", square, 1, True) == 1 and "field 'state.1'" in logged[-1]
assert "'state.1.0' neither has global rows" in unchanged("faces", reversed_mesh(square), 2, True)
assert unchanged("faces", square, 2, True) == 2
# Elements that coincide have no numbers, but are saved.
twice = merge_disjoint_meshes([square, square], single_group=True)
twice = make_mesh(twice.vertices, twice.groups, is_conforming=True)
assert [unchanged("twice", twice, steps) for steps in (1, 2)] == [1, 2]
assert "only this partition: invalid_rows" in logged[-1]
