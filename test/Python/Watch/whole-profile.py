# UNSUPPORTED: sanitizer
# RUN: rm -rf %t && mkdir %t && cd %t && python3 %s
"""The profile of a program divides its wall time, and finds the lines that asked for its kernels.

The program sleeps for known times, which are lower bounds on any machine.
"""

import json
import re
import sys
import time
from pathlib import Path

from browser import chromium
from graphs import call
from jobs import OPEN_MPI

PROGRAM = Path(__file__).parent / "Inputs/profiled.py"
launch = *OPEN_MPI, "--timeout", 200, "-n", 2, sys.executable, "-m", "dagplan"
start = time.perf_counter()
table = call(*launch, "--threads", 1, "--profile", "run.html", PROGRAM, "finalize").stderr
elapsed = time.perf_counter() - start
assert sorted(path.name for path in Path().iterdir()) == ["run.html"]
assert table.count("Wall time") == 1 and "the mean of 2 ranks" in table, table
assert "rhs was planned 2 times: u changed from float64[100000] to float64[3]" in table, table
assert re.search(r"\d%  +chemistry\n", table), table


def rows(title):
    has_title = f"heading => heading.textContent == {json.dumps(title)}"
    section = f"[...document.querySelectorAll('h2')].find({has_title})"
    cells = "row => [...row.cells].map(cell => cell.textContent)"
    return browser.evaluate(f"[...{section}.parentNode.querySelectorAll('tr')].map({cells})")[1:]


with chromium() as browser:
    browser.open(Path("run.html"))
    ranks = [list(map(float, row[1:-1])) for row in rows("Wall time")]
    for wall, python, tracing, *_ in ranks:
        assert 2.3 < wall < elapsed and python > 0.4 and tracing >= 0.5, ranks
    assert ranks[0][-1] > 1.2 and ranks[1][1] > 1.8, ranks
    assert rows("Waiting in the program's own MPI calls")[0][1].startswith("bcast at profiled.py")

    shares = {row[2].split()[0]: float(row[0][:-1]) for row in rows("By source function")}
    assert shares["rhs"] >= shares["chemistry"] > 5 * shares.get("flux", 0), shares
    assert shares["first_monitor"] > 0 and shares["second_monitor"] > 0, shares
    lines = [row[1] for row in rows("By source line")]
    assert any(line.endswith("# <b>HOT</b></script>") for line in lines), lines

    (function,) = rows("Compiled functions")
    assert function[-3:-1] == ["11", "2"] and "first call" in function[-1], function
    assert [row[-3] for row in rows("Evaluation sites")] == ["10", "10"]

    browser.evaluate("""new Promise(resolve => {
      document.querySelector('iframe').onload = resolve;
      document.querySelector('[data-plan]').click();
    })""")
    # The frame has an origin of its own, so the browser treats it as another target.
    targets = browser.call("Target.getTargets")["targetInfos"]
    (frame,) = (each["targetId"] for each in targets if each["url"].startswith("blob:"))
    browser.session = browser.call("Target.attachToTarget", targetId=frame, flatten=True)
    browser.act("")
    assert "profiled.py" in browser.evaluate("document.getElementById('main').textContent")

# A function's own option starts the profile too, and a program that fails still gets one.
Path("failing.py").write_text("""
import dagplan, numpy as np
dagplan.jit(lambda x: x * x, profile="failed.html")(np.ones(5))
raise RuntimeError
""")
assert "function lambda" in call(sys.executable, "failing.py", status=1).stderr
assert "data-plan=0" in Path("failed.html").read_text()
