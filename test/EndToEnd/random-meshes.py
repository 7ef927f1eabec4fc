# RUN: python3 %s %t
"""Narrow rows that are gathered, masked, reshaped and multiplied by small matrices."""

from fuzzer import COLUMNS, ROWS, Fuzzer
from harness import check_random
from steps import GATHERS, arithmetic, face_gather, for_each_field, matrix_product, reshape, stack


def split_faces(f, x):
    if len(x.shape) == 2 and x.shape[0] % 4 == 0:
        faces = x.reshape(4, x.shape[0] // 4, x.shape[1])
        return f.b.einsum("ifj,fej->ei", f.fresh((10, 4, x.shape[1]), constant=0.9), faces)


STEPS = [*GATHERS, *[arithmetic, face_gather, split_faces] * 3, matrix_product, reshape, stack]
STEPS += [for_each_field] * 2


def generate(builder, seed):
    f = Fuzzer(builder, seed)
    for _ in range(3):
        f.dtypes = [f.pick("float64", "float64", "float32", "int64", "complex128")]
        f.grow(STEPS, 14, (f.pick(*ROWS), f.pick(*COLUMNS)))


check_random(generate, 9)
