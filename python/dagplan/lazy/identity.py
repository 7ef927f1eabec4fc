"""Lets ranks tell whether they are about to plan the same function.

A name is not enough, since the closures of one factory share theirs. Nor is the number of a
function among all of its name, since a rank may have others that its peers lack.
"""

import itertools
import weakref
from typing import NamedTuple

from dagplan.watch.activity import UNKNOWN, Subject


class Ordinal(NamedTuple):
    """Tells apart functions of one name. Two numbers are comparable only within one `scheme`."""

    scheme: object = None
    number: int = 0

    def contradicts(self, other: "Ordinal") -> bool:
        return self.scheme == other.scheme and self.number != other.number


class Identity:
    """Stands for one compiled function in what the ranks tell each other."""

    def __init__(self, name: str, subject: Subject = UNKNOWN) -> None:
        self.name, self.subject = name, subject
        self.first_plan: Ordinal | None = None
        """The ranks and the token of its first plan with messages."""


class Identities:
    """Tracks a context's functions that have no plan yet, in the order of their creation."""

    def __init__(self) -> None:
        self._unplanned = weakref.WeakValueDictionary[int, Identity]()
        self._numbers = itertools.count()

    def add(self, name: str, subject: Subject = UNKNOWN) -> Identity:
        identity = self._unplanned[next(self._numbers)] = Identity(name, subject)
        return identity

    def ordinal_of(self, identity: Identity) -> Ordinal:
        """Ranks with equally many unplanned functions of a name must plan them in one order."""
        same_name = [each for each in self._unplanned.values() if each.name == identity.name]
        if identity in same_name:
            return Ordinal(len(same_name), same_name.index(identity))
        return identity.first_plan or Ordinal()

    def record_plan(self, identity: Identity, shared: Ordinal | None) -> None:
        identity.first_plan = identity.first_plan or shared
        for number in [k for k, each in self._unplanned.items() if each is identity]:
            del self._unplanned[number]
