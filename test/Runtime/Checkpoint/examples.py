# RUN: python3 %s %t
"""The examples of checkpoints, which check their own results."""

import sys
from pathlib import Path

from cases import FOLDER
from graphs import call

EXAMPLES = Path(__file__).parents[3] / "examples"

done = call(EXAMPLES / "restart/run.sh", FOLDER / "restart", 60)
assert "resuming after step" in done.stderr and "same bytes" in done.stdout, done
done = call(sys.executable, EXAMPLES / "decoder/run.py", FOLDER / "decoder")
assert done.stdout.count("as in a run from the start") == 2, done
