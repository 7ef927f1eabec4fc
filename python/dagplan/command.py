"""The entry points of the installed `dagplan` and `dagplan-run` commands."""

import os
import sys
from pathlib import Path
from typing import NoReturn


def _exec(program: str) -> NoReturn:
    path = Path(__file__).parent / "bin" / program
    os.execv(path, [program, *sys.argv[1:]])


def main() -> None:
    """Runs a Python script on dagplan if the first argument names one, or else a subcommand."""
    first = Path(sys.argv[1] if len(sys.argv) > 1 else "")
    if first.suffix != ".py" and not (first.is_file() and first.name != sys.argv[1]):
        _exec("dagplan")
    from dagplan.adapters import run_script

    run_script(sys.argv[1:])


def run() -> NoReturn:
    _exec("dagplan-run")
