"""What the tests take turns with."""

from pathlib import Path

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES = ["bool", *INTEGERS, "float32", "float64", "complex64", "complex128"]
FLAGS = Path("/proc/cpuinfo").read_text().split()
# Only the last shares reciprocals on every machine.
CPUS = (
    ["native", "x86-64"] + ["x86-64-v3"] * ("avx2" in FLAGS) + ["x86-64-v4"] * ("avx512vl" in FLAGS)
)
STRATEGIES = ["auto", "mpms", "none"]
