"""What the tests take turns with."""

import os
import platform
from pathlib import Path

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES = ["bool", *INTEGERS, "float32", "float64", "complex64", "complex128"]
# scripts/test-aarch64 runs plans on another architecture than the one that plans them.
MACHINE = os.environ.get("EMULATED_MACHINE", platform.machine())
IS_EMULATED = platform.machine() != MACHINE
if MACHINE == "aarch64":
    CPUS = ["neoverse-v2", "aarch64"] if IS_EMULATED else ["native", "aarch64", "neoverse-v2"]
else:
    FLAGS = Path("/proc/cpuinfo").read_text().split()
    # Only the last shares reciprocals on every machine.
    CPUS = ["native", "x86-64"] + ["x86-64-v3"] * ("avx2" in FLAGS)
    CPUS += ["x86-64-v4"] * ("avx512vl" in FLAGS)
STRATEGIES = ["auto", "mpms", "none"]
