# RUN: python3 %s %t
"""A read under conditions is refused exactly if some element would make it out of range."""

import random

from graphs import Builder
from harness import FOLDER, dagplan, seeds, whole

ROWS, COLUMNS, EXTENT = 12, 9, 7
RELATIONS = {"<": int.__lt__, "<=": int.__le__, ">": int.__gt__, ">=": int.__ge__}
RELATIONS |= {"==": int.__eq__, "!=": int.__ne__}


def value(expr, at):
    if not isinstance(expr, list):
        return at.get(expr, expr)
    head, *args = expr[0], *(value(arg, at) for arg in expr[1:])
    if head in RELATIONS:
        return RELATIONS[head](*args)
    return {"+": sum, "and": all, "or": any, "not": lambda only: not only[0]}[head](args)


def compare(draw, term, relation, bound):
    """Writes a comparison in one of its equivalent forms."""
    shift = draw.choice([0, 0, -3, 2])
    mirrored = relation.translate(str.maketrans("<>", "><"))
    opposite = {"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "=="}[relation]
    term, bound = ["+", term, shift], bound + shift
    return draw.choice(
        [[relation, term, bound], [mirrored, bound, term], ["not", [opposite, term, bound]]]
    )


def near_miss(draw, term, offset):
    """Returns a condition under which `term + offset` is in range, or is just outside."""
    lo, hi = -offset - draw.choice([0, 0, 0, 1]), EXTENT - offset + draw.choice([0, 0, 0, 1])
    above = compare(draw, term, *draw.choice([(">=", lo), (">", lo - 1)]))
    below = compare(draw, term, *draw.choice([("<", hi), ("<=", hi - 1)]))
    inside = draw.choice([["and", above, below], ["not", ["or", ["not", above], ["not", below]]]])
    other = compare(draw, draw.choice(["i0", "i1"]), draw.choice(["==", "!="]), draw.randrange(9))
    return draw.choice([inside, inside, ["and", other, inside], ["or", inside, other]])


outcomes = set()
for seed in seeds(60):
    draw, builder = random.Random(seed), Builder()
    term, offset = draw.choice(["i0", "i0", ["+", "i0", "i1"]]), -draw.randint(1, 3)
    condition, index = near_miss(draw, term, offset), ["+", term, offset]
    places = [{"i0": i, "i1": j} for i in range(ROWS) for j in range(COLUMNS)]
    is_wrong = any(value(condition, at) and not 0 <= value(index, at) < EXTENT for at in places)
    outcomes.add(is_wrong)

    result = builder.map(0.0, builder.input(whole((EXTENT,))), shape=(ROWS, COLUMNS))
    read = ["at", 0, index]
    forms = [["if", condition, read, 0.0], ["if", ["not", condition], 0.0, read]]
    result.node["expr"] = draw.choice(forms)
    builder.output(result)
    builder.save(FOLDER)
    words = "plan", FOLDER / "graph", "-o", FOLDER / "plan", "--target", "none"
    assert ("out of range" in dagplan(*words, status=is_wrong).stderr) == is_wrong, seed
assert outcomes == {False, True}
