"""api.py runs this under mpiexec: a failure in one rank's run must end the runs of both."""

import dagplan
from cases import FOLDER, decoder, pde
from mpi4py import MPI

comm = MPI.COMM_WORLD


def run(make, name, steps, change=None, **options):
    contents, inputs = make(comm.rank, comm.size)
    if change and comm.rank == 1:
        change(inputs)
    f = dagplan.plan(contents, comm=comm, stall_timeout=120, checkpoint_budget=4096)
    folder = FOLDER.parent / "ranks" / name
    try:
        return f.run(inputs, steps=steps, checkpoint=folder, checkpoint_every=4, **options)
    except (dagplan.Error, KeyboardInterrupt) as error:
        return error


def interrupt():
    if comm.rank == 1:
        raise KeyboardInterrupt


unbroken = run(decoder, "unbroken", 9).outputs["h2"].tobytes()
run(decoder, "broken", 5)
assert "'w'" in str(run(decoder, "broken", 9, lambda inputs: inputs.pop("w"), resume=True))
assert "KeyboardInterrupt" in repr(run(decoder, "broken", 9, resume=True, stop=interrupt))
resumed = run(decoder, "broken", 9, resume=True)
assert resumed.resumed_from == 5 and resumed.outputs["h2"].tobytes() == unbroken
assert "rank 1, step 0" in str(run(pde, "wild", 9, lambda inputs: inputs["probe"].fill(99)))
failure = run(pde, "full", 4)
assert isinstance(failure, dagplan.checkpoints.SaveError) and failure.run.outputs
print("all is well")
