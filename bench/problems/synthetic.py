"""Graphs of a given number of nodes, in the forms that make a careless pass quadratic."""

from collections.abc import Callable

import numpy as np
from graphs import Array, Builder


def start() -> tuple[Builder, Array]:
    builder = Builder()
    return builder, builder.input(np.linspace(0, 1, 64), "x")


def chain(nodes: int) -> Builder:
    """The graph's depth equals its number of nodes."""
    builder, x = start()
    for k in range(nodes):
        x = x * (1 - 1 / (k + 2)) if k % 2 else x + 0.25
    builder.output(x, "y")
    return builder


def diamonds(nodes: int) -> Builder:
    """The number of paths doubles with every four nodes."""
    builder, x = start()
    for _ in range(nodes // 4):
        x = 0.75 * x + 0.25 * x.roll(1, 0)
    builder.output(x, "y")
    return builder


def ladder(nodes: int) -> Builder:
    """Each node reads the last, and one of the 40 before that, so that many values are live."""
    builder, x = start()
    values = [x]
    for k, back in enumerate(np.random.default_rng(0).integers(1, 41, nodes)):
        other = values[max(k - back, 0)]
        values.append(values[-1] * other if k % 2 else values[-1] - other)
    builder.output(values[-1], "y")
    return builder


def wide_sum(nodes: int) -> Builder:
    """One value has all the readers, and one node all the operands."""
    builder, x = start()
    terms = [x * (1 / (k + 2)) for k in range(nodes)]
    builder.output(builder.map(["+", *(f"${k}" for k in range(nodes))], *terms), "y")
    return builder


def neighbours(nodes: int) -> Builder:
    """Every five nodes exchange a halo. The rank sends all its messages to itself."""
    builder, x = start()
    total = x[:8]
    for k in range(nodes // 5):
        halo = x[k % 8 : k % 8 + 8] * (1 / (k + 2))
        builder.graph.nodes.append(
            {"id": f"send{k}", "op": "send", "args": [halo.node["id"]], "dest": 0, "tag": k}
        )
        total = total + builder.add("recv", [], halo.value, source=0, tag=k)
    builder.output(total, "y")
    return builder


FORMS: dict[str, Callable[[int], Builder]] = {
    "chain": chain,
    "diamonds": diamonds,
    "ladder": ladder,
    "wide-sum": wide_sum,
    "neighbours": neighbours,
}
