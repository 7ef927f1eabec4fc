# RUN: rm -rf %t && env DAGPLAN_CACHE=%t python3 %s
"""A write has NumPy's effect or raises an error, within compiled functions and outside them."""

from dataclasses import dataclass

import dagplan
import numpy as np
from checks import refused
from dagplan.array import asarray


def earlier_values_stay(a):
    same, before, copy = a, a + 0, a.copy()
    a *= 2
    return same, before, copy


def callee(a):
    def increment(v):
        v += 1

    increment(a[1])
    return [a]


def views_of_views(a):
    row, column = a[0], a.T[1]
    corner = a.reshape(-1)[1:][::-1][-1:]
    corner += 10
    column[1] = row[1]
    a[0], a[1] = a[1], a[0]
    return row, column, corner


def scalars_are_values(a):
    t = saved = a.sum()
    t += 1
    element = a[0, 0]
    a[0, 0] = 9
    element += 1
    return t, saved, element


def arrays_without_axes_are_not(a):
    cell = same = a[0, 0, ...]
    cell += 1
    return [same]


def only_a_scalar_index_gives_a_view(a):
    position = a[0].argmin()
    view, copy = a[position], a[position[...]]
    view += 1
    copy += 100
    position += 1
    a *= 2
    return view, copy


def repeated_positions(a):
    a[[0, 0]] += 1
    np.add.at(a, ([1, 1], [0, 0]), 5)
    a[a > 9] = -1
    a[np.zeros((0, 3), bool)] = 7
    return a, a[np.zeros(0, bool)]


def complex_parts(a):
    z = a + 1j
    z.imag[0] = a[1]
    part = z.real
    z += 1
    part *= 2
    return z, part


CASES = [earlier_values_stay, callee, views_of_views, scalars_are_values, repeated_positions]
CASES += [arrays_without_axes_are_not, only_a_scalar_index_gives_a_view, complex_parts]


def run_all(arrays):
    return [each for case, a in zip(CASES, arrays, strict=True) for each in case(a)]


def outcome(function, convert):
    arrays = [convert(np.arange(6.0).reshape(2, 3)) for _ in CASES]
    return np.concatenate([*function(arrays), *arrays], axis=None).tolist()


compiled = dagplan.jit(run_all)
for function, convert in (run_all, asarray), (compiled, asarray), (compiled, np.array):
    assert outcome(function, convert) == outcome(run_all, np.array)


@dagplan.jit
def add(target, step):
    target += step
    return target


# Each call repeats the write, also through a view and from within another compiled function.
a = asarray(np.zeros((2, 2)))
row = a[0]
for _ in range(3):
    add(a[:, 1], 1.0)
dagplan.jit(lambda x: add(x[1], x[0]))(a)
assert a.tolist() == [[0, 3], [0, 6]] and row.tolist() == [0, 3]
strided = np.zeros((2, 2))
add(strided[:, 1], 1.0)
assert strided.tolist() == [[0, 1], [0, 1]]

# A scalar argument is only rebound, and an array without axes is written.
t, cell = a.sum(), asarray(9.0)
assert (float(add(t, 1.0)), float(t)) == (10, 9)
result = same = add(cell, 1.0)
result += 1
assert (float(cell), float(same)) == (10, 11)

# Arguments that share elements can be read, but not written.
assert dagplan.jit(lambda x, y: x + y)(row, row).tolist() == [0, 6]
for first, second in (row, row), (row, a[:, 0]), (strided[0], strided[:, 0]):
    with refused("shares elements"):
        add(first, second)
with refused("read-only"):
    add(np.broadcast_to(0.0, 2), 1.0)
with refused("read-only", ValueError):
    np.broadcast_to(row, (2, 2))[0] = 1
with refused("read-only", ValueError):
    np.asarray(row)[0] = 1
with refused("scalar", TypeError):
    t[...] = 1
with refused("300", OverflowError):
    asarray(np.uint8([1, 2]))[:] = [300, 2]

# A later call would not repeat a write to an array of a closure.
for write in (lambda x: a.fill(0), lambda x: row.__iadd__(x), lambda x: add(row, 1.0)):
    with refused("not its argument"):
        dagplan.jit(write)(1.0)
assert a.tolist() == [[0, 3], [0, 6]]

# A write to an array that a function reads from its closure has it traced again.
table, other = asarray([1.0, 2.0]), asarray([0.0])
last = table[1:]
inner = dagplan.jit(lambda x: x * last)
outer = dagplan.jit(lambda x: x + other + inner(2.0))
assert [inner(1.0).tolist(), outer(1.0).tolist()] == [[2], [5]]
table += 1
assert [outer(1.0).tolist(), inner(1.0).tolist()] == [[7], [3]]
table[1] = 5
other += 10
assert outer(1.0).tolist() == [21]
(plan,) = inner.plans
other += 10
assert [outer(1.0).tolist(), inner(1.0).tolist()] == [[31], [5]] and inner.plans == [plan]


@dagplan.jit
def increment_and_read(x):
    x += 1
    return 2 * table


assert increment_and_read(table.copy()).tolist() == [4, 10]
for shared in table, last:
    with refused("reads from a closure"):
        increment_and_read(shared)


@dataclass
class State:
    u: object
    t: float


def advance(state):
    state.u += 1


def replace(state):
    state.u = state.u + 1


def tick(state):
    state.t += 1


state = State(asarray([1.0]), 0.0)
dagplan.jit(advance)(state)
assert state.u.tolist() == [2]
for function in replace, tick:
    with refused("replaces an entry"):
        dagplan.jit(function)(state)

# Neither the NumPy array that an array was made from nor one that was made from it is shared.
given = np.zeros(2)
own = asarray(given)
given += 1
seen = np.asarray(own)
own += 5
assert (given.tolist(), seen.tolist(), own.tolist()) == ([1, 1], [0, 0], [5, 5])

# Nor does a ufunc's method `at` reach a copy, although NumPy's ignores that a value is read-only.
copy = own.copy()
np.maximum.at(own, [0], 7.0)
assert (own.tolist(), copy.tolist()) == ([7, 5], [5, 5])
