"""Uses an installed package in one process, which must have the glibc that is named."""

import math
import os
import re
import sys
from pathlib import Path

import dagplan
import dagplan.array as xp
import numpy as np

assert os.confstr("CS_GNU_LIBC_VERSION") == f"glibc {sys.argv[1]}"

function = dagplan.load("heat")
assert np.isclose(function.run({}, steps=500).outputs["total_heat"], 40)

opcodes = Path(__file__).resolve().parents[3] / "include/dagplan/Rules/Opcodes.def"
names = re.findall(r'^FUNCTION\([^"]*"[^(]*?\.ufunc = "(\w+)"', opcodes.read_text(), re.M)
assert len(names) == opcodes.read_text().count("\nFUNCTION(")
# NumPy has no erf.
ufuncs = [getattr(np, name) for name in [*names, "sqrt", "absolute", "fmod"] if name != "erf"]
real = np.linspace(0.1, 0.9, 19)
arrays = [real.astype("f"), real, (real + 0.5j).astype("F"), real + 0.5j]


def apply_all(arrays):
    return {
        f"{ufunc.__name__} {x.dtype}": ufunc(*[x + (ufunc is np.arccosh), 1 - x][: ufunc.nin])
        for x in arrays
        for ufunc in ufuncs
        if any(types.startswith(x.dtype.char) for types in ufunc.types)
    }


found, erf = dagplan.jit(lambda arrays: (apply_all(arrays), xp.erf(arrays[1])))(arrays)
np.testing.assert_allclose(np.asarray(erf), list(map(math.erf, real)), 1e-13)
for name, expected in apply_all(arrays).items():
    tolerance = 1e-5 if name.endswith(("float32", "complex64")) else 1e-13
    np.testing.assert_allclose(np.asarray(found[name]), expected, tolerance, err_msg=name)

package = Path(dagplan.__file__).parent
maps = Path("/proc/self/maps").read_text()
loaded = set(re.findall(r"/.*/lib(?:LLVM|MLIR|dagplan|zip|xxhash|mpi).*", maps))
assert loaded and all(Path(path).is_relative_to(package) for path in loaded), loaded
