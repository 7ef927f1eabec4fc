# REQUIRES: python-package
# RUN: python3 %s
"""Arithmetic that is written with pytato has NumPy's bits, in `compile` and in `freeze`."""

import itertools
import operator

import dagplan
import numpy as np
import pytato as pt
from dagplan.lazy.planner import Planner
from pytato_cases import NEW_PYTATO, data, evaluate

EDGES = [0.0, -0.0, 1.0, -1.0, 0.1, 3.0, np.inf, np.nan]
SCALARS = [0, 1, -1, 3, 0.0, -0.0, 1.0, -1.0, 0.1, np.float64(0), np.float32(-0.0), np.float64(0.1)]
OPERATIONS = [operator.add, operator.sub, operator.mul, operator.truediv]
first, second = (grid.ravel() for grid in np.meshgrid(EDGES, EDGES))
ARRAYS = {"f8": first, "f4": first.astype("f4"), "other": second}
ARRAYS |= {"i1": np.resize(np.int8([0, -128, 127, 3]), 64), "u1": np.resize(np.uint8([0, 255]), 64)}


def cases(arrays):
    for operation, (name, x) in itertools.product(OPERATIONS, arrays.items()):
        others = [*((repr(s), s) for s in SCALARS if name[0] == "f" or not isinstance(s, int))]
        for label, y in [*others, ("other", arrays["other"]), ("f4", arrays["f4"])]:
            # pytato 2021 records `x - 0` as `x + 0`, and drops the dtype of a scalar on the left.
            if NEW_PYTATO or (operation, label) != (operator.sub, "0"):
                yield f"{operation.__name__}({name}, {label})", operation(x, y)
            if NEW_PYTATO or not isinstance(y, np.generic):
                yield f"{operation.__name__}({label}, {name})", operation(y, x)


with np.errstate(all="ignore"):
    expected = dict(cases(ARRAYS))
names = {name: f"y{k}" for k, name in enumerate(expected)}
placeholders = {
    k: pt.make_placeholder(name=k, shape=x.shape, dtype=x.dtype) for k, x in ARRAYS.items()
}
compiled = dagplan.compile({names[name]: y for name, y in cases(placeholders)})(ARRAYS)
frozen = evaluate(
    Planner({}), {names[name]: y for name, y in cases({k: data(x) for k, x in ARRAYS.items()})}
)
faults = []
for way, results in ("compile", compiled), ("freeze", frozen):
    for name, value in expected.items():
        found = results[names[name]]
        is_same = (found == value) & (np.signbit(found) == np.signbit(value))
        if found.dtype != value.dtype or not (is_same | np.isnan(found) & np.isnan(value)).all():
            faults.append(f"{way} {name}")
assert not faults, faults

x, no = (pt.make_placeholder(name=k, shape=(1,), dtype=np.dtype(k)) for k in ("double", "bool"))
assert np.signbit(dagplan.compile({"y": x - no})(double=[-0.0], bool=[False])["y"][0])
