# RUN: python3 %s %t
"""Tiled layouts are NumPy's pad, reshape and transpose."""

import sys

import numpy as np
from graphs import call

CODES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"]

random = np.random.default_rng(0)
given, expected = {}, {}
for case in range(260):
    axes = case % 5
    shape, tile = random.integers(0, 8, axes), random.integers(1, 6, axes)
    value = random.integers(0, 100, shape).astype(CODES[case % 13])
    padded = np.pad(value, [(0, extra) for extra in -shape % tile]) if axes else value
    split = padded.reshape(np.stack([-(-shape // tile), tile], axis=1).ravel())
    expected[f"{case}"] = split.transpose([*range(0, 2 * axes, 2), *range(1, 2 * axes, 2)])
    given |= {f"{case}": value, f"{case}.tile": tile}

np.savez(f"{sys.argv[1]}.npz", **given)
call("dagplan-test-tile-arrays", f"{sys.argv[1]}.npz", f"{sys.argv[1]}.tiled.npz")
found = np.load(f"{sys.argv[1]}.tiled.npz")
for case, tiled in expected.items():
    assert found[case].tobytes() == tiled.tobytes(), (given[case].shape, given[f"{case}.tile"])
