# RUN: rm -rf %t && env DAGPLAN_CACHE=%t python3 %s
"""An array is evaluated once, and graphs that differ only in their values share a plan."""

import copy
import pickle
import sys
import weakref

import dagplan
import numpy as np
from checks import plans_made, refused
from dagplan import _array
from dagplan.array import asarray


def is_evaluated(array):
    return "not evaluated" not in repr(array)


# An evaluated array keeps its value, and lets go of the data that it was computed from.
x = np.arange(5.0)
a = asarray(x)
source = weakref.ref(_array.value(a))
with plans_made(0):
    b = a * a + 1
del a
assert not is_evaluated(b) and source() is not None
with plans_made(1):
    assert np.shares_memory(np.asarray(b), np.asarray(b))
    assert (b.tolist(), float(b[2]), f"{b[3]:.1f}") == ((x * x + 1).tolist(), 5, "10.0")
assert source() is None

# A costly array that the program holds is kept along with a scalar, and a cheap one is not.
costly, cheap = np.cumsum(b), b + 1
assert float((costly * cheap).max()) == 630
assert is_evaluated(costly) and not is_evaluated(cheap)
assert costly.tolist() == [1, 3, 8, 18, 35]

# Reading the elements one by one takes one plan, however cheap the array is.
elements = asarray(np.arange(11.0)) + 1
with plans_made(1):
    assert [float(elements[k]) for k in range(11)] == list(range(1, 12))

# A literal may change, and come to equal another or zero.
for dtype in np.float32, np.float64, np.int16:
    given = x.astype(dtype)
    with plans_made(1):
        for k in 3, 1, 0, -1, 2:
            np.testing.assert_array_equal(
                k - asarray(given) * k + 1, k - given * k + 1, strict=True
            )
with plans_made(1):
    assert [np.signbit(np.asarray(b * zero))[0] for zero in (0.0, -0.0)] == [False, True]


def polynomial(v, first, last):
    for coefficient in first, *range(30), last:
        v = v * 0.5 + coefficient
    return v


# Among many literals, each becomes an input when it is first seen to change.
for first, last, count in (1, 1, 1), (1, 1, 0), (2, 1, 1), (3, 1, 0), (3, 2, 1), (1, 7, 0):
    with plans_made(count):
        assert polynomial(asarray(x), first, last).tolist() == polynomial(x, first, last).tolist()

# Exponents, and which operands are the same array, belong to the structure.
u, v = asarray(x), asarray(x + 1)
assert [(u**k).tolist() for k in (2, 3)] == [(x**k).tolist() for k in (2, 3)]
assert [(u - other).tolist()[0] for other in (u, v)] == [0, -1]
root = asarray(np.float32([2, 3])) ** np.float64(0.5)
assert root.tolist() == np.sqrt([2, 3]).tolist()

# An error names the line that built the node, even if another line has the same graph.
outside = asarray([7])
first, line = u[outside], sys._getframe().f_lineno
second = u[outside]
for array, own in (first, line), (second, line + 1):
    with refused(f"{__file__}:{own}"):
        array.tolist()
gather, line = dagplan.jit(lambda values, index: 2 * values[index]), sys._getframe().f_lineno
with refused(f"{__file__}:{line}"):
    gather(u, outside)

# A pickle or a copy has the value, and no tie to the original.
base = asarray(x) + 1
for duplicate in copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each)):
    view, total = duplicate(base[1:3]), duplicate(base.sum())
    saved = total
    view += 1
    total += 1
    assert type(view) is dagplan.Array
    assert np.concatenate([view, saved, total, base], None).tolist() == [3, 4, 15, 16, *x + 1]
