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
from dagplan.saving.fields import Fields
from dagplan.saving.meshes import Volumes, meshes_in
from dagplan.saving.rows import resolve_rows

_log = logging.getLogger("dagplan.checkpoints")
_ADVICE = "give the driver a Checkpointer of its own, as docs/guides/checkpoints.md shows"


class _Driver:
    """Knows the meshes that the driver has discretized, and whether its loop has been wrapped."""

    def __init__(self) -> None:
        self.meshes: dict[int, Any] = {}
        self._has_advanced = False

    def _context_to_save(self, state: Any) -> Any:
        actx = require("arraycontext", "get_container_context_recursively_opt")(state)
        if not names_checkpoints(getattr(actx, "_checkpoint_options", {})):
            return None
        if self._has_advanced:
            raise Error(f"checkpoints cover only one call of advance_state; {_ADVICE}")
        return None if Checkpointer.was_used else actx

    def _rows(self, arguments: dict[str, Any], comm: Any) -> Volumes | None:
        volumes = Volumes(list(self.meshes.values()))
        try:
            fields = Fields({name: arguments[name] for name in ("state", "t", "dt")})
            resolve_rows(volumes, [fields], comm)
        except Error as error:
            if comm is None or comm.Get_rank() == 0:
                reason = str(error).partition(";")[0]
                _log.warning("note: the checkpoints will fit only this partition: %s", reason)
            return None
        return volumes

    def advance(self, loop: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        if (actx := self._context_to_save(arguments["state"])) is None:
            return loop(**arguments)
        self._has_advanced = True
        rows = self._rows(arguments, getattr(actx, "mpi_communicator", None))
        with actx.checkpointer(rows=rows) as saver:
            return loop(**saver.callbacks(**arguments))

    def refuse_leap(self, loop: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        if self._context_to_save(arguments["state"]) is not None:
            raise Error("leap's integrators keep state of their own, and cannot be checkpointed")
        return loop(**arguments)


def _wrap_loop(name: str, wrapper: Callable[[Any, dict[str, Any]], Any]) -> None:
    loop = require("mirgecom.steppers", name)
    # `advance_state` passes every argument by its keyword.
    patch("mirgecom.steppers", name, wraps(loop)(lambda **arguments: wrapper(loop, arguments)))


@cache
def wrap_advance_state() -> None:
    """Wraps the functions that `advance_state` calls, since a driver has imported that already."""
    with suppress(ImportError):
        import_module("mirgecom.steppers")
        driver = _Driver()
        _wrap_loop("_advance_state_stepper_func", driver.advance)
        _wrap_loop("_advance_state_leap", driver.refuse_leap)
        collection = require("grudge.discretization", "DiscretizationCollection")
        construct = collection.__init__

        @wraps(construct)
        def construct_and_record(self: Any, *args: Any, **kwargs: Any) -> None:
            construct(self, *args, **kwargs)
            driver.meshes |= {id(mesh): mesh for mesh in meshes_in(self) or ()}

        collection.__init__ = construct_and_record
