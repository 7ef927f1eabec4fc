"""Tracks the arrays that a traced function reads although they are not its arguments.

Their values become constants of its plan, so a write to one of them makes that plan wrong.
"""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from dagplan import _array

_innermost = ContextVar["Closure | None"]("innermost", default=None)


class Closure:
    """Has each array that one trace has read, and the number of writes to it until then."""

    def __init__(self) -> None:
        self._arrays: dict[int, tuple[weakref.ref[Any], int]] = {}
        self._writes_seen = _array.captured_writes()

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Encloses the trace, which may lie within another."""
        if (enclosing := _innermost.get()) is not None:
            enclosing._collect()
        token = _innermost.set(self)
        try:
            yield
        finally:
            self._collect()
            _innermost.reset(token)

    def _collect(self) -> None:
        for array in _array.take_captured():
            self._arrays[id(array)] = weakref.ref(array), array._writes

    def has_changed(self) -> bool:
        """It looks at the arrays only after a write to an array of some closure."""
        writes = _array.captured_writes()
        if writes != self._writes_seen:
            for reference, count in self._arrays.values():
                if (array := reference()) is not None and array._writes != count:
                    return True
            self._writes_seen = writes
        return False

    def has_elements_of(self, array: Any) -> bool:
        owner = array if array._base is None else array._base
        return id(owner) in self._arrays and self._arrays[id(owner)][0]() is owner

    def pass_outwards(self) -> None:
        """Adds the arrays to the trace in progress, for which a call's results are constants."""
        if (enclosing := _innermost.get()) is not None:
            enclosing._arrays |= {
                k: each for k, each in self._arrays.items() if each[0]() is not None
            }
