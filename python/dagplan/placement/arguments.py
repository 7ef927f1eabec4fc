"""Turns Python's values into the numbers and lists of the C API."""

import operator
from itertools import islice
from typing import Any

from dagplan.errors import ArgumentError

# This exceeds every limit of the C library, which can thus report the limit that applies.
_MAX_ITEMS = (1 << 16) + 1


def integer(value: Any, name: str, if_huge: str = "size overflow") -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise ArgumentError(f"bad argument: {name} needs integers, not {type(value).__name__}")
    try:
        number = operator.index(value)
    except TypeError as error:
        raise ArgumentError(f"bad argument: {name} needs integers") from error
    if not -(1 << 63) <= number < 1 << 63:
        raise ArgumentError(f"{if_huge}: {name} does not fit 64 bits")
    return number


def items(values: Any, name: str) -> list[Any]:
    """Lists a sequence's items, without reading far past its stated length."""
    try:
        if isinstance(values, str | bytes | set | frozenset | dict):
            raise TypeError(type(values).__name__)
        length, iterator = len(values), iter(values)
    except (TypeError, OverflowError) as error:
        raise ArgumentError(
            f"bad argument: {name} must be a sequence, not {type(values).__name__}"
        ) from error
    found = list(islice(iterator, min(length + 1, _MAX_ITEMS)))
    if len(found) != min(length, _MAX_ITEMS):
        raise ArgumentError(f"bad argument: {name} does not yield the {length} items of its length")
    return found


def integers(values: Any, name: str, if_huge: str = "size overflow") -> list[int]:
    return [integer(value, name, if_huge) for value in items(values, name)]
