"""Time steps that feed their fields back as states."""

from collections.abc import Callable, Sequence

from graphs import Array, Builder

Fields = Sequence[Array]


def runge_kutta(
    builder: Builder, fields: Fields, rates: Callable[[Fields], Fields], dt: float
) -> None:
    """Adds a step of the classical method of order 4. The output `time` is the step's end."""

    def advanced(start: Fields, fraction: float, slopes: Fields) -> Fields:
        return [x + (fraction * dt) * slope for x, slope in zip(start, slopes, strict=True)]

    slopes = rates(fields)
    result = advanced(fields, 1 / 6, slopes)
    for fraction, weight in (1 / 2, 1 / 3), (1 / 2, 1 / 3), (1, 1 / 6):
        slopes = rates(advanced(fields, fraction, slopes))
        result = advanced(result, weight, slopes)
    for now, then in zip(fields, result, strict=True):
        builder.state(now, then)
    builder.output((builder.step() + 1) * dt, "time")
