"""Holds the pair of callbacks through which mirgecom's `advance_state` saves and stops."""

from collections.abc import Mapping
from typing import Any, Protocol

from dagplan.errors import ArgumentError, Error

# Rounding may leave the time this share short of its end, and mirgecom then takes one tiny step.
_ROUNDING = 1e-12


class Stopped(SystemExit):
    """All ranks have left `advance_state`, because one was asked to stop.

    Unless it is caught, the program exits with 0 once the checkpoint is complete.
    """

    def __init__(self, step: int) -> None:
        super().__init__(0)
        self.step = step


class _Saver(Protocol):
    step: int
    stopped: bool

    def restore(self, state: Any, step: int = 0) -> Any: ...
    def after_step(self, state: Any) -> None: ...
    def save(self, state: Any) -> None: ...


def _fields(state: Any, t: Any, dt: Any) -> dict[str, Any]:
    """Drivers often start from the int 0, which is a float after a step."""
    times = {"t": t, "dt": dt}
    return {"state": state} | {k: float(v) if isinstance(v, int) else v for k, v in times.items()}


class _Callbacks:
    """Calls the driver's own callbacks, and saves what the next turn of the loop will see."""

    def __init__(self, saver: _Saver, arguments: Mapping[str, Any]) -> None:
        self._saver = saver
        self._before = arguments.get("pre_step_callback")
        self._after = arguments.get("post_step_callback")
        self._t_final = None if arguments.get("local_dt") else arguments.get("t_final")
        self._max_steps = arguments.get("max_steps")
        self._is_at_end = False
        self._full_dt: Any = None

    def before(self, *, state: Any, step: int, t: Any, dt: Any) -> Any:
        if step != self._saver.step:
            raise Error(
                f"advance_state is at step {step}, and the checkpointer at {self._saver.step}; pass"
                " on all the arguments that callbacks() returns"
            )
        if not self._is_at_end:
            self._full_dt = dt
        return self._before(state=state, step=step, t=t, dt=dt) if self._before else (state, dt)

    def after(self, *, state: Any, step: int, t: Any, dt: Any) -> Any:
        if step != self._saver.step + 1:
            raise Error(
                f"advance_state has done {step} steps, and the checkpointer expects"
                f" {self._saver.step + 1}; leap's integrators, which keep state of their own,"
                " cannot be checkpointed"
            )
        used = dt
        if self._after:
            state, dt = self._after(state=state, step=step, t=t, dt=dt)
        has_arrived = False
        if self._t_final is not None:
            has_arrived = float(t) >= self._t_final
            self._is_at_end = float(t) >= self._t_final - _ROUNDING * abs(self._t_final)
        # Drivers shorten the last step to end on time, and a run that is extended must not go on
        # with that short step.
        fields = _fields(state, t, self._full_dt if has_arrived and dt is used else dt)
        self._saver.after_step(fields)
        if has_arrived or (self._max_steps is not None and step >= self._max_steps):
            self._saver.save(fields)
        elif self._saver.stopped:
            raise Stopped(step)
        return state, dt


def with_callbacks(saver: _Saver, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Implements `Checkpointer.callbacks`."""
    if "state" not in arguments:
        raise ArgumentError("callbacks needs the arguments of advance_state, and lacks state=")
    first = _fields(arguments["state"], arguments.get("t", 0), arguments.get("dt", 0))
    restored = saver.restore(first, arguments.get("istep", 0))
    callbacks = _Callbacks(saver, arguments)
    return {
        **arguments,
        **restored,
        "istep": saver.step,
        "pre_step_callback": callbacks.before,
        "post_step_callback": callbacks.after,
    }
