"""Reads the stand-in's log while the program runs. Import it before anything loads the driver."""

import os
import re
import tempfile
from collections import Counter
from contextlib import contextmanager

_log = tempfile.NamedTemporaryFile("r")  # noqa: SIM115
os.environ["STAND_IN_LOG"] = _log.name
_ALLOCATIONS = "cuMemAlloc", "cuMemHostAlloc", "cuMemCreate", "cuMemAddressReserve"
_WAITS = "cuStreamSynchronize", "cuEventSynchronize", "cuCtxSynchronize"


class Calls(Counter):
    """How often each line was logged. Copies and kernels are logged only when they run."""

    def _sizes(self, pattern):
        found = (re.fullmatch(f"run copy of (\\d+) bytes {pattern}", x) for x in self.elements())
        return sorted(int(each[1]) for each in found if each)

    def uploads(self):
        return self._sizes("from p\\w+ to device")

    def downloads(self):
        return self._sizes("from device to p\\w+")

    def copies_on_gpus(self):
        return self._sizes("from device to device")

    def allocations(self):
        return sum(self[name] for name in _ALLOCATIONS)

    def waits(self):
        return sum(self[name] for name in _WAITS)

    def gpus(self):
        return {int(line.split()[-1]) for line in self if line.startswith("run kernel")}


@contextmanager
def calls():
    """Gives a Calls, which is filled when the block ends."""
    _log.read()
    seen = Calls()
    yield seen
    seen.update(_log.read().splitlines())
