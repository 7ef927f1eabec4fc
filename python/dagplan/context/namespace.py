"""Implements `actx.np`, which applies NumPy's functions to each array of a container."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from arraycontext import (
    rec_map_array_container,
    rec_map_reduce_array_container,
    rec_multimap_array_container,
    rec_multimap_reduce_array_container,
)
from arraycontext.fake_numpy import BaseFakeNumpyLinalgNamespace, BaseFakeNumpyNamespace

from dagplan.array import creation, dispatch, reductions, shapes
from dagplan.array.core import Array
from dagplan.array.elementwise import UFUNCS, where
from dagplan.array.values import NUMBERS, as_array, as_result, as_term
from dagplan.context.containers import flatten, group_arrays, with_group_arrays

_LEAVES = (Array, *NUMBERS)


def _on_leaves(name: str) -> Callable[..., Any]:
    """Returns NumPy's function `name`. It gives a number for numbers, and is lazy otherwise."""
    theirs = getattr(np, name)
    ours = UFUNCS.get(theirs.__name__) or {"where": where}.get(name)

    def apply(*args: Any, **kwargs: Any) -> Any:
        if ours is not None and not kwargs and Array in map(type, args):
            return ours(*args)
        return theirs(*(as_term(a) if hasattr(a, "shape") else a for a in args), **kwargs)

    return apply


def _mapped(function: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*args: Any, **kwargs: Any) -> Any:
        bound = partial(function, **kwargs) if kwargs else function
        containers = [each for each in args if not isinstance(each, _LEAVES)]
        if not containers:
            return bound(*args)
        groups = list(map(group_arrays, containers))
        if all(each is not None and len(each) == 1 for each in groups):
            leaves = [each if isinstance(each, _LEAVES) else each._data[0] for each in args]
            return with_group_arrays(containers[0], [bound(*leaves)])
        return rec_multimap_array_container(bound, *args)

    return apply


def _on_arrays(function: Callable[[Any], Any], container: Any) -> Any:
    return rec_map_array_container(
        lambda a: a if isinstance(a, NUMBERS) else function(a), container
    )


def _reduced(name: str, combine: str, container: Any, **kwargs: Any) -> Any:
    combined = partial(reduce, _on_leaves(combine))
    return rec_map_reduce_array_container(combined, partial(_on_leaves(name), **kwargs), container)


class Namespace(BaseFakeNumpyNamespace):  # type: ignore[misc]
    def _get_fake_numpy_linalg_namespace(self) -> Any:
        return BaseFakeNumpyLinalgNamespace(self._array_context)

    def __getattr__(self, name: str) -> Any:
        own = "round" if name == "round_" else name
        is_ufunc = isinstance(getattr(np, own, None), np.ufunc)
        if not is_ufunc and name not in (*self._numpy_math_functions, "where", "round"):
            raise AttributeError(f"the array context has no function '{name}'")
        # The result becomes an attribute, so that the next call does not come here.
        setattr(self, name, _mapped(_on_leaves(own)))
        return getattr(self, name)

    def zeros(self, shape: Any, dtype: Any) -> Any:
        return creation.zeros(shape, dtype)

    def _full_like_array(self, ary: Any, fill_value: Any) -> Any:
        like = creation.full_like(ary, fill_value)
        like._tags = ary.axes, frozenset()
        return like

    def full_like(self, ary: Any, fill_value: Any) -> Any:
        def fill(leaf: Any) -> Any:
            if isinstance(leaf, NUMBERS):
                return np.full_like(leaf, fill_value)[()]
            return self._full_like_array(leaf, fill_value)

        return rec_map_array_container(fill, ary)

    def zeros_like(self, ary: Any) -> Any:
        return self.full_like(ary, 0)

    def ones_like(self, ary: Any) -> Any:
        return self.full_like(ary, 1)

    def full(self, shape: Any, fill_value: Any, dtype: Any = None) -> Any:
        return creation.full(shape, fill_value, dtype)

    def arange(self, *args: Any, **kwargs: Any) -> Any:
        return dispatch.in_numpy(np.arange, *args, **kwargs)

    def linspace(self, *args: Any, **kwargs: Any) -> Any:
        return dispatch.in_numpy(np.linspace, *args, **kwargs)

    def conj(self, x: Any, /) -> Any:
        return self.__getattr__("conjugate")(x)

    def reshape(
        self, a: Any, /, newshape: Any = None, order: str = "C", *, shape: Any = None
    ) -> Any:
        new = newshape if shape is None else shape
        return rec_map_array_container(lambda leaf: shapes.reshape(leaf, new, order), a)

    def ravel(self, a: Any, /, order: str = "C") -> Any:
        return _on_arrays(lambda leaf: shapes.ravel(leaf, order), a)

    def transpose(self, a: Any, /, axes: Any = None) -> Any:
        return _on_arrays(lambda leaf: shapes.permute_dims(leaf, axes), a)

    def broadcast_to(self, array: Any, /, shape: Any) -> Any:
        return rec_map_array_container(lambda leaf: shapes.broadcast_to(leaf, shape), array)

    def concatenate(self, arrays: Any, /, axis: int = 0) -> Any:
        return rec_multimap_array_container(lambda *leaves: shapes.concat(leaves, axis), *arrays)

    def stack(self, arrays: Any, /, axis: int = 0) -> Any:
        return rec_multimap_array_container(lambda *leaves: shapes.stack(leaves, axis), *arrays)

    def vdot(self, a: Any, b: Any, /) -> Any:
        return rec_multimap_reduce_array_container(sum, _on_leaves("vdot"), a, b)

    def sum(self, a: Any, /, axis: Any = None, dtype: Any = None) -> Any:
        return _reduced("sum", "add", a, axis=axis, dtype=dtype)

    def min(self, a: Any, /, axis: Any = None) -> Any:
        return _reduced("min", "minimum", a, axis=axis)

    def max(self, a: Any, /, axis: Any = None) -> Any:
        return _reduced("max", "maximum", a, axis=axis)

    amin, amax = min, max

    def all(self, a: Any, /) -> Any:
        return _reduced("all", "logical_and", a)

    def any(self, a: Any, /) -> Any:
        return _reduced("any", "logical_or", a)

    def array_equal(self, a: Any, b: Any, /) -> Any:
        left: list[Any] = []
        right: list[Any] = []
        result = as_result(
            as_array(flatten(a, left) == flatten(b, right) and len(left) == len(right))
        )
        return reduce(UFUNCS["logical_and"], map(reductions.array_equal, left, right), result)
