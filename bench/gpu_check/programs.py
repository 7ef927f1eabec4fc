"""Runs the programs of the checks, so that none can crash or stall the whole run."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from tempfile import TemporaryFile

from .cases import CheckError


class OutOfTimeError(Exception):
    pass


class Programs:
    def __init__(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        # One program that hangs must leave time for the others.
        self._most_seconds = seconds / 4

    def stop(self) -> None:
        """Ends the programs that are running, and refuses further ones."""
        self.deadline = 0

    def run(self, *words: object, **variables: str) -> str:
        """Returns the standard output. Raises a CheckError with both outputs if it fails."""
        start = time.monotonic()
        if start > self.deadline:
            raise OutOfTimeError
        # A pipe would block its reader for as long as any stuck descendant held it open.
        with TemporaryFile() as output, TemporaryFile() as errors:
            process = subprocess.Popen(
                list(map(str, words)),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=os.environ | variables,
                process_group=0,
            )
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.2)
                if time.monotonic() > min(self.deadline, start + self._most_seconds):
                    break
            if (status := process.returncode) is None:
                os.killpg(process.pid, signal.SIGKILL)
                if time.monotonic() > self.deadline:
                    raise OutOfTimeError
            output.seek(0)
            errors.seek(0)
            text, complaint = (file.read().decode(errors="replace") for file in (output, errors))
        if status == 0:
            return text
        if status is None:
            end = f"did not end within {self._most_seconds:.0f} s"
        else:
            end = f"exit {status}" if status > 0 else f"died of {signal.strsignal(-status)}"
        raise CheckError(f"{end}\n{text[:2000]}{complaint[-2000:]}".strip())
