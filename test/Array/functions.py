# RUN: rm -rf %t && env DAGPLAN_CACHE=%t python3 %s
"""Compares each lazy function, ufunc and method with NumPy's, in its values and its dtype."""

import math
import warnings

import dagplan
import dagplan.array as xp
import numpy as np
from dagplan.array.dispatch import FUNCTIONS
from dagplan.array.elementwise import UFUNCS

warnings.simplefilter("ignore", RuntimeWarning)
rng = np.random.default_rng(0)
EDGES = np.array([0.0, -0.0, 1.0, -1.0, 0.5, 2.5, np.inf, -np.inf, np.nan])


def sample(dtype, *shape):
    kind = np.dtype(dtype).kind
    if kind in "biu":
        return rng.integers(-9 if kind == "i" else 0, 2 if kind == "b" else 10, shape).astype(dtype)
    parts = rng.uniform(-3, 3, (2, *shape))
    return (parts[0] + 1j * parts[1] if kind == "c" else parts[0]).astype(dtype)


def check(label, found, wanted):
    if isinstance(wanted, tuple | list):
        for each, other in zip(found, wanted, strict=True):
            check(label, each, other)
        return
    found, wanted = np.asarray(found), np.asarray(wanted)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), (label, found, wanted)
    if wanted.dtype.kind in "fc":
        error = 100 * np.finfo(wanted.dtype).eps
        np.testing.assert_allclose(found, wanted, rtol=error, atol=error, err_msg=label)
    else:
        np.testing.assert_array_equal(found, wanted, err_msg=label)


def compare(expressions, modules, **arrays):
    """Evaluates all expressions in one plan, where none can fall back to NumPy."""
    wanted = {each: eval(each, {"np": np, **arrays}) for each in expressions}
    for module in modules:

        def compute(arrays, module=module):
            return [eval(each, {"np": module, **arrays}) for each in expressions]

        for each, found in zip(expressions, dagplan.jit(compute)(arrays), strict=True):
            check(each, found, wanted[each])


def raises(kind, text, function, *args):
    try:
        function(*args)
    except kind as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no error with '{text}'")


def test_ufuncs():
    names = sorted(name for name in UFUNCS if isinstance(getattr(np, name, None), np.ufunc))
    assert set(UFUNCS) - set(names) == {"complex", "erf", "imag", "real"}
    cases = [(sample(kind, 12), sample(kind, 12)) for kind in "?BhlfD"]
    cases += [(sample(a, 12), sample(b, 12)) for a, b in ("hH", "lf")]
    cases += [np.meshgrid(EDGES, EDGES), (sample("f", 12), 1.5), (sample("B", 12), 3)]
    for a, b in cases:
        expressions = []
        for name in names:
            is_unary = getattr(np, name).nin == 1
            if is_unary and a.dtype != getattr(b, "dtype", None):
                continue
            text = f"np.{name}(a)" if is_unary else f"np.{name}(a, b)"
            # NumPy refuses negative powers of integers, and leaves their reciprocal of 0 undefined.
            if a.dtype.kind in "biu":
                text = text.replace("np.power(a, b)", "np.power(a, abs(b))")
                text = text.replace("reciprocal(a)", "reciprocal(a | True)")
            try:
                is_defined = eval(text, {"np": np, "a": a, "b": b}).dtype != np.float16
            except TypeError:
                is_defined = False
            if is_defined:
                expressions.append(text)
            else:
                raises(TypeError, "", eval, text, {"np": np, "a": xp.asarray(a), "b": b})
        compare(expressions, [np], a=a, b=b)
    check("erf", xp.erf(xp.asarray(EDGES)), np.array(list(map(math.erf, EDGES))))


# In these, `a` has the shape (3, 4), `t` (2, 3, 4) and `v` (4,), and `i` holds 3 by 2 positions.
OF_ANY_DTYPE = """
np.sum(a); a.sum(0); np.sum(t, (0, -1), keepdims=True); np.sum(a[:0], 0); np.add.reduce(a)
np.prod(v); a.prod(axis=1); np.min(a, 1); np.max(t); np.amin(a); np.amax(a, 0); a.min(); a.max(1)
np.all(a, 0); np.any(a); a.all(); a.any(1); np.count_nonzero(a, 1); np.maximum.reduce(a, 1)
np.mean(a, 0); a.mean(); np.var(a, 1, ddof=1); a.var(); np.std(t, (0, 1)); a.std(keepdims=True)
np.cumsum(a); a.cumsum(0); np.cumprod(a, 1); v.cumprod(); np.diff(a, 2); np.diff(a, 1, 0, a[:1])
np.cumulative_sum(a, axis=1, include_initial=True); np.cumulative_prod(v, include_initial=True)
np.einsum("ij,kij->k", a, t); np.einsum("ji", a); np.einsum("ii", a[:, 1:]); np.einsum("ij->j", a)
t @ a.T; np.matmul(v, t.mT); np.dot(a, v); a.dot(t.mT); np.dot(a, 2); np.vdot(a, a); np.outer(v, a)
np.tensordot(t, a); np.tensordot(a, t, (0, 1)); np.vecdot(t, v); np.trace(a, 1); t.trace()
np.linalg.norm(t); np.linalg.norm(a, 1, 0); np.linalg.norm(v, np.inf); np.linalg.matmul(a, v)
np.array_equal(a, a); np.array_equal(a, v); np.isclose(a, v); np.allclose(a, a); np.where(a, v, 1)
np.reshape(t, (4, -1)); a.reshape(2, 6, order="F"); np.ravel(a.T); a.ravel(); t.flatten("F")
np.transpose(t); np.permute_dims(t, (1, 2, 0)); t.transpose(0, 2, 1); np.moveaxis(t, 0, -1)
np.swapaxes(t, 0, 2); a.swapaxes(0, 1); np.matrix_transpose(t); np.expand_dims(a, (0, -1))
np.squeeze(a[:1]); a[:, None].squeeze(1); np.broadcast_to(v, (2, 4)); np.broadcast_arrays(a, v)
np.concat([a, a], axis=None); np.concatenate([a, i], 1); np.stack([v, a[0]], -1); np.unstack(a)
np.hstack([v, v[0]]); np.hstack([a, a]); np.vstack([a, v]); np.split(a, 2, 1); np.split(v, [1, 9])
np.atleast_1d(v[0]); np.atleast_2d(v); np.diagonal(t, -1, 2, 1); a.diagonal(1); np.diagonal(a, 7)
np.flip(t, (0, 2)); np.roll(a, 5); np.roll(t, (1, -1), (0, 2)); np.tile(v, (2, 2)); a.repeat(2)
np.repeat(a, [1, 0, 2], 0); np.take(a, i, 1); a.take(5); np.take(v, i > 1); np.meshgrid(v, a[:, 0])
np.take_along_axis(a, i, 1); np.pad(a, ((1, 0), (2, 1)), constant_values=1); np.pad(v, 5, "reflect")
np.pad(a, 1, "edge"); np.pad(v, (0, 3), "wrap"); np.pad(v, 2, "symmetric"); np.tril(t)
np.triu(a, 1)
np.real(a); np.imag(a); a.real; a.imag; a.conj(); np.nan_to_num(a); np.copy(a); a.copy()
np.astype(a, "complex64"); a.astype(bool); np.zeros_like(a); np.ones_like(a, int)
np.full_like(v, 1)
np.empty_like(a).shape; np.shape(a); np.ndim(a); np.size(a); np.size(a, 1)
"""
OF_REAL_NUMBERS = """
np.argmin(a); np.argmax(t, 1); a.argmin(0, keepdims=True); a.argmax(); np.sum(a, dtype="float64")
np.clip(a, 1, v); a.clip(max=2.5); np.clip(a, a_min=None, a_max=300); np.round(a); a.round(1)
np.around(a * 7, -1); np.fix(a); np.sinc(a); np.angle(a / 2); np.divmod(a, 2)
np.add(a, 1, out=a.copy())
np.multiply(a, a, out=np.ones_like(a), where=v > 0); np.sum(a, 0, out=a.sum(0) + 1)
"""
OF_COMPLEX_NUMBERS = "np.angle(a, True); np.round(a, 1); np.sinc(a)"
OF_EDGES = """
np.nan_to_num(a); np.nan_to_num(a, nan=1, posinf=2); np.isclose(a, a.T); np.clip(a, 0, 1)
np.max(a, 1)
np.isclose(a, a.T, equal_nan=True); np.argmax(a, 1); np.cumprod(v); np.round(a); np.count_nonzero(a)
"""
# These have no lazy argument, or NumPy does not hand it over, so only the namespace has them.
CREATIONS = """
np.zeros((2, 3)); np.ones(2, "int8"); np.empty(3).shape; np.full((2, 4), v); np.full(2, 7)
np.eye(3)
np.eye(2, 4, 1, int); np.arange(5); np.arange(1, 2, 0.25); np.arange(9, 2, -3); np.linspace(0, 1, 4)
np.array([v, 2 * v]); np.asarray([[1, 2]], "float32"); np.asanyarray(v); np.from_dlpack(v)
"""


def listed(text):
    return [each.strip() for each in text.strip().replace("\n", ";").split(";")]


def test_functions():
    everything = OF_ANY_DTYPE + OF_REAL_NUMBERS + CREATIONS
    missing = [name for name in FUNCTIONS if name not in UFUNCS and f"np.{name}(" not in everything]
    assert not missing, missing
    for kind, more in zip("?blfD", ("", *[OF_REAL_NUMBERS] * 3, OF_COMPLEX_NUMBERS), strict=True):
        arrays = {"a": sample(kind, 3, 4), "t": sample(kind, 2, 3, 4), "v": sample(kind, 4)}
        expressions = listed(OF_ANY_DTYPE + more.strip())
        compare(expressions, [np, xp], i=rng.integers(-4, 4, (3, 2)), **arrays)
    # Only the order from left to right keeps these products finite.
    factors = np.array([0.0, 1e200, 1e200, 1e200, 1e200])
    compare(listed(OF_EDGES), [np], a=np.tile(EDGES, (len(EDGES), 1)), v=factors)
    compare(listed(CREATIONS), [xp], v=sample("f", 4))


def test_traced_scalars():
    expressions = "a * s; a * -s; a * np.abs(s); a * np.add(s, 1); np.where(a > 0, s, a)"
    compare(listed(expressions), [np], a=sample("f", 4), s=0.5)


def test_fallback():
    a, v = sample("d", 3, 3), sample("d", 300)
    for text in listed(
        "np.sort(a); np.argsort(a); np.unique(a); np.fft.fft(a); np.linalg.qr(a); np.median(a)\n"
        "np.nonzero(a > 0); np.linalg.norm(a, 2); np.sum(a, where=a > 0); np.cumprod(v)\n"
        "np.add.accumulate(a); np.pad(a, 1, 'mean'); np.linspace(a[0, 0], 1, 3); np.copy(a, 'F')\n"
        "np.sum(a.astype('float32'), 0, out=0 * a[0])"
    ):
        wanted = eval(text, {"np": np, "a": a, "v": v})
        for module in np, xp:

            def compute(a, v, module=module, text=text):
                return eval(text, {"np": module, "a": a, "v": v})

            found = compute(xp.asarray(a), xp.asarray(v))
            assert isinstance(found[0] if isinstance(found, tuple) else found, dagplan.Array), text
            check(text, found, wanted)
            raises(dagplan.Error, "within a compiled", dagplan.jit(compute), a, v)


def test_no_write_is_lost():
    plain = sample("d", 3, 3)
    a = xp.asarray(plain)
    copy, turned, wanted = a.copy(), np.rot90(xp.atleast_3d(a)), np.rot90(np.atleast_3d(plain))
    before = plain.copy()
    for each, module in (a, xp), (plain, np):
        np.maximum.at(each, ([0, 0, 2], [1, 1, 2]), [5, 7, 6])
        np.add.at(each, [1, 1], 1.0)
        np.split(each, 3)[1][...] *= 2
        module.copyto(each[2], each[0] + 1)
        module.cumsum(each[0], out=each[1])
        each[0].sort()
    check("writes", a, plain)
    check("a view from NumPy", turned, wanted)
    check("a copy", copy, before)
    for view in xp.atleast_3d(a), np.einsum("ii->i", a), a.diagonal(), np.from_dlpack(a):
        raises(ValueError, "read-only", view.fill, 0)
    for scalar in a.take(0), a.max().T, a.max().reshape(()), np.squeeze(a.max()):
        raises(TypeError, "scalar", scalar.fill, 0)
    raises(ValueError, "read-only", np.max, a, 0, a[0])
    raises(ValueError, "read-only", np.fill_diagonal, a, 0)


def test_object_arrays():
    """One pairs with a lazy array of its shape, and otherwise each entry meets all of that."""
    fields = np.empty(2, object)
    fields[0], fields[1] = xp.asarray([1.0, 2.0]), xp.asarray([3.0, 4.0])
    assert [each.tolist() for each in fields - xp.asarray([10.0, 20.0])] == [[-9, -8], [-17, -16]]
    assert [each.tolist() for each in xp.ones((1, 2)) * fields] == [[[1, 2]], [[3, 4]]]


test_ufuncs()
test_functions()
test_traced_scalars()
test_fallback()
test_no_write_is_lost()
test_object_arrays()
