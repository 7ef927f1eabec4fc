# RUN: python3 %s
"""Of several NaNs that pass through random operations, the first that survives is blamed.

NumPy says which survive, by running the program with one NaN at a time.
"""

import dagplan
import numpy as np
from origins import failure, says

SIDE = 6


def scattered(a, rows):
    total = np.ones_like(a)
    np.add.at(total, rows, a)
    return total


def assigned(a, k):
    b = a.copy()
    b[k, ::2] = a[0, 1::2]
    return b


def random_operation(rng):
    rows, k = rng.integers(SIDE, size=SIDE), int(rng.integers(1, SIDE))
    mask, matrix = rng.random((SIDE, SIDE)) < 0.6, rng.random((SIDE, SIDE))
    operations = [
        lambda a: np.where(mask, a, 1.0),
        lambda a: a[rows],
        lambda a: a[:, rows].T,
        lambda a: np.roll(a, k, 1) * 0.5,
        lambda a: np.concatenate([a[k:], np.ones((k, SIDE))]),
        lambda a: np.stack([a, a * 0])[0, ::-1],
        lambda a: a.reshape(4, 9).T.reshape(SIDE, SIDE),
        lambda a: np.cumsum(a, 1)[:, rows // 2],
        lambda a: np.where(mask, np.einsum("ij,jk,k->ik", a, matrix, matrix[0]), 2.0),
        lambda a: np.where(mask, a.max(axis=0), 2.0),
        lambda a: np.where(np.isnan(a) & mask, 3.0, a),
        lambda a: (a * 1j).imag.astype(np.float32).astype(float),
        lambda a: scattered(a, rows),
        lambda a: assigned(a, k),
    ]
    return operations[rng.integers(len(operations))]


def check_program(rng):
    """Returns how often the first NaN did not survive, though a later one did."""
    operations = [random_operation(rng) for _ in range(4)]

    def program(x):
        a = np.sqrt(x)
        for operation in operations:
            a = operation(a)
        return a

    def with_negatives(positions):
        x = np.ones(SIDE * SIDE)
        x[positions] = -1.0 - positions
        return x.reshape(SIDE, SIDE)

    compiled, skipped = dagplan.jit(program, check="finite"), 0
    for _ in range(4):
        bad = np.sort(rng.choice(SIDE * SIDE, 4, replace=False))
        with np.errstate(invalid="ignore"):
            surviving = [k for k in bad if np.isnan(program(with_negatives(k))).any()]
        if not surviving:
            assert np.isfinite(np.asarray(compiled(with_negatives(bad)))).all()
            continue
        first = int(surviving[0])
        words = f"sqrt({-1.0 - first}) gave nan in element {list(divmod(first, SIDE))} of"
        says(failure(compiled, with_negatives(bad)), words)
        skipped += first != bad[0]
    return skipped


assert sum(check_program(np.random.default_rng(seed)) for seed in range(16)) > 10
