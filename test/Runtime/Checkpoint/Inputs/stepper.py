"""A time loop that calls its callbacks as mirgecom's `advance_state` does."""

import numpy as np


def advance_state(
    step_once, state, t_final, t=0, istep=0, dt=0, pre_step_callback=None, post_step_callback=None
):
    t = np.float64(t)
    while t < t_final:
        if pre_step_callback:
            state, dt = pre_step_callback(state=state, step=istep, t=t, dt=dt)
        state = step_once(state, t, dt)
        istep, t = istep + 1, t + dt
        if post_step_callback:
            state, dt = post_step_callback(state=state, step=istep, t=t, dt=dt)
    return istep, t, state
