#!/usr/bin/env python3
"""Measures the size of an HTML report, and how fast it opens and searches in Chromium."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from browser import chromium


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subject", type=Path, help="a graph or a plan")
    parser.add_argument("--dagplan", default="build/bin/dagplan")
    parser.add_argument("--screenshot", type=Path, help="where to save the first screen")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        start = time.perf_counter()
        command = [arguments.dagplan, "explain", arguments.subject, "--html", page, *options]
        subprocess.run(command, check=True)
        print(f"written in {time.perf_counter() - start:.2f} s: {page.stat().st_size / 1e6:.2f} MB")
        with chromium() as browser:
            start = time.perf_counter()
            browser.open(page, 1280, 900)
            print(f"drawn in {time.perf_counter() - start:.2f} s")
            if arguments.screenshot:
                browser.screenshot(arguments.screenshot)
            for query in "1", "12":
                start = time.perf_counter()
                browser.act(f"location.hash = 'search={query}'")
                print(f"searched for '{query}' in {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
