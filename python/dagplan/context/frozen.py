"""The arrays that `freeze` returns.

Stored pickles name this module and the class FrozenArray, so neither may be renamed.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
import pytato as pt
from numpy.typing import NDArray
from pytools.tag import Taggable

from dagplan import _array
from dagplan.array.core import Array
from dagplan.arrays import read_only
from dagplan.gpus import GpuArray, Value
from dagplan.lazy.planner import Planner
from dagplan.watch.activity import Activity, Kind


@cache
def untagged_axes(count: int) -> tuple[Any, ...]:
    return (pt.Axis(frozenset()),) * count


@dataclass(frozen=True, eq=False)
class FrozenArray(Taggable):  # type: ignore[misc]
    """Data with its tags. It has no arithmetic, and can be pickled or thawed in any context.

    Nothing writes to `data`, which lazy arrays share. It may be on a GPU.
    """

    data: Value
    axes: tuple[Any, ...]
    tags: frozenset[Any] = frozenset()

    __array_ufunc__ = None
    # Taggable's equality would compare only the tags.
    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.data.dtype

    @property
    def ndim(self) -> int:
        return self.data.ndim

    @property
    def size(self) -> int:
        return self.data.size

    def __copy__(self) -> Self:
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, data=read_only(state["data"]))

    def __len__(self) -> int:
        return len(self.thawed() if isinstance(self.data, GpuArray) else self.data)

    def __getitem__(self, index: Any) -> Self:
        return self._derived(lambda array: array[index])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.data, dtype)

    def reshape(self, *shape: Any, order: Any = "C") -> Self:
        return self._derived(lambda array: array.reshape(*shape, order=order))

    def thawed(self) -> Array:
        """Returns a lazy array with these data and tags."""
        array = _array.data(self.data)
        array._tags = self.axes, self.tags
        array._is_scalar = self.ndim == 0
        return array

    def get(self) -> NDArray[Any]:
        """Returns a copy of the data on the host."""
        with Activity(Kind.COPYING):
            return self.data.download() if isinstance(self.data, GpuArray) else self.data.copy()

    def with_tagged_axis(self, iaxis: int, tags: Any) -> Self:
        axes = list(self.axes)
        axes[iaxis] = axes[iaxis].tagged(tags)
        return replace(self, axes=tuple(axes))

    def _with_new_tags(self, tags: frozenset[Any]) -> Self:
        return replace(self, tags=tags)

    def _derived(self, select: Callable[[Any], Any]) -> Self:
        """Returns an array without tags, which is computed where the data is."""
        if isinstance(self.data, GpuArray):
            (data,) = Planner.evaluate_anywhere([select(self.thawed())])
        else:
            data = np.asarray(select(self.data), order="C")
        return type(self)(data, untagged_axes(data.ndim))
