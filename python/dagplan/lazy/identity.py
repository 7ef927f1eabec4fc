"""How ranks tell whether they are about to plan the same function.

A name is not enough, since the closures of one factory share theirs. Nor is the number of a
function among all of its name, since a rank may have others that its peers lack.
"""

import itertools
import weakref
from typing import NamedTuple


class Place(NamedTuple):
    """Where a function stands among those of its name, in terms that depend on `scheme`."""

    scheme: object = None
    number: int = 0

    def contradicts(self, other: "Place") -> bool:
        return self.scheme == other.scheme and self.number != other.number


class Identity:
    def __init__(self, name: str) -> None:
        self.name = name
        self.first_plan: Place | None = None
        """The ranks and the token of its first plan with messages."""


class Identities:
    """Those of a context's functions that have no plan yet, in the order of their making."""

    def __init__(self) -> None:
        self._unplanned = weakref.WeakValueDictionary[int, Identity]()
        self._numbers = itertools.count()

    def add(self, name: str) -> Identity:
        identity = self._unplanned[next(self._numbers)] = Identity(name)
        return identity

    def place_of(self, identity: Identity) -> Place:
        """Ranks with equally many unplanned functions of a name must plan them in one order."""
        rivals = [each for each in self._unplanned.values() if each.name == identity.name]
        if identity in rivals:
            return Place(len(rivals), rivals.index(identity))
        return identity.first_plan or Place()

    def note_plan(self, identity: Identity, shared: Place | None) -> None:
        identity.first_plan = identity.first_plan or shared
        for number in [k for k, each in self._unplanned.items() if each is identity]:
            del self._unplanned[number]
