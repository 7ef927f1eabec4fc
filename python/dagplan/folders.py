"""Temporary folders that only their own `with` block removes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp


@contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    """Makes a folder for the length of the block.

    `TemporaryDirectory` also removes its folder when Python or a forked child exits, which would
    take it away from another thread that is still planning in it. The price is that a
    daemon thread which Python ends in mid-work leaves its folder behind.
    """
    folder = Path(mkdtemp(prefix="dagplan-", dir=parent))
    try:
        yield folder
    finally:
        shutil.rmtree(folder)
