"""Puts harder numbers in the place of a case's small whole ones."""

from dataclasses import replace

import numpy as np

from .exactness import is_exact


def wide(f, value):
    """Integers of the whole range, many of them at its ends or near a power of 2."""
    limits = np.iinfo(value.dtype)
    anywhere = f.numbers.integers(limits.min, limits.max, value.shape, value.dtype, endpoint=True)
    powers = value.dtype.type(1) << f.numbers.integers(0, limits.bits, value.shape, value.dtype)
    ends = f.numbers.choice(np.array([limits.min, limits.max], value.dtype), value.shape)
    kinds = [value, anywhere, np.add(powers, value), ends]
    return np.choose(f.numbers.integers(0, len(kinds), value.shape), kinds)


def fractions(f, value):
    """Halves, quarters, or doubles with more bits than a float32 has. Zeros stay."""
    parts = 2 ** f.pick(1, 2, *[25] * 2 * (value.real.dtype == "float64"))
    return value + (value != 0) * f.numbers.integers(0, parts, value.shape) / parts


def sprinkled(f, value, specials):
    """So few that most sums have none."""
    result = np.array(value)
    if value.size:
        count = f.pick(1, 2, 1 + value.size // 50)
        result.flat[f.numbers.integers(0, value.size, count)] = f.numbers.choice(specials, count)
    return result


def nan(f, value):
    return sprinkled(f, value, [np.nan])


def infinities(f, value):
    return sprinkled(f, value, [np.inf, -np.inf])


# The kinds of dtype that each is for.
CHANGES = {wide: "iu", fractions: "fc", nan: "f", infinities: "f"}


def changed(f, case, change, nodes):
    inputs, constants = dict(case.inputs), dict(case.graph.constants)
    for node in nodes:
        arrays, key = (constants, node["key"]) if "key" in node else (inputs, node["name"])
        arrays[key] = np.asarray(change(f, arrays[key])).astype(node["dtype"])
    graph = replace(case.graph, constants=constants)
    settings = case.settings | {"values": change.__name__}
    return replace(case, graph=graph, inputs=inputs, settings=settings)


def harden(f, case):
    """Changes as many arrays as leave the results exact, which may be none."""
    # Each attempt evaluates the whole case, which would take minutes for the largest.
    sizes = {node["id"]: np.prod(node.get("shape", [])) for node in case.graph.nodes}
    reads = sum(sizes[arg] for node in case.graph.nodes for arg in node.get("args", []))
    if reads * case.settings.get("steps", 1) > 3e7:
        return case
    given = case.inputs.keys() | case.graph.constants.keys()
    data = [x.node for x in f.data if x.node.get("key", x.node.get("name")) in given]
    # NaN and infinities are turned down more often, so they mostly get the first try.
    turns = [*CHANGES, *[nan, infinities] * 3]
    for change in dict.fromkeys(f.random.sample(turns, len(turns))):
        # Signed overflow has no meaning in the C of an external kernel.
        if change is wide and case.graph.kernels:
            continue
        nodes = [node for node in data if np.dtype(node["dtype"]).kind in CHANGES[change]]
        while nodes:
            if is_exact(harder := changed(f, case, change, nodes)):
                return harder
            nodes = f.random.sample(nodes, len(nodes) // 2)
    return case
