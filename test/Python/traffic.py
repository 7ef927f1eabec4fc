# RUN: python3 %s
"""A group's traffic counts the elements that it touches, and not the whole of its arrays."""

import dagplan
import numpy as np
from graphs import array, graph, node
from samples import mapped

ROWS, COLUMNS = 100_000, 10
U = array("u", [ROWS, COLUMNS], "float64")
ROW = 8 * COLUMNS
ALL = [None, None, None]


def traffic(*nodes, **constants):
    contents = graph([U, *nodes], ["y"])
    return dagplan.plan(contents, constants, no_cache=True).report["ranks"][0]["traffic_bytes"]


def gather(rows):
    table = node("rows", "constant", key="rows", shape=[len(rows)], dtype="int32")
    return traffic(table, node("y", "index", "u", "rows", index=["$1", ALL]), rows=np.int32(rows))


def expect(found, read, written, tables=2048):
    """The tables hold indices, and the cache lines to prefetch."""
    assert read + written <= found <= read + written + tables, (found, read, written, tables)


random = np.random.default_rng(0)
few = random.choice(ROWS, 50, replace=False)
expect(gather(few), 50 * ROW, 50 * ROW)
# A row that is gathered many times is read once.
expect(gather(random.choice(few, 4000)), 50 * ROW, 4000 * ROW, tables=16 * 4000)
expect(gather(random.permutation(ROWS)[:99_992]), 99_992 * ROW, 99_992 * ROW, tables=20 * ROWS)

# Indices that are known only in the run may all differ. They are read twice, as they are checked.
given = [array("rows", [50], "int64"), node("y", "index", "u", "rows", index=["$1", ALL])]
expect(traffic(*given), 50 * ROW, 50 * ROW)

expect(traffic(node("y", "index", "u", index=[[100, 300, None], ALL])), 200 * ROW, 200 * ROW)
expect(traffic(node("y", "index", "u", index=[[None, None, 100], ALL])), 1000 * ROW, 1000 * ROW)
expect(traffic(node("y", "index", "u", index=[ALL, 3])), 8 * ROWS, 8 * ROWS)

# The windows of a stencil overlap.
windows = [node(f"w{k}", "index", "u", index=[[k, k + 200, None], ALL]) for k in range(3)]
total = mapped("y", ["+", "$0", "$1", "$2"], "w0", "w1", "w2", shape=[200, COLUMNS])
expect(traffic(*windows, total), 202 * ROW, 200 * ROW)

# One row that is broadcast counts once, unless the group reads the whole array anyway.
first = node("first", "index", "u", index=[0, ALL])
other = [array("v", [500, COLUMNS], "float64"), first]
scaled = mapped("y", ["*", "$0", "$1"], "v", "first", shape=[500, COLUMNS])
expect(traffic(*other, scaled), 501 * ROW, 500 * ROW)
scaled = mapped("y", ["*", "$0", "$1"], "u", "first", shape=[ROWS, COLUMNS])
expect(traffic(first, scaled), ROWS * ROW, ROWS * ROW)
