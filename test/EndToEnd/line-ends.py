# RUN: python3 %s %t
"""The ends of short lines, which are vectors of their own, wrap around or are clamped rightly."""

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import check, seeds, whole

for seed in seeds(4):
    rng, builder = np.random.default_rng(seed), Builder()
    for dtype in "float64", "float32", "complex128", "int16":
        for length in rng.integers(16, 70, 3):
            x = builder.input(whole((40, 35, int(length)), dtype))
            near, far = (int(shift) for shift in rng.integers(-5, 6, 2))
            clamped = ["min", ["max", ["+", "i2", far], 0], int(length) - 1]
            edge = builder.map(["at", 0, "i0", "i1", clamped], x)
            y = x.roll(near, 2) * x - x.roll(1, 0)
            builder.output(y.roll(far, 2) + y.roll(-1, 1) * edge)
    check(builder, "--cpu", CPUS[seed % len(CPUS)])
