"""Checks what dagplan relies on in the solver libraries, and patches what its contexts need."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, reduce, wraps
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from dagplan import _array
from dagplan.errors import ArgumentError, Error
from dagplan.watch.activity import report_step

_LAZY_MPI_CONTEXTS = ("MPIBasePytatoPyOpenCLArrayContext", "MPIPytatoArrayContextBase")


def _unsupported(module: str, reason: str) -> Error:
    package = module.partition(".")[0]
    problem = "does not fit this version of" if find_spec(package) else "needs"
    return Error(
        f"dagplan {problem} {package}: {reason}. Its manual, in"
        " docs/guides/array-context.md, lists the versions that work"
    )


def require(module: str, name: str) -> Any:
    """Returns `module.name`, or raises an Error that points to the supported versions."""
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise _unsupported(module, f"{module}.{name} is not available ({error})") from error


def patch(module: str, name: str, replacement: object) -> None:
    """Replaces `module.name`, which must exist."""
    require(module, name)
    setattr(sys.modules[module], name, replacement)


def register_with_grudge(context: type) -> None:
    """Makes `context` a virtual subclass of grudge's lazy MPI contexts.

    grudge decides by `isinstance` whether to reduce across ranks and whether to exchange lazily.
    """
    if find_spec("grudge") is None:
        return
    exchange = require("grudge.trace_pair", "cross_rank_trace_pairs")
    tested = [name for name in _LAZY_MPI_CONTEXTS if name in exchange.__code__.co_names]
    if not tested:
        raise _unsupported("grudge", "it chooses the lazy exchange in an unknown way")
    for name in ("MPIBasedArrayContext", "MPIPytatoArrayContext", *tested):
        require("grudge.array_context", name).register(context)
    _allow_untagged_exchanges(context)


@cache
def _allow_untagged_exchanges(context: type) -> None:
    """Eager programs give no tags, and need none here because messages pair in program order."""
    exchange = require("grudge.trace_pair", "_RankBoundaryCommunicationLazy")
    start = exchange.__init__

    def start_with_tag(self: Any, actx: Any, *args: Any, comm_tag: Any = None, **rest: Any) -> None:
        if comm_tag is None and isinstance(actx, context):
            comm_tag = "untagged"
        start(self, actx, *args, comm_tag=comm_tag, **rest)

    exchange.__init__ = start_with_tag


class _NumPyWithLazyExtremes:
    """Acts as NumPy, except that `min` and `max` of a list also accept lazy scalars."""

    def __getattr__(self, name: str) -> Any:
        if name in ("min", "max"):
            return partial(self._extreme, name)
        return getattr(np, name)

    @staticmethod
    def _extreme(name: str, values: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(values, list) and any(isinstance(each, _array.Handle) for each in values):
            return reduce(np.minimum if name == "min" else np.maximum, values)
        return getattr(np, name)(values, *args, **kwargs)


def _is_unevaluated(actx: Any, container: Any) -> bool:
    import pytato as pt
    from arraycontext import rec_map_reduce_array_container

    def is_lazy(leaf: Any) -> bool:
        if isinstance(leaf, _array.Handle):
            return _array.value(leaf) is None
        return isinstance(leaf, pt.Array) and not isinstance(leaf, pt.DataWrapper)

    return bool(rec_map_reduce_array_container(any, is_lazy, container))


def _report_any_step(step: Any) -> None:
    """mirgecom accepts any number as a step, and the status must not refuse its programs."""
    with suppress(ArgumentError):
        report_step(step)


def _reporting_steps(advance: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(advance)
    def advance_and_report(*args: Any, post_step_callback: Any = None, **rest: Any) -> Any:
        def after_step(state: Any, step: int, t: Any, dt: Any) -> Any:
            _report_any_step(step)
            if post_step_callback is None:
                return state, dt
            return post_step_callback(state=state, step=step, t=t, dt=dt)

        _report_any_step(rest.get("istep", 0))
        return advance(*args, post_step_callback=after_step, **rest)

    return advance_and_report


@cache
def _report_mirgecom_steps() -> None:
    """Wraps the loop behind `advance_state`, which programs have imported by name already."""
    name = "_advance_state_stepper_func"
    patch("mirgecom.steppers", name, _reporting_steps(require("mirgecom.steppers", name)))


def adapt_solvers() -> None:
    """Makes grudge and mirgecom, where they are installed, treat dagplan's arrays as lazy."""
    # The CEESD fork of grudge takes `np.max` of a list of scalars, as for a norm.
    with suppress(ImportError):
        vars(import_module("grudge.reductions"))["np"] = _NumPyWithLazyExtremes()
    # mirgecom evaluates a state after each step only if it sees that the state is lazy.
    with suppress(ImportError):
        vars(import_module("mirgecom.steppers"))["_is_unevaluated"] = _is_unevaluated
        _report_mirgecom_steps()
