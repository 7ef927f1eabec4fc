#!/usr/bin/env python3
"""Writes a problem's graph and first inputs to FOLDER/graph and FOLDER/inputs."""

import argparse
from pathlib import Path

import problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "problem",
        help=f"KIND:LENGTH[:ORDER], such as wave:8:3; the kinds are {', '.join(problems.PROBLEMS)}",
    )
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    try:
        builder = problems.make(arguments.problem)
    except ValueError as error:
        parser.error(str(error))
    builder.save(arguments.folder)
    print(f"{arguments.folder}: {len(builder.graph.nodes)} nodes")


if __name__ == "__main__":
    main()
