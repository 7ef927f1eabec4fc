"""Works out from a checkpointer's argument `rows` how each field is spread over the ranks."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagplan.communicators import Comm, fail_on_all_ranks
from dagplan.errors import ArgumentError, did_you_mean
from dagplan.saving.fields import Fields
from dagplan.saving.meshes import Guess, Volume, element_rows, volumes_in

_ADVICE = 'give rows a dict that maps it to its own numbers or mesh, to "same" or to "own"'
_log = logging.getLogger("dagplan.checkpoints")


class Spread(NamedTuple):
    """An array that has neither rows nor is the same on all ranks belongs to its rank alone."""

    rows: NDArray[np.int64] | None = None
    is_same: bool = False
    is_on_mesh: bool = False
    """Whether the numbers are hashes of coordinates."""


def _prefixes(name: str) -> list[str]:
    """Returns the names of a field and of the containers around it, innermost first."""
    words = name.split(".")
    return [".".join(words[:count]) for count in range(len(words), -1, -1)]


class _Resolver:
    """Fields with the same rows get the same array, so that a checkpoint stores it once."""

    def __init__(self, rows: Any, parts: Sequence[Fields]) -> None:
        given = rows if isinstance(rows, Mapping) else {"": rows}
        self._rules = {str(key): rule for key, rule in given.items()}
        self._parts = parts
        self._converted: dict[tuple[int, int], NDArray[np.int64]] = {}
        self.volumes: dict[tuple[int, str], set[int]] = {}
        """Each `DOFArray` that is given meshes has the positions of those that it fits."""
        self.unplaced: list[str] = []
        """Says of each field that a `Guess` has left to its own rank why that is."""

    def names(self) -> set[str]:
        return {each for part in self._parts for name in part.specs for each in _prefixes(name)}

    def check_keys(self, known: set[str]) -> None:
        if unknown := sorted(self._rules.keys() - known):
            hint = did_you_mean(unknown[0], known)
            raise ArgumentError(f"rows names '{unknown[0]}', which is no field{hint}")

    def _rule(self, name: str) -> Any:
        return next((self._rules[key] for key in _prefixes(name) if key in self._rules), None)

    def find_volumes(self) -> None:
        for k, part in enumerate(self._parts):
            for name, (owner, group, groups) in part.groups.items():
                if (volumes := volumes_in(self._rule(name))) is not None:
                    fitting = self.volumes.setdefault((k, owner), set(range(len(volumes))))
                    fitting &= {
                        position
                        for position, volume in enumerate(volumes)
                        if volume.fits(part.specs[name].shape, group, groups)
                    }

    def _why_on_no_mesh(self, k: int, name: str) -> str | None:
        if name not in self._parts[k].groups:
            return f"field '{name}' is in no DOFArray, so it has no mesh"
        owner = self._parts[k].groups[name][0]
        if (count := len(self.volumes[k, owner])) == 1:
            return None
        return f"{count or 'none'} of the meshes fit the shape of field '{owner or name}'"

    def _rows_of_mesh(self, k: int, name: str, volumes: list[Volume]) -> NDArray[np.int64]:
        owner, group, _ = self._parts[k].groups[name]
        mesh = volumes[min(self.volumes[k, owner])].mesh
        if (id(mesh), group) not in self._converted:
            self._converted |= {(id(mesh), g): own for g, own in enumerate(element_rows(mesh))}
        return self._converted[id(mesh), group]

    def _given_rows(self, k: int, name: str, rule: Any) -> NDArray[np.int64]:
        group = 0
        numbers = rule
        if isinstance(rule, list | tuple) and rule and np.ndim(rule[0]) > 0:
            _, group, groups = self._parts[k].groups.get(name, ("", 0, 1))
            if len(rule) != groups:
                raise ArgumentError(f"field '{name}' has {groups} groups, and rows has {len(rule)}")
            numbers = rule[group]
        if (id(rule), group) not in self._converted:
            array = np.asarray(numbers)
            if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
                raise ArgumentError(
                    f"the rows of field '{name}' must be a list of integers or a mesh, not"
                    f" {array.dtype}{list(array.shape)}"
                )
            self._converted[id(rule), group] = np.array(array, np.int64)
        return self._converted[id(rule), group]

    def spread(self, k: int, name: str) -> Spread:
        rule, shape = self._rule(name), self._parts[k].specs[name].shape
        if isinstance(rule, str):
            if rule not in ("same", "own"):
                raise ArgumentError(f"""rows has '{rule}'; expected "same", "own" or numbers""")
            return Spread(is_same=rule == "same")
        if not shape:
            return Spread(is_same=True)
        if rule is None:
            raise ArgumentError(f"rows says nothing about field '{name}'; {_ADVICE}")
        if (volumes := volumes_in(rule)) is not None:
            if (reason := self._why_on_no_mesh(k, name)) is None:
                return Spread(self._rows_of_mesh(k, name, volumes), is_on_mesh=True)
            if not isinstance(rule, Guess):
                raise ArgumentError(f"{reason}; {_ADVICE}")
            self.unplaced.append(reason)
            return Spread()
        rows = self._given_rows(k, name, rule)
        if len(rows) != shape[0]:
            raise ArgumentError(
                f"field '{name}' has {shape[0]} rows, and rows has {len(rows)} numbers; {_ADVICE}"
            )
        return Spread(rows)


def note_tie(reason: str, comm: Comm | None) -> None:
    """Tells the user of an unchanged driver that no other partition can resume it."""
    if comm is None or comm.Get_rank() == 0:
        _log.warning("note: the checkpoints will fit only this partition: %s", reason)


def resolve_rows(rows: Any, parts: Sequence[Fields], comm: Comm | None) -> list[dict[str, Spread]]:
    """Returns the spread of each field of each of `parts`. The call is collective."""
    if rows is None:
        return [dict.fromkeys(part.specs, Spread()) for part in parts]
    with fail_on_all_ranks(comm):
        resolver = _Resolver(rows, parts)
        resolver.find_volumes()
    # Two volumes may have equally many elements on one rank, and a rank may lack a field.
    own = resolver.names(), resolver.volumes
    known = {""}
    for names, volumes in [own] if comm is None else comm.allgather(own):
        known |= names
        for key in volumes.keys() & resolver.volumes.keys():
            resolver.volumes[key] &= volumes[key]
    with fail_on_all_ranks(comm):
        resolver.check_keys(known)
        spreads = [
            {name: resolver.spread(k, name) for name in part.specs} for k, part in enumerate(parts)
        ]
    if resolver.unplaced:
        note_tie(resolver.unplaced[0], comm)
    return spreads
