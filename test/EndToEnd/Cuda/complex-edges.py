# RUN: python3 %s %t --gpus 1
"""The device's own complex functions agree with NumPy near overflow, on cuts, and at NaN."""

import numpy as np
from graphs import Builder
from harness import execute, plan

EDGES = [0.0, -0.0, 1, -1, 0.5, 2, 1 + 1e-15, 1e-310, 1e-200, 1e200, -1e308, 710, -745]
EDGES += [np.inf, -np.inf, np.nan]
FUNCTIONS = ["sqrt", "exp", "log", "log10", "sinh", "cosh", "tanh"]
FUNCTIONS += ["sin", "cos", "tan", "asin", "acos", "atan"]
FUNCTIONS += ["asinh", "acosh", "atanh", "log2", "exp2", "expm1", "sign", "round"]

builder = Builder()
z = builder.input([complex(x, y) for x in EDGES for y in EDGES])
results = {name: builder.elementwise(name, z) for name in FUNCTIONS}
for name, result in results.items():
    builder.output(result, name)
plan(builder)
for name, found in execute().items():
    expected = results[name].value
    with np.errstate(all="ignore"):
        is_near = np.isfinite(abs(expected)) & (abs(found - expected) <= 1e-14 * abs(expected))
    for part, other in (np.real, np.imag), (np.imag, np.real):
        is_same = np.isclose(part(found), part(expected), 1e-13, 1e-300, True)
        # C leaves the sign of an infinity beside a NaN open.
        is_same |= np.isnan(other(expected)) & np.isinf(part(expected)) & np.isinf(part(found))
        assert (is_near | is_same).all(), (name, z.value[~(is_near | is_same)])
