# RUN: rm -rf %t && python3 %s %t
"""Loading a plan has each thread touch its share of the pages, as its page faults show."""

import ctypes
import os
import sys
from pathlib import Path

import dagplan
import numpy as np
from graphs import array, graph, node

PR_SET_THP_DISABLE, THREADS, COUNT = 41, 4, 1 << 21
PAGE = os.sysconf("SC_PAGE_SIZE")
PAGES = 8 * COUNT // PAGE
assert ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0


def faults():
    """Returns the minor faults of each thread but the caller, which has many of its own."""
    others = set(Path("/proc/self/task").iterdir()) - {Path(f"/proc/self/task/{os.getpid()}")}
    stats = {each: (each / "stat").read_text() for each in others}
    return {each: int(text.rpartition(")")[2].split()[7]) for each, text in stats.items()}


def check(name, arrays, nodes, constants=None, **fields):
    """The plan holds `arrays` large arrays, and the result is returned so that it stays loaded."""
    folder = Path(sys.argv[1], name)
    dagplan.plan(graph(nodes, ["y"], **fields), constants, keep=folder, threads=1, no_cache=True)
    before = faults()
    function = dagplan.load(folder, threads=THREADS)
    counts = [count - before.get(each, 0) for each, count in faults().items()]
    assert len(counts) == THREADS - 1, counts
    # A sanitizer has pages of its own.
    assert min(counts) >= 0.95 * arrays * PAGES / THREADS, (name, counts)
    assert "LD_PRELOAD" in os.environ or max(counts) < (arrays + 0.2) * PAGES / THREADS, counts
    return function


def mapped(name, expr, *args, **fields):
    return node(name, "map", *args, expr=expr, shape=[COUNT], dtype="float64", **fields)


def constant(name):
    return node(name, "constant", key=name, shape=[COUNT], dtype="float64")


x = array("x", [COUNT])
state = {"name": "x", "input": "x", "output": "y", "init": "zeros", "contents": "value"}
halves = [x, mapped("y", ["*", 0.5, "$0"], "x")]
check("nothing", 0, halves)
check("state", 2, halves, states=[state])
check("paged", 0, halves, states=[state | {"storage": {"paged": 4096}}])

stored = mapped("t", ["exp", "$0"], "x", stored=True)
rolled = node("r", "roll", "t", shift=COUNT // 3, axis=0)
check("arena", 1, [x, stored, rolled, mapped("y", ["+", "$0", "$1"], "t", "r")])

values = dict(zip("ab", np.random.default_rng(0).random((2, COUNT)), strict=True))
one = [x, constant("a"), mapped("y", ["*", "$0", "$1"], "x", "a")]
first = check("constant", 1, one, {"a": values["a"]})
# The file is read whole, and the constant that the first plan lacks then moves to its own block.
two = [x, constant("a"), constant("b"), mapped("y", ["+", ["*", "$0", "$1"], "$2"], "x", "a", "b")]
second = check("constants", 3, two, values)
assert (second(x=values["b"])["y"] == values["b"] * values["a"] + values["b"]).all()
