"""Lets `python -m dagplan` run a script, or act as the `dagplan` command."""

from dagplan.command import main

main(helps_with_scripts=True)
