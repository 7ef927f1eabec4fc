"""Shallow water on a periodic square, by the Lax-Friedrichs scheme written with rolls."""

import numpy as np
from graphs import Array, Builder

GRAVITY = 9.81


def shallow_water(side: int) -> Builder:
    builder = Builder()
    x, y = (np.mgrid[:side, :side] + 0.5) / side
    h = builder.input(1 + 0.2 * np.exp(-60 * ((x - 0.4) ** 2 + (y - 0.5) ** 2)), "h")
    hu = builder.input(0.1 * h.value, "hu")
    hv = builder.input(np.zeros((side, side)), "hv")
    dt_over_dx = 0.1

    def advance(q: Array, flux_x: Array, flux_y: Array) -> None:
        mean = 0.25 * (q.roll(1, 0) + q.roll(-1, 0) + q.roll(1, 1) + q.roll(-1, 1))
        outflow = flux_x.roll(-1, 0) - flux_x.roll(1, 0) + flux_y.roll(-1, 1) - flux_y.roll(1, 1)
        builder.state(q, mean - (dt_over_dx / 2) * outflow)

    u, v, pressure = hu / h, hv / h, (GRAVITY / 2) * h**2
    advance(h, hu, hv)
    advance(hu, hu * u + pressure, hu * v)
    advance(hv, hv * u, hv * v + pressure)
    return builder
