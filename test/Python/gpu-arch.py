# RUN: rm -rf %t
# RUN: env DAGPLAN_CACHE=%t STAND_IN_CAPABILITY=90 python3 %s %t/new sm_90
# RUN: env DAGPLAN_CACHE=%t STAND_IN_CAPABILITY=75 python3 %s %t/old sm_75
"""A CUDA plan is for the GPU that is present, unless the program names an architecture."""

import sys
from pathlib import Path

import dagplan
import numpy as np
from samples import scaled

folder, present = Path(sys.argv[1]), sys.argv[2]
for given, expected in (None, present), ("sm_75", "sm_75"):
    dagplan.plan(scaled(2), target="cuda", gpu_arch=given, keep=folder)
    assert f".target {expected}" in next(folder.glob("*.ptx")).read_text()

# The old GPU must not be handed the plan that the new one left in the cache.
assert np.asarray(dagplan.jit(lambda x: 2 * x, target="cuda")(np.ones(3))).tolist() == [2, 2, 2]
