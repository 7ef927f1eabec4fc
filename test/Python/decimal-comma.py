# RUN: rm -rf %t && mkdir %t && env LOCPATH=%t python3 %s %t
"""A program whose locale writes 1,5 gets the same plans, values and reports."""

import locale
import sys
from pathlib import Path

import dagplan
from graphs import call, write
from samples import scaled

folder = Path(sys.argv[1])
(folder / "charmap").write_text("CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n")
(folder / "source").write_text(
    'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
)
# localedef warns that the locale's other categories are missing.
call("localedef", "-cf", folder / "charmap", "-i", folder / "source", folder / "comma", status=1)

contents = scaled(factor=1.25)
dagplan.plan(contents, keep=folder / "before")
locale.setlocale(locale.LC_NUMERIC, "comma")
for source in contents, write(folder / "graph.json", contents):
    dagplan.plan(source, keep=folder / "after")
    assert (folder / "after/plan.json").read_text() == (folder / "before/plan.json").read_text()
function = dagplan.load(folder / "after", profile=True)
assert function(x=2)["y"] == 2.5 and function.profile()[0]["seconds"] > 0
assert locale.str(1.5) == "1,5"
