"""Runs a dagplan command with --json for the benchmarks, and times it."""

import argparse
import json
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Finished:
    report: Any
    seconds: float


def add_binary_option(parser: argparse.ArgumentParser) -> None:
    def existing(path: str) -> str:
        if not shutil.which(path):
            raise argparse.ArgumentTypeError(f"{path} is not a program; build it first")
        return path

    default = str(Path(__file__).resolve().parents[1] / "build" / "bin" / "dagplan")
    parser.add_argument("--dagplan", type=existing, default=default, help="the binary to measure")


def call(*words: object) -> Finished:
    command = [*map(str, words), "--json"]
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} ended with {done.returncode}")
    return Finished(json.loads(done.stdout), seconds)
