# RUN: python3 %s %t
"""Each node declares NumPy's shape and dtype, which the importer must also infer."""

import itertools
import random
import re
import sys

import numpy as np
from graphs import array, graph, imported, node, write

rng = random.Random(2)
nodes = []
DTYPES = ["bool", "int8", "int32", "uint8", "uint16", "uint64", "float32", "complex64"]


def add(op, operands, result, **fields):
    names = [f"n{len(nodes) + k}" for k in range(len(operands))]
    nodes.extend(array(n, x.shape, x.dtype.name) for n, x in zip(names, operands, strict=True))
    declared = {"shape": list(result.shape), "dtype": result.dtype.name}
    nodes.append(node(f"n{len(nodes)}", op, *names, **declared | fields))


def import_added():
    text = imported(write(sys.argv[1], graph(nodes)))
    nodes.clear()
    return text


def check_slices():
    bounds = [None, -9, -5, -2, -1, 0, 1, 4, 5, 2**63 - 1]
    cases = list(itertools.product([0, 1, 5], bounds, bounds, [None, 2, -1, -3, -(2**63)]))
    for extent, *parts in cases:
        x = np.zeros(extent)
        add("index", [x], x[slice(*parts)], index=[parts])
    printed = re.findall(r"from (\d+) count (\d+) step (-?\d+)", import_added())
    for (extent, *parts), normal in zip(cases, printed, strict=True):
        start, count, step = map(int, normal)
        assert [start + k * step for k in range(count)] == list(range(extent)[slice(*parts)])


def add_advanced_indexing():
    x = np.zeros((2, 3, 4, 5))
    choices = [-1, slice(None), np.zeros((), "int8"), np.zeros(6, "uint8"), np.zeros((7, 1), int)]
    for index in itertools.chain(*(itertools.product(choices, repeat=n) for n in (2, 4))):
        operands, entries = [x], []
        for entry in index:
            if isinstance(entry, np.ndarray):
                operands.append(entry)
                entries.append(f"${len(operands) - 1}")
            else:
                entries.append([None] * 3 if isinstance(entry, slice) else entry)
        add("index", operands, x[index], index=entries)


def add_einsums():
    for spec, shapes in {
        "ij,jk": [(2, 3), (3, 4)],
        "ba": [(2, 3)],
        "aB": [(2, 3)],
        "ii": [(3, 3)],
        "ii->i": [(3, 3)],
        ",i": [(), (2,)],
        " ij, ej -> ei ": [(2, 1), (5, 3)],
        "i,i->i": [(1,), (0,)],
        "...ij,...jk->...ik": [(6, 1, 2, 3), (5, 3, 4)],
        "A...,...A": [(2, 3, 4), (4, 2)],
        "i...->...": [(2,)],
    }.items():
        operands = [np.ones(shape, rng.choice(DTYPES)) for shape in shapes]
        add("einsum", operands, np.einsum(spec, *operands), spec=spec)


def add_joins():
    for dtypes in itertools.product(DTYPES, repeat=3):
        operands = [np.zeros((2, 3), dtype) for dtype in dtypes]
        op, axis = rng.choice(["stack", "concatenate"]), rng.randrange(-2, 2)
        add(op, operands, getattr(np, op)(operands, axis), axis=axis)


check_slices()
add_advanced_indexing()
add_einsums()
add_joins()
import_added()
