"""A pressure pulse in an ideal gas between slip walls, by the compressible Euler equations."""

import numpy as np
from graphs import Array, Builder

from .galerkin import Fields, Space, dot
from .stepping import runge_kutta

GAMMA = 1.4


class Gas:
    def __init__(self, fields: Fields) -> None:
        self.density, self.energy, *self.momentum = fields
        self.velocity = [m / self.density for m in self.momentum]
        self.pressure = (GAMMA - 1) * (self.energy - 0.5 * dot(self.momentum, self.velocity))

    def flux(self) -> list[Fields]:
        stress = [[m * v for v in self.velocity] for m in self.momentum]
        for axis, row in enumerate(stress):
            row[axis] += self.pressure
        enthalpy = self.energy + self.pressure
        return [self.momentum, [enthalpy * v for v in self.velocity], *stress]

    def fastest_wave(self) -> Array:
        sound = (GAMMA * self.pressure / self.density) ** 0.5
        return dot(self.velocity, self.velocity) ** 0.5 + sound


def rusanov_flux(inner: Fields, outer: Fields, normal: Fields) -> Fields:
    a, b = Gas(inner), Gas(outer)
    speed = a.density.builder.elementwise("max", a.fastest_wave(), b.fastest_wave())
    return [
        0.5 * (dot(flux_a, normal) + dot(flux_b, normal) + speed * (q_a - q_b))
        for flux_a, flux_b, q_a, q_b in zip(a.flux(), b.flux(), inner, outer, strict=True)
    ]


def mirrored(fields: Fields, normal: Fields) -> Fields:
    outward = 2 * dot(fields[2:], normal)
    return [*fields[:2], *(m - outward * n for m, n in zip(fields[2:], normal, strict=True))]


def euler(cubes: int, order: int = 3) -> Builder:
    builder = Builder()
    space = Space(builder, cubes, order)
    density = 1 + 0.1 * np.exp(-20 * np.sum((space.mesh.nodes - 0.4) ** 2, axis=0))
    fields = [
        builder.input(density, "density"),
        builder.input(density**GAMMA / (GAMMA - 1), "energy"),
        *(builder.input(np.zeros_like(density), f"momentum_{axis}") for axis in "xyz"),
    ]

    def rates(fields: Fields) -> Fields:
        return space.rates(fields, Gas(fields).flux(), rusanov_flux, mirrored)

    runge_kutta(builder, fields, rates, space.stable_step / 2)
    return builder
