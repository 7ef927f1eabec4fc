"""Lets `python -m dagplan` act as the `dagplan` command."""

from dagplan.command import main

main()
