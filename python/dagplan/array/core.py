"""The class `dagplan.Array`. Its operators are in C++, and its methods are here."""

import importlib
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagplan import _array
from dagplan.array import creation, devices, dispatch, elementwise, indexing, shapes
from dagplan.array.values import as_array, evaluate
from dagplan.export.annotations import is_library
from dagplan.gpus import DLPACK_CPU, GpuArray, wait_for
from dagplan.lazy.planner import Planner

_API_VERSIONS = (None, "2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


def _method(name: str) -> Callable[..., Any]:
    """Returns a method that calls NumPy's function of this name, which mostly stays lazy."""

    def method(self: "Array", *args: Any, **kwargs: Any) -> Any:
        return dispatch.array_function(getattr(np, name), (self, *args), kwargs)

    method.__name__ = name
    return method


def _restore(value: NDArray[Any], is_scalar: bool, tags: Any) -> "Array":
    """Rebuilds a pickled array. Stored pickles name this function, so it may not be renamed."""
    array = as_array(value)
    array._is_scalar, array._tags = is_scalar, tags
    return array


class Array(_array.Handle):
    """A lazy array with NumPy's meaning.

    Its operations only build a graph. That is planned and run when the program needs a value, as
    `float`, `bool`, `print` and `numpy.asarray` do. `dagplan.array.asarray` makes one.
    """

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]
    __array_priority__ = 1.0
    device = property(devices.device_of)

    _mixed = staticmethod(dispatch.apply_ufunc)
    _store = dispatch.store_result
    __getitem__ = indexing.get_item
    __setitem__ = indexing.set_item

    def _cut_history(self, max_depth: int) -> int:
        """Evaluates a deep graph, or returns how many nodes to wait before asking again.

        A graph with messages is left alone, because the other ranks would not evaluate theirs.
        """
        graph = _array.Graph([self], False)
        if graph.messages():
            return len(graph)
        del graph
        if _array.depth(self) >= max_depth:
            Planner.evaluate_anywhere([self], are_results=False)
            # With a check, a NaN that the program may yet discard is left lazy. Only one that has
            # lasted for the whole depth is reported. Making a graph brings the depth up to date.
            if _array.value(self) is None:
                _array.Graph([self], False)
                if _array.depth(self) >= max_depth:
                    Planner.evaluate_anywhere([self])
        return 0

    def _value(self) -> NDArray[Any]:
        return evaluate([self])[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """Evaluates the array. The result is read-only unless it is a copy."""
        if copy is False and self.__dlpack_device__()[0] != DLPACK_CPU:
            raise ValueError("the array is on a GPU, so NumPy cannot have it without a copy")
        value = self._value()
        if copy or (dtype is not None and value.dtype != dtype):
            if copy is False:
                raise ValueError("the array cannot be converted without a copy")
            return np.array(value, dtype)
        return value

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return dispatch.array_ufunc(ufunc, method, *inputs, **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if not all(issubclass(kind, Array | np.ndarray) for kind in types):
            return NotImplemented
        return dispatch.array_function(function, args, kwargs)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        if api_version not in _API_VERSIONS:
            raise ValueError(f"dagplan has no version {api_version!r} of the array API")
        return sys.modules["dagplan.array"]

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> Any:
        """Shares an array on a GPU, and copies one on the host, unless `copy` says otherwise."""
        return devices.export(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return devices.dlpack_device(self)

    def to_device(self, device: Any, /, *, stream: Any = None) -> "Array":
        if stream is not None:
            raise ValueError("an array moves on dagplan's own stream, so `stream` must be None")
        return devices.to_device(self, device)

    def block_until_ready(self) -> "Array":
        """Evaluates the array and waits for its GPU, without copying it to the host."""
        value = _array.value(self)
        wait_for(Planner.evaluate_anywhere([self]) if value is None else [value])
        return self

    def __bool__(self) -> bool:
        return bool(self._value())

    def __int__(self) -> int:
        return int(self._value())

    def __float__(self) -> float:
        return float(self._value())

    def __complex__(self) -> complex:
        return complex(self._value())

    def __index__(self) -> int:
        if self.ndim > 0 or self.dtype.kind not in "iu":
            raise TypeError("only an integer scalar can be an index")
        return operator.index(self._value())

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self.item()) if ndigits is None else elementwise.round(self, ndigits)

    def item(self, *index: Any) -> Any:
        return self._value().item(*index)

    def tolist(self) -> Any:
        return self._value().tolist()

    def __format__(self, spec: str) -> str:
        return format(self._value()[()], spec) if spec else str(self)

    def __str__(self) -> str:
        return repr(self) if _array.needs_argument(self) else str(self._value())

    def __repr__(self) -> str:
        """It evaluates nothing, since debuggers and error messages call it at any time."""
        value = _array.value(self)
        if value is None:
            return f"<dagplan.Array {self.dtype}{list(self.shape)}, not evaluated>"
        if isinstance(value, GpuArray):
            return f"<dagplan.Array {self.dtype}{list(self.shape)} on {self.device}>"
        return "Array" + np.array_repr(value).removeprefix("array")

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool((self == value).any())

    def __pos__(self) -> "Array":
        return elementwise.positive(self)

    def __divmod__(self, other: Any) -> tuple["Array", "Array"]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple["Array", "Array"]:
        return other // self, other % self

    def __matmul__(self, other: Any) -> Any:
        return dispatch.apply_ufunc("matmul", self, other)

    def __rmatmul__(self, other: Any) -> Any:
        return dispatch.apply_ufunc("matmul", other, self)

    def __imatmul__(self, other: Any) -> "Array":
        product = self @ other
        if product.shape != self.shape:
            raise ValueError(f"a product of shape {product.shape} does not fit {self.shape}")
        self._store(product)
        return self

    def copy(self, order: str = "C") -> "Array":
        own = _array.copy(self)
        own._is_scalar, own._tags = self._is_scalar, self._tags
        return own

    __copy__ = copy

    def __deepcopy__(self, memo: Any) -> "Array":
        return self.copy()

    def __reduce__(self) -> Any:
        return _restore, (self._value(), self._is_scalar, self._tags)

    def fill(self, value: Any) -> None:
        self[...] = value

    def sort(self, *args: Any, **kwargs: Any) -> None:
        self[...] = dispatch.in_numpy(np.sort, self, *args, **kwargs)

    def astype(self, dtype: Any, *, copy: bool = True) -> "Array":
        return creation.astype(self, dtype, copy=copy)

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> "Array":
        return shapes.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)

    def transpose(self, *axes: Any) -> "Array":
        return shapes.permute_dims(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self, order: str = "C") -> "Array":
        return _array.copy(shapes.ravel(self, order))

    def conj(self) -> "Array":
        return elementwise.UFUNCS["conjugate"](self) if self.dtype.kind == "c" else self

    conjugate = conj
    T = property(shapes.permute_dims)
    mT = property(shapes.matrix_transpose)
    real = property(elementwise.real, lambda self, value: self.real.fill(value))
    imag = property(elementwise.imag, lambda self, value: self.imag.fill(value))
    all, any, argmax, argmin = map(_method, ("all", "any", "argmax", "argmin"))
    max, min, mean, prod, std = map(_method, ("max", "min", "mean", "prod", "std"))
    sum, var, cumsum, cumprod = map(_method, ("sum", "var", "cumsum", "cumprod"))
    clip, dot, ravel, repeat = map(_method, ("clip", "dot", "ravel", "repeat"))
    round, squeeze, swapaxes, take = map(_method, ("round", "squeeze", "swapaxes", "take"))
    argsort, nonzero, diagonal, trace = map(_method, ("argsort", "nonzero", "diagonal", "trace"))

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def tags(self) -> frozenset[Any]:
        """The tags that an array context has given to this array."""
        return self._tags[1] if self._tags else frozenset()

    @property
    def axes(self) -> tuple[Any, ...]:
        """One `pytato.Axis` for each axis, with the tags that an array context has given it."""
        if self._tags and self._tags[0] is not None:
            return self._tags[0]  # type: ignore[no-any-return]
        return (importlib.import_module("pytato").Axis(frozenset()),) * self.ndim

    def tags_of_type(self, kind: type) -> frozenset[Any]:
        return frozenset(tag for tag in self.tags if isinstance(tag, kind))

    def _with_new_tags(self, tags: frozenset[Any]) -> "Array":
        """Is named as in pytools' `Taggable`, because meshmode calls it when it unpickles."""
        own = self.copy()
        own._tags = self._tags and self._tags[0], tags
        return own

    def tagged(self, tags: Any) -> "Array":
        """Returns a copy with more tags. Those of pytato for names and storage reach the plan."""
        added = importlib.import_module("pytools.tag").normalize_tags(tags)
        own = self._with_new_tags(self.tags | added)
        for tag in added:
            label = getattr(tag, "prefix", None) or getattr(tag, "name", "")
            is_name = type(tag).__name__ in ("Named", "PrefixNamed", "NameHint")
            _array.annotate(own, type(tag).__name__ == "ImplStored", label if is_name else "")
        return own

    def with_tagged_axis(self, iaxis: int, tags: Any) -> "Array":
        axes = list(self.axes)
        axes[iaxis] = axes[iaxis].tagged(tags)
        own = self.copy()
        own._tags = tuple(axes), self.tags
        return own


_array.set_up(Array, is_library)
