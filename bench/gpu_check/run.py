"""Checks and times dagplan on this machine's GPU, and writes a report as it goes."""

import argparse
import json
import os
import signal
import sys
import threading
import time
import traceback
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from tempfile import TemporaryDirectory

from .cases import CheckError
from .checks import Check, Checks, SkippedError
from .programs import OutOfTimeError, Programs


class Report:
    """Lists every check from the start, so that it also tells what a killed run did not reach."""

    def __init__(self, folder: Path, suite: Checks, checks: list[Check]) -> None:
        self.folder, self.suite, self.checks = folder, suite, checks
        self._lock = threading.Lock()
        folder.mkdir(parents=True, exist_ok=True)
        self.save()

    def summary(self) -> str:
        counts = Counter(check.state for check in self.checks)
        return ", ".join(f"{count} {state}" for state, count in counts.items())

    def save(self) -> None:
        with self._lock:
            lines = [(self.suite.root / "origin.txt").read_text(), self.summary(), ""]
            rows = [
                {key: value for key, value in vars(check).items() if key != "run"}
                for check in self.checks
            ]
            for name, text in [
                ("report.txt", "\n".join([*lines, *map(describe, self.checks)])),
                ("report.json", json.dumps({"checks": rows, "benchmarks": self.suite.figures})),
            ]:
                (self.folder / "partial").write_text(text + "\n")
                (self.folder / "partial").replace(self.folder / name)

    def perform(self, check: Check) -> None:
        start = time.monotonic()
        if start > self.suite.programs.deadline:
            return
        check.state = "running"
        self.save()
        try:
            check.text, check.state = check.run(), "passed"
        except OutOfTimeError:
            check.state = "cut short"
        except SkippedError as reason:
            check.text, check.state = str(reason), "skipped"
        except Exception as error:
            is_known = isinstance(error, CheckError)
            check.text, check.state = str(error) if is_known else traceback.format_exc(), "FAILED"
        check.seconds = time.monotonic() - start
        self.save()
        print(describe(check) + "\n", end="", flush=True)


def describe(check: Check) -> str:
    text = check.text and ": " + check.text.replace("\n", "\n    ")
    return f"{check.state:9} {check.seconds:5.1f} s  {check.name}{text}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--report", type=Path, default=Path("gpu-report"), help="a folder (default: gpu-report)")
    add("--seconds", type=float, default=450, help="when to stop (default: 450)")
    add("--only", default="", metavar="TEXT", help="run only the checks with this in their names")
    add("--gpus", type=int, nargs="+", default=[0], help="the driver's numbers (default: 0)")
    add("--steps", type=int, default=200, help="how many steps to time (default: 200)")
    add("--jobs", type=int, default=4, help="how many checks of values run at once (default: 4)")
    options = parser.parse_args()
    if min(options.seconds, options.steps, options.jobs) <= 0:
        parser.error("--seconds, --steps and --jobs must be positive")
    programs = Programs(options.seconds)
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: programs.stop())

    with TemporaryDirectory(prefix="dagplan-", ignore_cleanup_errors=True) as name:
        scratch, root = Path(name), Path(__file__).resolve().parents[1]
        if root.is_file():
            with zipfile.ZipFile(root) as archive:
                archive.extractall(root := scratch / "bundle")
        (root / "dagplan" / "bin" / "dagplan-run").chmod(0o755)
        # The driver then assembles each kernel once, even if the home folder is read-only.
        os.environ.setdefault("CUDA_CACHE_PATH", str(scratch / "kernels"))
        suite = Checks(root, scratch, programs, options.gpus, options.steps)
        batches = [[c for c in batch if options.only in c.name] for batch in suite.batches()]
        if not (checks := [check for batch in batches for check in batch]):
            parser.error(f"no check has {options.only!r} in its name")
        report = Report(options.report, suite, checks)
        with ThreadPoolExecutor(options.jobs) as pool:
            for batch in batches:
                results = [pool.submit(report.perform, check) for check in batch]
                # A signal may reach any thread, and its handler waits for this one to wake.
                while wait(results, 0.2).not_done:
                    pass
                for result in results:
                    result.result()
    print(f"\n{report.summary()}; the report is in {options.report}")
    states = {check.state for check in checks}
    sys.exit(1 if "FAILED" in states else 0 if states <= {"passed", "skipped"} else 3)
