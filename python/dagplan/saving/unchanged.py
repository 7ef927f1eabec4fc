"""Gives checkpoints to a mirgecom driver that has no checkpointer, by wrapping its time loop."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib import import_module
from typing import Any

from dagplan.errors import Error
from dagplan.libraries import patch, require
from dagplan.saving.checkpointer import Checkpointer
from dagplan.saving.defaults import names_checkpoints
from dagplan.saving.meshes import Guess, Volume, volumes_in
from dagplan.saving.rows import note_tie

_log = logging.getLogger("dagplan.checkpoints")
_ADVICE = "give the driver a Checkpointer of its own, as docs/guides/checkpoints.md shows"


class _Driver:
    """Knows the meshes that the driver has discretized, and whether its loop has been wrapped."""

    def __init__(self) -> None:
        self._volumes: dict[int, Volume] = {}
        self._has_advanced = False

    def record(self, collection: Any) -> None:
        for mesh, nodes in volumes_in(collection) or ():
            earlier = self._volumes.get(id(mesh), Volume(mesh))
            self._volumes[id(mesh)] = Volume(mesh, earlier.nodes | nodes)

    def _context_to_save(self, state: Any) -> Any:
        actx = require("arraycontext", "get_container_context_recursively_opt")(state)
        if not names_checkpoints(getattr(actx, "_checkpoint_options", {})):
            return None
        if self._has_advanced:
            raise Error(f"checkpoints cover only one call of advance_state; {_ADVICE}")
        if Checkpointer.was_used and not Checkpointer.open_count:
            _log.warning(
                "warning: this call of advance_state is not saved, since the program has used a"
                " Checkpointer of its own, and makes the call outside it"
            )
        return None if Checkpointer.was_used else actx

    def advance(self, loop: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        if (actx := self._context_to_save(arguments["state"])) is None:
            return loop(**arguments)
        self._has_advanced = True
        with actx.checkpointer(rows=Guess(list(self._volumes.values()))) as saver:
            try:
                restored = saver.callbacks(**arguments)
            except Error as error:
                # Elements may coincide, and a scalar may differ among the ranks. All ranks get
                # the same error then.
                if not str(error).startswith(("invalid_rows: state", "ranks_differ: state")):
                    raise
                note_tie(str(error), getattr(actx, "mpi_communicator", None))
            else:
                return loop(**restored)
        with actx.checkpointer() as saver:
            return loop(**saver.callbacks(**arguments))

    def refuse_leap(self, loop: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        if self._context_to_save(arguments["state"]) is not None:
            raise Error("leap's integrators keep state of their own, and cannot be checkpointed")
        return loop(**arguments)


_driver = _Driver()


def _wrap_loop(name: str, wrapper: Callable[[Any, dict[str, Any]], Any]) -> None:
    loop = require("mirgecom.steppers", name)
    # `advance_state` passes every argument by its keyword.
    patch("mirgecom.steppers", name, wraps(loop)(lambda **arguments: wrapper(loop, arguments)))


@cache
def wrap_advance_state() -> None:
    """Wraps the functions that `advance_state` calls, since a driver has imported that already."""
    with suppress(ImportError):
        import_module("mirgecom.steppers")
        _wrap_loop("_advance_state_stepper_func", _driver.advance)
        _wrap_loop("_advance_state_leap", _driver.refuse_leap)
        collection = require("grudge.discretization", "DiscretizationCollection")
        construct = collection.__init__

        @wraps(construct)
        def construct_and_record(self: Any, *args: Any, **kwargs: Any) -> None:
            construct(self, *args, **kwargs)
            _driver.record(self)

        collection.__init__ = construct_and_record
