"""The entry points of the installed `dagplan` and `dagplan-run` commands."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from dagplan import affinity


def _exec(program: str) -> NoReturn:
    path = Path(__file__).parent / "bin" / program
    os.sched_setaffinity(0, affinity.AT_START)
    os.execv(path, [program, *sys.argv[1:]])


def main(helps_with_scripts: bool = False) -> None:
    """Runs a Python script on dagplan if the arguments start with a flag or a script.

    Anything else goes to the `dagplan` command, as does `--help` unless it `helps_with_scripts`.
    """
    first = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if first in ("-h", "--help"):
        is_script = helps_with_scripts and len(sys.argv) > 1
    elif first.startswith("-"):
        is_script = first != "--version"
    else:
        is_script = first.endswith(".py") or (os.sep in first and Path(first).is_file())
    if not is_script:
        _exec("dagplan")
    from dagplan.script import run_script

    run_script(sys.argv[1:])


def run() -> NoReturn:
    _exec("dagplan-run")
