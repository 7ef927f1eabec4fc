"""Ordinary array programs for sweep.py, each with the shapes and dtypes that it is timed at."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

Shape = tuple[int, ...]

LONG, SQUARE, CUBE = (1 << 21,), (1400, 1400), (128, 128, 128)
TALL, NARROW, WIDE = (20_000, 100), (700_000, 3), (3, 700_000)
IMAGE, TENSORS = (800, 800, 3), (700, 700, 2, 2)


@dataclass
class Program:
    """`function` takes an array namespace, and then one array of each shape."""

    kind: str
    function: Callable[..., Any]
    shapes: Sequence[Shape]
    dtype: str = "float64"

    @property
    def name(self) -> str:
        shapes = " ".join(dict.fromkeys("x".join(map(str, shape)) for shape in self.shapes))
        return f"{self.kind} {shapes} {self.dtype}"


def elementwise() -> Iterator[Program]:
    for dtype in "float64", "float32", "int32", "complex128":
        yield Program("axpy", lambda xp, a, b: 3 * a + b, [LONG] * 2, dtype)
    for dtype in "float64", "float32":
        yield Program("exp", lambda xp, a: xp.exp(a), [LONG], dtype)
        yield Program("narrow pulse", lambda xp, a: xp.exp(-1e5 * a * a), [LONG], dtype)
        yield Program("log", lambda xp, a: xp.log(a + 2), [LONG], dtype)
        yield Program("sin", lambda xp, a: xp.sin(a), [LONG], dtype)
        yield Program("tanh", lambda xp, a: xp.tanh(a), [LONG], dtype)
        yield Program("whole powers", lambda xp, a: a**6 + (a + 2) ** -12, [LONG], dtype)
        yield Program("power", lambda xp, a: (a + 2) ** 1.4, [LONG], dtype)
        yield Program("viscosity", lambda xp, a: (a + 2) ** 1.5 / (a + 3), [LONG], dtype)
        yield Program("where", lambda xp, a, b: xp.where(a > b, a, 2 * b), [LONG] * 2, dtype)
    for dtype in "int8", "int16":
        yield Program("axpy", lambda xp, a, b: 3 * a + b, [LONG] * 2, dtype)
    yield Program("quotient", lambda xp, a: a // 7, [LONG], "int32")
    yield Program("phase", lambda xp, a: xp.exp(1j * a), [WIDE[1:]])
    yield Program("remainder", lambda xp, a: a % 7, [LONG], "int64")
    yield Program("remainder", lambda xp, a: a % 0.3, [LONG])
    for shape in SQUARE, TALL, NARROW, WIDE, IMAGE:
        yield Program("scale columns", lambda xp, a, b: a * b, [shape, shape[-1:]])
        yield Program("scale rows", lambda xp, a, b: a * b[..., None], [shape, shape[:-1]])
    channels = [(64, 512, 7, 7), (512, 1, 1)]
    yield Program("scale channels", lambda xp, a, b: a * b, channels, "float32")
    yield Program("outer", lambda xp, a, b: a[:, None] * b, [SQUARE[:1]] * 2)


def reductions() -> Iterator[Program]:
    shape: Shape
    for dtype in "float64", "float32", "int32":
        yield Program("sum", lambda xp, a: xp.sum(a), [LONG], dtype)
        yield Program("max abs", lambda xp, a: xp.max(xp.abs(a)), [LONG], dtype)
    for shape in LONG, SQUARE, NARROW:
        yield Program("distance", lambda xp, a, b: xp.sum((a - b) ** 2), [shape] * 2)
    for shape in SQUARE, TALL, NARROW, WIDE, CUBE, IMAGE:
        yield Program("sum first", lambda xp, a: xp.sum(a, axis=0), [shape])
        yield Program("sum last", lambda xp, a: xp.sum(a, axis=-1), [shape])
    yield Program("sum middle", lambda xp, a: xp.sum(a, axis=1), [CUBE])
    yield Program("sum", lambda xp, a: xp.sum(a), [IMAGE], "float32")
    yield Program("sum outer", lambda xp, a: xp.sum(a, axis=(0, 2)), [CUBE])
    yield Program("sum last two", lambda xp, a: xp.sum(a, axis=(1, 2)), [(2000, 100, 10)])
    yield Program("sum first", lambda xp, a: xp.sum(a, axis=0), [(20_000, 10, 10)])
    yield Program("sum blocks", lambda xp, a: xp.sum(xp.reshape(a, (-1, 64)), axis=1), [LONG])
    yield Program("roughness", lambda xp, a: xp.sum((a[1:] - a[:-1]) ** 2), [LONG])
    yield Program("min first", lambda xp, a: xp.min(a, axis=0), [SQUARE])
    yield Program("max last", lambda xp, a: xp.max(a, axis=-1), [(100_000, 20)], "float32")
    yield Program("argmax of all", lambda xp, a: xp.argmax(a), [SQUARE])
    yield Program("argmax", lambda xp, a: xp.argmax(a, axis=-1), [SQUARE], "float32")
    yield Program("argmax", lambda xp, a: xp.argmax(a, axis=-1), [(200_000, 10)])
    yield Program("cumsum", lambda xp, a: xp.cumsum(a), [LONG], "int64")
    yield Program("normalize", normalize, [(4000, 512)], "float32")
    yield Program("variance", lambda xp, a: xp.var(a), [LONG])
    yield Program("any", lambda xp, a: xp.any(a > 2), [LONG])
    for shape in LONG, TALL:
        yield Program("argmax", lambda xp, a: xp.argmax(a, axis=-1), [shape])
        yield Program("cumsum", lambda xp, a: xp.cumsum(a, axis=-1), [shape])
    for shape in SQUARE, TALL, NARROW:
        yield Program("softmax", softmax, [shape])
        yield Program("normalize", normalize, [shape])


def softmax(xp: Any, a: Any) -> Any:
    powers = xp.exp(a - xp.max(a, axis=-1, keepdims=True))
    return powers / xp.sum(powers, axis=-1, keepdims=True)


def normalize(xp: Any, a: Any) -> Any:
    return a / xp.sqrt(xp.sum(a * a, axis=-1, keepdims=True))


def movement() -> Iterator[Program]:
    for shape in SQUARE, TALL, NARROW, WIDE, CUBE:
        yield Program("transpose", lambda xp, a: xp.transpose(a) * 2, [shape])
    yield Program("swap last", lambda xp, a: xp.swapaxes(a, -1, -2) * 2, [CUBE])
    yield Program("swap last", lambda xp, a: xp.swapaxes(a, -1, -2) * 2, [TENSORS])
    yield Program("reverse", lambda xp, a: a[::-1] * 2, [LONG])
    yield Program("odd and even", lambda xp, a: a[::2] + a[1::2], [LONG])
    yield Program("ravel", lambda xp, a: xp.reshape(a, (-1,)) * 2, [TALL])
    yield Program("repeat", lambda xp, a: xp.repeat(a, 3), [WIDE[1:]])
    yield Program("tile", lambda xp, a: xp.tile(a, (4, 4)), [(350, 350)])
    yield Program("two columns", lambda xp, a: a[:, 3] * a[:, 50], [TALL])
    yield Program("concatenate", lambda xp, a, b: xp.concatenate([a, b, a]), [WIDE[1:]] * 2)
    for shape in NARROW, (100_000, 20), TALL, (2000, 600), (200, 200, 26):
        yield Program("stack columns", stack_columns, [shape])
    for shape in SQUARE, CUBE, IMAGE:
        yield Program("pad", lambda xp, a: xp.pad(a, 2), [shape])
    yield Program("take", lambda xp, a: a[xp.arange(len(a)) * 7919 % len(a)], [NARROW])
    yield Program("deposit", deposit, [(1_000_000,), (500,)])
    yield Program("take", lambda xp, a: a[xp.arange(len(a)) * 7919 % len(a)], [TALL])


def deposit(xp: Any, positions: Any, grid: Any) -> Any:
    cells = ((positions + 1) * (len(grid) // 2)).astype("int64")
    if xp.__name__ == "jax.numpy":
        return grid.at[cells].add(positions)
    grid = grid.copy()
    np.add.at(grid, cells, positions)
    return grid


def stack_columns(xp: Any, a: Any) -> Any:
    return xp.stack([a[..., k] * a[..., k - 1] for k in range(a.shape[-1])], axis=-1)


def stencils() -> Iterator[Program]:
    for shape in SQUARE, CUBE, (100, 100, 26), IMAGE, TENSORS:
        yield Program("five points", five_points, [shape])
        yield Program("periodic", periodic, [shape])
    for shape in SQUARE, IMAGE:
        yield Program("five points", five_points, [shape], "float32")
    yield Program("five points", five_points, [(400, 400, 10)])
    yield Program("coarsen", lambda xp, a: a[::2, ::2] + a[1::2, 1::2], [SQUARE])
    for shape in (1000, 1000), (8000, 128):
        yield Program("limited fluxes", limited_fluxes, [shape])
    yield Program("flat stencil", lambda xp, a: periodic(xp, a.reshape(CUBE)).ravel(), [LONG])
    yield Program("streaming", streaming, [(9, 500, 500)])
    for mode in "edge", "reflect":
        yield Program(f"pad {mode}", partial(padded_stencil, mode), [SQUARE])
    yield Program("cross", cross, [NARROW] * 2)
    yield Program("determinant", determinant, [TENSORS])


def five_points(xp: Any, a: Any) -> Any:
    return a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2] - 4 * a[1:-1, 1:-1]


def periodic(xp: Any, a: Any) -> Any:
    return xp.roll(a, 1, 0) + xp.roll(a, -1, 0) + xp.roll(a, 1, 1) + xp.roll(a, -1, 1) - 4 * a


def limited_fluxes(xp: Any, u: Any) -> Any:
    """Takes a step of Burgers' equation with the minmod limiter and Rusanov's flux."""
    result = u
    for axis in range(u.ndim):
        behind, ahead = u - xp.roll(u, 1, axis), xp.roll(u, -1, axis) - u
        least = xp.sign(behind) * xp.minimum(xp.abs(behind), xp.abs(ahead))
        slope = xp.where(behind * ahead > 0, least, 0)
        left, right = u + slope / 2, xp.roll(u - slope / 2, -1, axis)
        speed = xp.maximum(xp.abs(left), xp.abs(right))
        flux = (left * left + right * right) / 4 - speed * (right - left) / 2
        result = result - 0.1 * (flux - xp.roll(flux, 1, axis))
    return result


def streaming(xp: Any, f: Any) -> Any:
    """Relaxes and moves the nine populations of a lattice Boltzmann method."""
    mean = xp.mean(f, axis=0)
    shifts = [(k // 3 - 1, k % 3 - 1) for k in range(9)]
    return xp.stack([xp.roll(0.4 * f[k] + 0.6 * mean, by, (0, 1)) for k, by in enumerate(shifts)])


def padded_stencil(mode: str, xp: Any, a: Any) -> Any:
    return five_points(xp, xp.pad(a, 1, mode=mode))


def cross(xp: Any, a: Any, b: Any) -> Any:
    pairs = (1, 2), (2, 0), (0, 1)
    return xp.stack([a[:, i] * b[:, j] - a[:, j] * b[:, i] for i, j in pairs], axis=1)


def determinant(xp: Any, a: Any) -> Any:
    return a[..., 0, 0] * a[..., 1, 1] - a[..., 0, 1] * a[..., 1, 0]


def contraction(spec: str, *shapes: Shape, dtype: str = "float64") -> Program:
    def function(xp: Any, *arrays: Any) -> Any:
        return xp.einsum(spec, *arrays, optimize=True)

    return Program(spec, function, shapes, dtype)


def products() -> Iterator[Program]:
    for dtype in "float64", "float32":
        for n in 100, 600:
            yield contraction("ik,kj->ij", (n, n), (n, n), dtype=dtype)
    yield contraction("ik,kj->ij", TALL, (100, 20))
    yield contraction("ki,kj->ij", TALL, TALL)
    yield contraction("ik,jk->ij", (256, 256), (256, 256))
    yield contraction("ij,j->i", SQUARE, SQUARE[:1])
    yield contraction("ij,i->j", SQUARE, SQUARE[:1])
    yield contraction("ki,kj->ij", (50_000, 40), (50_000, 40))
    for n in 3, 8, 32:
        yield contraction("ik,kj->ij", (n, SQUARE[0]), SQUARE)
    yield contraction("ik,kj->ij", SQUARE, (SQUARE[0], 8))
    yield contraction("ik,kj->ij", (SQUARE[0], 8), (8, SQUARE[0]))
    yield contraction("bij,bj->bi", (2000, 32, 32), (2000, 32))
    yield contraction("bhik,bhkj->bhij", (4, 8, 256, 256), (4, 8, 256, 32))
    for shape in (200_000, 3, 3), (20_000, 8, 8), (4000, 16, 16), (200, 64, 64), (16, 160, 160):
        yield contraction("bik,bkj->bij", shape, shape)
    yield contraction("xyij,xyj->xyi", TENSORS, TENSORS[:-1])
    yield contraction("abij,ijcd->abcd", (24,) * 4, (24,) * 4)
    yield contraction("aibj,jcid->abcd", (24,) * 4, (24,) * 4)
    yield contraction("abk,kcd->abcd", (40, 40, 100), (100, 40, 40))
    yield contraction("xyk,kc->xyc", CUBE, (128, 128))
    yield contraction("kyz,ck->cyz", CUBE, (128, 128))
    yield contraction("xyk,kc->xyc", (30, 30, 600), (600, 600))


PROGRAMS = [*elementwise(), *reductions(), *movement(), *stencils(), *products()]
