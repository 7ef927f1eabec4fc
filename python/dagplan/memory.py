"""Reports how much host memory dagplan holds."""

from dagplan import _core


class MemoryUse:
    """The figures of the whole process, under the names that pyopencl's memory pools give them."""

    @property
    def active_bytes(self) -> int:
        """The constants, states and scratch of all plans, and the results that are still held."""
        plans, results, _ = _core.memory_bytes()
        return plans + results

    @property
    def managed_bytes(self) -> int:
        """The active bytes, and those that are kept for later results."""
        return sum(_core.memory_bytes())
