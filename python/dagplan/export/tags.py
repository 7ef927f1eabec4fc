"""Gives equal message tags one name on all ranks."""

import pickle
from collections.abc import Hashable, Iterable
from typing import Any

from dagplan.errors import Error
from dagplan.export.graph import ExportedGraph


def pickle_tags(tags: list[Hashable]) -> bytes:
    """Returns no bytes if pickling fails. `number_tags` then reports that on all ranks."""
    try:
        return pickle.dumps(tags)
    except Exception:
        return b""


def tag_pattern(pickled_by_rank: Iterable[bytes]) -> list[int] | None:
    """Numbers all ranks' tags so that equal tags are equal numbers. None means unreadable tags."""
    numbers: dict[Hashable, int] = {}
    try:
        tags = [tag for pickled in pickled_by_rank for tag in pickle.loads(pickled)]
    except Exception:
        return None
    return [numbers.setdefault(tag, len(numbers)) for tag in tags]


def _name_tags(pickled_by_rank: list[bytes | str]) -> list[list[str] | str]:
    """Returns the names of each rank's tags, or else the same error message for each rank."""
    names: dict[Hashable, str] = {}
    named: list[list[str] | str] = []
    for rank, pickled in enumerate(pickled_by_rank):
        try:
            if isinstance(pickled, str):
                raise pickle.PicklingError(pickled)
            tags = pickle.loads(pickled)
            named.append([names.setdefault(tag, f"#{len(names)} {tag!r}") for tag in tags])
        except Exception as error:
            message = f"a message tag of rank {rank} cannot be pickled: {error}"
            return [message] * len(pickled_by_rank)
    return named


def number_tags(graph: ExportedGraph, comm: Any) -> None:
    """Sets the rank and the tag names of `graph`. It is collective, and fails on all or none."""
    tags = graph.tags()
    pickled: bytes | str
    try:
        pickled = pickle.dumps(tags)
    except Exception as error:
        pickled = str(error)
    gathered = comm.gather(pickled)
    names = comm.scatter(gathered and _name_tags(gathered))
    if isinstance(names, str):
        raise Error(names)
    graph.name_tag = dict(zip(tags, names, strict=True)).__getitem__
    graph.rank, graph.world_size = comm.rank, comm.size
