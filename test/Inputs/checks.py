"""Context managers that check which error a block raises, and how many plans it makes."""

from contextlib import contextmanager

import dagplan


@contextmanager
def refused(words, kind=dagplan.Error):
    try:
        yield
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"nothing was refused with {words!r}")


@contextmanager
def plans_made(count):
    before = dagplan.statistics()["plans"]
    yield
    assert dagplan.statistics()["plans"] - before == count, dagplan.statistics()["plans"] - before
