# RUN: python3 %s %t
"""Checkpoints of CUDA plans, on the stand-in for the driver."""

import numpy as np
from cases import Case, decoder, files_in, pde, tiled

CUDA = ("--target", "cuda")

for case, flags in [
    (Case(pde, 2), ("--checkpoint-budget", 4096)),
    (Case(decoder), ()),
    (Case(decoder), ("--devices", 2, "--checkpoint-budget", 4096)),
    (Case(tiled, 2, tile=[4, 4]), ()),
]:
    case.plan(*CUDA, *flags)
    unbroken = case.run(7).outputs
    for steps in (3, 4):
        case.restart(steps, 3)
        case.resume(7, 3, fault={"kind": "kill", "match": "manifest", "at": 0}, status=None)
        done = case.resume(7, 3)
        assert done.outputs == unbroken and done.report["resumed_from"] == steps

    # From the GPU to the processor and back, the restored bits stay.
    for step, target in [(7, ()), (8, CUDA)]:
        source, case.saved = case.saved, case.folder / f"from{step}"
        case.plan(*target)
        assert "round differently" in case.save(step + 1, 3, "--resume-from", source).stderr
        before, after = (files_in(path / f"step-{step}/rank0") for path in (source, case.saved))
        assert before == after
    found = {name: case.output(name) for name in case.graphs[0]["outputs"]}
    case.run(9)
    for name, value in found.items():
        np.testing.assert_allclose(value, case.output(name), rtol=1e-12)
