"""The machine on which the tests run."""

import platform

# The value of `--cpu` that every processor of this architecture can run.
BASELINE = platform.machine().replace("_", "-")
