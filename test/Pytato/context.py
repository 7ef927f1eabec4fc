# REQUIRES: python-package, lazy-arraycontext
# RUN: rm -rf %t.cache && env DAGPLAN_CACHE=%t.cache python3 %s
"""Checks the array context. arraycontext's release on PyPI is too old to have lazy contexts."""

import pickle
import weakref
from collections import deque
from contextlib import nullcontext
from dataclasses import dataclass, make_dataclass
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType, SimpleNamespace

import dagplan
import loopy as lp
import numpy as np
import pytato as pt
from arraycontext import (
    dataclass_array_container,
    deserialize_container,
    serialize_container,
    with_container_arithmetic,
)
from checks import plans_made, refused
from pytools.tag import Tag


@with_container_arithmetic(bcasts_across_obj_array=True, eq_comparison=False, rel_comparison=False)
@dataclass_array_container
@dataclass(frozen=True)
class Pair:
    u: np.ndarray
    v: np.ndarray

    __array_ufunc__ = None


@dataclass_array_container
@dataclass(frozen=True)
class Scaled:
    u: np.ndarray
    factor: object


class Custom:
    def __init__(self, u, factor):
        self.parts, self.factor = [u], factor

    u = property(lambda self: self.parts[0])


class WithDefault(Custom):
    factor = 1


class WithSlot(Custom):
    __slots__ = ("factor",)


class WithPrivate(Custom):
    factor = property(lambda self: self._factor, lambda self, new: setattr(self, "_factor", new))


serialize_container.register(Custom, lambda own: enumerate(own.parts))
deserialize_container.register(Custom, lambda own, new: type(own)(dict(new)[0], own.factor))


class Mark(Tag):
    pass


actx = dagplan.DagplanArrayContext()
x = np.array([-1.5, 0.25, 2.0])


def rotate(t, pair):
    return Pair(-pair.v, pair.u + t)


def midpoint(rates, pair, t, dt):
    return pair + dt * rates(t + dt / 2, pair + dt / 2 * rates(t, pair))


# A compiled function takes lazy arguments, and a varying step size needs no new plan.
state, expected, compiled = actx.from_numpy(Pair(x, 2 * x)), Pair(x, 2 * x), actx.compile(rotate)
for k in range(20):
    with plans_made(0 if k else 2):
        state = actx.freeze_thaw(midpoint(compiled, state, k / 8, 1 / (k + 1)))
    expected = midpoint(rotate, expected, k / 8, 1 / (k + 1))
np.testing.assert_allclose(actx.to_numpy(state).v, expected.v, 1e-13)

# Within another function, it joins that function's plan.
with plans_made(1):
    twice = actx.compile(lambda pair: compiled(1.0, compiled(0.0, pair)))(state)
np.testing.assert_allclose(actx.to_numpy(twice).u, -expected.u, 1e-13)

# It accepts keywords, unused arguments, scalar results, and containers with settings.
a = actx.from_numpy(x)
subtract = actx.compile(lambda unused, left, right: Pair(left - right, 7))
for result in (subtract(a, left=a, right=1), subtract(None, right=1, left=actx.freeze(a))):
    assert actx.to_numpy(result.u).tolist() == (x - 1).tolist() and result.v == 7
# A scalar from to_numpy is a valid argument, and so is a frozen array within another function.
nested = actx.compile(lambda self: subtract(None, actx.freeze(a), self).u)
assert actx.to_numpy(nested(self=actx.to_numpy(a[2]))).tolist() == (x - 2).tolist()
scale = actx.compile(lambda scaled: scaled.u * scaled.factor)
assert [actx.to_numpy(scale(Scaled(a, factor)))[2] for factor in (2.0, 3.0)] == [4, 6]

# Whatever a setting is, another value gets another plan, and the same value does not.
Sign = Enum("Sign", {"TWO": 2, "THREE": 3})
settings = [
    (np.float32, float),
    (np.int64, int),
    (Sign, lambda sign: sign.value),
    (lambda k: np.array([k]), sum),
    (lambda k: (k,), sum),
    (lambda k: {"k": [k]}, lambda table: table["k"][0]),
    ({k: SimpleNamespace(k=k) for k in (2, 3)}.get, lambda holder: holder.k),
    ({k: actx.from_numpy(np.array(k)) for k in (2, 3)}.get, lambda array: array),
]
for container in (Scaled, Custom, WithDefault, WithSlot, WithPrivate):
    for make, read in settings:
        scale = actx.compile(lambda own, read=read: own.u * read(own.factor))
        for k in (2, 3, 2):
            given = container(actx.from_numpy(x), make(k))
            assert actx.to_numpy(scale(given))[2] == 2 * k, (container, given.factor)
        assert len(scale.plans) == 2, (container, given.factor)


class Gas:
    def __init__(self):
        self.gamma, self._table, self.itself = 2, {"gamma": 2}, self

    def ratio(self):
        return self.gamma

    @cached_property
    def cache(self):
        return object()


class SlottedGas:
    __slots__ = ("gamma",)


@dataclass(unsafe_hash=True)
class HashedGas:
    gamma: int


Frozen = make_dataclass("Frozen", ["gas"], frozen=True)


def set_gamma(gas, value):
    gas.gamma = value


def get_gamma(gas):
    return gas.gamma


def set_first(table, value):
    table[0] = value


def force_gamma(gas, value):
    object.__setattr__(gas, "gamma", value)


class Link:
    def __init__(self, following):
        self.following = following

    def last(self):
        link = self
        while isinstance(link, Link):
            link = link.following
        return link


def linked(gas):
    for _ in range(2000):
        gas = Link(gas)
    return gas


# A field that is changed in place is noticed, however deep the change lies.
for make, wrap, read, write in [
    (SimpleNamespace, None, lambda gas: gas.gamma, set_gamma),
    (SlottedGas, None, lambda gas: gas.gamma, set_gamma),
    (lambda: HashedGas(0), None, lambda gas: gas.gamma, set_gamma),
    (lambda: type("Constants", (), {}), None, lambda gas: gas.gamma, set_gamma),
    (Gas, None, lambda gas: gas.cache and gas.itself.gamma, set_gamma),
    (Gas, None, lambda gas: gas._table["gamma"], lambda gas, k: gas._table.update(gamma=k)),
    (lambda: Frozen(0), lambda gas: [gas], lambda held: held[0].gamma, force_gamma),
    (type("Table", (dict,), {}), None, lambda gas: gas.gamma, set_gamma),
    (Gas, lambda gas: frozenset({gas}), lambda held: min(held).gamma, set_gamma),
    (Gas, linked, lambda link: link.last().gamma, set_gamma),
    (lambda: type("Base", (), {}), lambda base: type("Air", (base,), {})(), get_gamma, set_gamma),
    (dict, lambda table: type("Tables", (), {"air": table}), lambda held: held.air[0], set_first),
    (Gas, weakref.ref, lambda ref: ref().gamma, set_gamma),
    (Gas, Frozen, lambda held: held.gas.gamma, set_gamma),
    (Gas, lambda gas: gas.ratio, lambda method: method(), set_gamma),
    (Gas, lambda gas: partial(Gas.ratio, gas), lambda bound: bound(), set_gamma),
    (lambda: deque([0], 1), None, sum, deque.append),
]:
    for container in Scaled, WithPrivate:
        gas, scale = make(), actx.compile(lambda own, read=read: own.u * read(own.factor))
        given = container(a, wrap(gas) if wrap else gas)
        for k in (2, 3, 2):
            write(gas, k)
            assert actx.to_numpy(scale(given))[2] == 2 * k, (container, given.factor)
        assert len(scale.plans) == 2, (container, given.factor)

# A field that changes at each step leaves few plans behind, unless its values recur.
mesh = actx.from_numpy(np.arange(1e6))
scale = actx.compile(lambda own: own.u[0] * mesh)
for k in range(30):
    scale(Scaled(a, f"step {k}"))
assert len(scale.plans) < 10
for hold in (
    actx.from_numpy,
    lambda big: {"k": actx.freeze(actx.from_numpy(big))},
    lambda b: lambda: b,
):
    double = actx.compile(lambda own: 2 * own.u)
    for _ in range(20):
        double(Scaled(a, hold(np.ones(10**6))))
    assert len(double.plans) < 10, hold
for turn in range(4):
    with plans_made(0) if turn == 3 else nullcontext():
        for k in range(12):
            scale(Scaled(a, f"stage {k}"))

# A result's settings are its own: neither the traced call's nor those of other results.
Box = make_dataclass("Box", ["held"])
holders = [
    (lambda k: [k], lambda setting: setting),
    (lambda k: np.array([k]), lambda setting: setting),
    (lambda k: {"k": [k]}, lambda setting: setting["k"]),
    (lambda k: ([k],), lambda setting: setting[0]),
    (lambda k: Box([k]), lambda setting: setting.held),
]
for container in (Scaled, Custom, WithSlot):
    for make, read in holders:
        scale = actx.compile(lambda s, read=read: type(s)(s.u * read(s.factor)[0], s.factor))
        traced = make(2)
        read(scale(container(a, traced)).factor)[0] = 7
        read(traced)[0] = 10
        result = scale(scale(container(a, make(2))))
        assert read(result.factor)[0] == 2 and actx.to_numpy(result.u)[2] == 8, (container, traced)


class Sealed(dict):
    __setitem__, __hash__ = None, object.__hash__


for setting in (Sealed(k=2), MappingProxyType({"k": 2})):
    assert actx.compile(lambda s: Scaled(2 * s.u, s.factor))(Scaled(a, setting)).factor is setting

# NumPy arrays going in or out are the user's own.
given = x.copy()
held = actx.from_numpy(given)
given[:] = actx.to_numpy(held)[:] = 0
assert actx.to_numpy(held).tolist() == x.tolist()

# Tags survive freezing, pickling and thawing in a clone, which shares the plans.
frozen = actx.tag_axis(0, Mark(), actx.freeze(actx.tag(Mark(), 2 * a)))
assert actx.freeze(a) != actx.freeze(2 * a)
clone = actx.clone()
thawed = clone.thaw(pickle.loads(pickle.dumps(frozen)))
assert thawed.tags == thawed.axes[0].tags == {Mark()}
with plans_made(0):
    assert clone.to_numpy(3 * thawed).tolist() == (6 * x).tolist()

# A frozen array that the released version pickled still loads.
stored = pickle.loads((Path(__file__).parent / "Inputs/released-frozen.pickle").read_bytes())
assert stored.tags == {pt.tags.ImplStored()}
assert actx.to_numpy(2 * actx.thaw(stored)).tolist() == [0, 2, 4]

outlined = actx.outline(lambda v: v * a + 1.0)
assert (
    actx.to_numpy(actx.tag(Mark(), outlined(outlined(a)))).tolist()
    == ((x * x + 1) * x + 1).tolist()
)
assert actx.to_numpy(actx.einsum("i,i->", a, actx.freeze(a))) == x @ x
assert actx.to_numpy(actx.np.fabs(a)).tolist() == np.fabs(x).tolist()


class Doubling(dagplan.DagplanArrayContext):
    def transform_dag(self, dag):
        return pt.make_dict_of_named_arrays({name: 2 * dag[name].expr for name in dag})


with refused("Doubling defines transform_dag"):
    Doubling()
with refused("from_numpy", TypeError):
    compiled(0.0, Pair(x, x))
with refused("masked elements"):
    actx.from_numpy(np.ma.masked_less(x, 0))
guarded = dagplan.DagplanArrayContext(no_extern=True)
kernel = lp.make_kernel("{[i]: 0 <= i < 3}", "out[i] = 2 * inp[i]", lang_version=(2018, 2))
assert actx.to_numpy(actx.call_loopy(kernel, inp=a)["out"]).tolist() == (2 * x).tolist()
with refused("--no-extern"):
    guarded.to_numpy(guarded.call_loopy(kernel, inp=a)["out"])
with refused("cannot be tested, printed, frozen"):
    actx.compile(actx.freeze)(a)

checked = dagplan.DagplanArrayContext(check="finite")
pair = checked.from_numpy(Pair(np.ones(2), np.array([1.0, -4])))
with refused("As a result, element [1] of 'result.v' is nan", dagplan.NotFiniteError):
    checked.compile(lambda p: Pair(p.u, checked.np.sqrt(p.v)))(pair)
with refused("sqrt(-4.0) gave nan in element [1]", dagplan.NotFiniteError):
    checked.freeze(checked.np.sqrt(pair.v))
