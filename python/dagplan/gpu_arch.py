"""Makes the architecture of this machine's GPUs the default of a CUDA plan."""

import ctypes
from functools import cache
from typing import Any

from dagplan.options import run_arguments

# The planner knows no architecture outside this range. A newer GPU runs the newest one's PTX, and
# an older one is refused when the plan is loaded.
_OLDEST, _NEWEST = 75, 121
# These are CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
_MAJOR, _MINOR = 75, 76


@cache
def capabilities() -> list[int]:
    """Returns nothing if the driver fails, since loading a plan gives a better message."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return []
    count, device, major, minor = (ctypes.c_int() for _ in range(4))
    if driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)):
        return []
    found = []
    for number in range(count.value):
        if (
            driver.cuDeviceGet(ctypes.byref(device), number)
            or driver.cuDeviceGetAttribute(ctypes.byref(major), _MAJOR, device)
            or driver.cuDeviceGetAttribute(ctypes.byref(minor), _MINOR, device)
        ):
            return []
        found.append(10 * major.value + minor.value)
    return found


def with_gpu_arch(options: Any) -> Any:
    """Adds the architecture of the oldest GPU that the plan may get, unless one is given."""
    if options.get("target") != "cuda" or options.get("gpu_arch") is not None:
        return options
    chosen = run_arguments(options)[3]
    usable = [each for k, each in enumerate(capabilities()) if not chosen or k in chosen]
    if not usable:
        return options
    return options | {"gpu_arch": f"sm_{min(max(min(usable), _OLDEST), _NEWEST)}"}
