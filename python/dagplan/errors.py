"""The package's exceptions, and the checks and hints that their messages share."""

import difflib
import linecache
import re
from collections.abc import Iterable

_LOCATION = re.compile(r"node '[^']*' \((.+?):(\d+)\)")
_FORBIDDEN_IN_NAMES = re.compile(r"[\0\ud800-\udfff]")


class Error(RuntimeError):
    """A fault of a graph, a plan or a run.

    If the message names a node whose location in the user's source is known, `filename` and
    `lineno` give that location, and a note shows the line.
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.filename: str | None = None
        self.lineno: int | None = None
        if location := _LOCATION.search(message):
            self.filename, self.lineno = location[1], int(location[2])
            if line := linecache.getline(self.filename, self.lineno).strip():
                self.add_note(f'  File "{self.filename}", line {self.lineno}\n    {line}')


class ArgumentError(Error, TypeError, ValueError):
    """An array or an option that is missing, unknown, or of the wrong kind."""


class StallError(Error):
    """A message did not come within `stall_timeout`."""


class NotFiniteError(Error):
    """A step's results have failed the `check`. With messages, all ranks get it in that step."""


def reason_of(error: BaseException) -> bytes:
    """Returns the text that tells the other ranks about `error`."""
    return (str(error) or repr(error)).encode(errors="replace")


def did_you_mean(name: object, known: Iterable[str]) -> str:
    """Returns a suggestion to append to a message about an unknown name, or an empty string."""
    closest = difflib.get_close_matches(str(name), list(known), n=1)
    return f"; did you mean '{closest[0]}'?" if closest else ""


def check_options(what: str, given: Iterable[str], known: Iterable[str], advice: str = "") -> None:
    if unknown := set(given) - set(known):
        name = min(unknown)
        raise ArgumentError(f"{what} has no option '{name}'{did_you_mean(name, known) or advice}")


def check_name(what: str, name: object) -> None:
    """Refuses a name that could not pass through JSON or a C string."""
    if not isinstance(name, str) or _FORBIDDEN_IN_NAMES.search(name):
        raise ArgumentError(f"{what} needs a text for its name, not {name!r}")


def from_status(code: int, message: bytes) -> Exception:
    """Makes the exception for a `DagplanCode` of the C API. The extension modules call it."""
    kind = {2: ArgumentError, 3: StallError, 4: MemoryError, 5: NotFiniteError}.get(code, Error)
    error: Exception = kind(message.decode(errors="replace"))
    return error
