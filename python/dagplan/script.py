"""Parses the flags of `python -m dagplan`, and runs the user's script under them."""

import argparse
import os
import runpy
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

from dagplan.adapters import environment_options, install
from dagplan.errors import Error, StallError, check_options
from dagplan.folders import temporary_folder
from dagplan.lazy.planner import Planner
from dagplan.options import as_path, planner_options, run_arguments
from dagplan.plan_options import PLAN_HELP, PlanOptions
from dagplan.saving import defaults
from dagplan.watch import session

_DESCRIPTION = """Runs a Python script with dagplan in place of any OpenCL array context. The flags
apply to all its contexts, jit functions and lazy arrays, unless the script gives options itself."""
_EPILOG = """`python -m dagplan COMMAND ...`, as in `python -m dagplan status DIR`, runs a command
on files instead. `dagplan --help` lists those commands."""
_EMPTY_GRAPH = b'{"format": "dagplan.graph", "version": 1, "nodes": [], "outputs": {}}'


def _numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected numbers such as 0,1, not '{text}'") from None


def _integer(text: str) -> int:
    """Accepts a whole float too, as in --memory-budget 4e9."""
    with suppress(ValueError):
        if float(text).is_integer():
            return int(text) if text.isdigit() else int(float(text))
    raise argparse.ArgumentTypeError(f"expected an integer, not '{text}'")


def _add_planning_flags(group: Any) -> None:
    for name, kind in PlanOptions.__annotations__.items():
        how: dict[str, Any] = {"metavar": "NAME"}
        if kind is bool:
            how = {"action": "store_true"}
        elif all(isinstance(choice, str) for choice in get_args(kind) or [None]):
            how = {"choices": get_args(kind)}
        elif Sequence[int] in get_args(kind):
            how = {"type": _numbers, "metavar": "N[,N]"}
        elif kind is not str:
            how = {"type": _integer, "metavar": "N"}
        group.add_argument(f"--{name.replace('_', '-')}", help=PLAN_HELP[name], **how)


def _add_checkpoint_flags(group: Any) -> None:
    add = group.add_argument
    add("--checkpoint", metavar="DIR", help="Save the solver's state here, and stop on SIGUSR1")
    add("--checkpoint-every", type=int, metavar="K", help="The steps between saves (default: 1000)")
    add("--checkpoint-keep", type=int, metavar="N", help="The checkpoints to keep (default: 2)")
    add("--resume", action="store_true", help="Continue from the newest sound checkpoint in DIR")
    add("--resume-from", metavar="PATH", help="Start from a checkpoint of another run")
    add(
        "--ignore-first-values",
        action="store_true",
        help="Resume even if the script's initial state is not that of the saved run",
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m dagplan",
        "%(prog)s [flags] SCRIPT [its arguments]",
        _DESCRIPTION,
        _EPILOG,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    parser.add_argument("script", nargs=argparse.REMAINDER, default=[], help=argparse.SUPPRESS)
    add = parser.add_argument_group("watching the run").add_argument
    add("--profile", metavar="PAGE", help="Write an HTML page that says where the time went")
    add("--status-dir", metavar="DIR", help="Publish each rank's status, for `dagplan status DIR`")
    add(
        "--stall-timeout",
        type=float,
        metavar="SECONDS",
        help="End the job, and say who is at fault, if a rank makes no progress for this long",
    )
    add(
        "--check",
        choices=("finite", "nan"),
        help="Stop at the first result that is not finite, or is NaN, and say what made it so",
    )
    add("--keep", metavar="DIR", help="Save each compiled function's plan, graph and first inputs")
    _add_checkpoint_flags(parser.add_argument_group("checkpoints"))
    add = parser.add_argument_group("running").add_argument
    add("--threads", type=int, metavar="N", help="The threads of each rank (default: its cores)")
    add("--gpus", type=_numbers, metavar="N[,N]", help="The GPUs that the ranks of a host take")
    _add_planning_flags(parser.add_argument_group("planning"))
    return parser


def _check_planning_flags(flags: dict[str, Any]) -> None:
    """Plans a graph without work, so that a mistake shows now and not after the script's set-up."""
    planning = {name: flags[name] for name in PlanOptions.__annotations__ if name in flags}
    if not planning:
        return
    from dagplan import _planner

    # The script itself may choose the target that these flags need.
    if planning.keys() & {"gpu_arch", "cubins", "devices", "page_bytes"}:
        planning.setdefault("target", "cuda")
    with temporary_folder() as folder:
        options = planner_options(planning | {"no_cache": True})
        _planner.plan([], _EMPTY_GRAPH, {}, {}, options, 1, None, os.fsencode(folder / "plan"))


def _prepare(arguments: list[str]) -> list[str]:
    """Acts on the flags, and returns the script's own command line."""
    parser = _parser()
    flags = vars(parser.parse_args(arguments))
    argv: list[str] = flags.pop("script")
    # `--profile driver.py data.py` would otherwise replace the driver with a page.
    if flags.get("profile", "").endswith(".py"):
        parser.error(f"--profile needs the name of a page before '{flags['profile']}'")
    if argv[:1] == ["--"]:
        del argv[0]
    if not argv or not Path(argv[0]).is_file():
        parser.error(f"there is no script '{argv[0]}'" if argv else "no script was given")
    try:
        environment = environment_options()
        # A process has one status and one profile, whichever way they are given.
        flags = {k: v for k, v in environment.items() if k in ("status_dir", "profile")} | flags
        # The script may change its directory.
        for name in ("status_dir", "profile", "keep"):
            if isinstance(flags.get(name), str):
                flags[name] = as_path(flags[name]).absolute()
        options = environment | flags
        check_options("dagplan", options, defaults.ContextOptions.__annotations__)
        run_arguments(options | {"profile": False})
        _check_planning_flags(flags)
        defaults.set_for_process(options)
        session.start(options, None, is_script=True)
    except Error as error:
        parser.error(str(error))
    Planner.defaults = defaults.without_own(flags)
    return argv


def run_script(arguments: list[str]) -> None:
    """Runs the script as `python -m mpi4py` would, so that an exception ends all ranks."""
    sys.argv = _prepare(arguments)
    if find_spec("arraycontext") is not None:
        install()
    sys.path[0] = str(Path(sys.argv[0]).resolve().parent)
    # mirgecom requires mpi4py.run, which ends all ranks when one fails. It does not start MPI.
    launcher = import_module("mpi4py.run") if find_spec("mpi4py") else None
    try:
        try:
            runpy.run_path(sys.argv[0], run_name="__main__")
        except StallError as error:
            session.record_failure(error)
            traceback.print_exc()
            raise SystemExit(3) from None
    except BaseException as error:
        if launcher is not None:
            launcher.set_abort_status(error)
        if not isinstance(error, SystemExit) or error.code not in (None, 0):
            session.record_failure(error)
        raise
