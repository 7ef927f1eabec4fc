"""What the tests of the check of results share."""

import dagplan
from graphs import node


def mapped(name, expr, *args, shape=(4,), dtype="float64", **fields):
    return node(name, "map", *args, expr=expr, shape=list(shape), dtype=dtype, **fields)


def failure(function, *args, **kwargs):
    """Returns the error with which a call fails the check."""
    try:
        function(*args, **kwargs)
    except dagplan.NotFiniteError as error:
        return error
    raise AssertionError("the call passed the check")


def says(error, *phrases):
    for phrase in phrases:
        assert phrase in str(error), f"{phrase!r} is not in:\n{error}"
