"""Type stubs for the extension module that makes plans. Importing it loads LLVM."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from dagplan._core import Communicator

def plan(
    paths: Sequence[bytes],
    text: bytes | None,
    constants: Mapping[str, NDArray[Any]],
    sizes: Mapping[str, int],
    options: Mapping[str, bool | int | str | list[int]],
    threads: int,
    communicator: Communicator | None,
    folder: bytes,
) -> str: ...
def explain(folder: bytes, profile: str | None, title: bytes | None, page: bytes) -> None: ...
def diagnose(
    step: object,
    text: bytes | None,
    constants: Mapping[str, NDArray[Any]],
    names: Mapping[str, str],
) -> None: ...
