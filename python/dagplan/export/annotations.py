"""Reads from pytato's tags whether a node is stored, its name, and where it was made."""

import sys
from functools import lru_cache
from typing import Any

_LIBRARIES = (
    *("pytato", "pymbolic", "pytools", "numpy", "arraycontext"),
    *("meshmode", "grudge", "mirgecom", "dagplan"),
)


@lru_cache(maxsize=4096)
def is_library(filename: str) -> bool:
    modules = (sys.modules.get(name) for name in _LIBRARIES)
    folders = tuple(f"{path}/" for module in modules for path in getattr(module, "__path__", ()))
    return filename.startswith(("<", *folders))


def source_line(array: Any) -> str | None:
    """Returns the user's line that made `array`, if pytato was asked to record it."""
    for tag in getattr(array, "non_equality_tags", ()):
        if frames := getattr(getattr(tag, "traceback", None), "frames", None):
            frame = next((f for f in reversed(frames) if not is_library(f.filename)), frames[-1])
            return f"{frame.filename}:{frame.lineno}"
    return None


def exact_name(array: Any) -> str | None:
    """Returns the name of a `Named` tag, which no other array may have."""
    return next((tag.name for tag in array.tags if type(tag).__name__ == "Named"), None)


def annotations_of(array: Any, *, with_label: bool) -> dict[str, object]:
    fields: dict[str, object] = {}
    for tag in getattr(array, "tags", ()):
        # pytato 2021 wraps the strategy in another tag.
        kind = type(getattr(tag, "strategy", tag)).__name__
        if kind == "ImplStored":
            fields["stored"] = True
        elif with_label and kind in ("Named", "CountNamed"):
            fields["label"] = tag.name
        elif with_label and kind == "PrefixNamed":
            fields["label"] = tag.prefix
    if line := source_line(array):
        fields["loc"] = line
    return fields
