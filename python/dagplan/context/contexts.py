"""Implements arraycontext's interface on dagplan, for one process and for one rank of many."""

from collections.abc import Callable, Sequence
from typing import Any, Self, Unpack

import numpy as np
import pytato as pt
from arraycontext import with_array_context
from arraycontext.impl.pytato import _BasePytatoArrayContext, _preprocess_array_tags

from dagplan.arrays import host_view, read_only
from dagplan.context.compiled import CompiledFunction
from dagplan.context.containers import builder, flatten
from dagplan.context.frozen import FrozenArray, untagged_axes, wrap
from dagplan.lazy.planner import Planner, UnboundPlaceholderError
from dagplan.libraries import make_grudge_extremes_lazy, register_with_grudge
from dagplan.options import Options

_ARRAYS = (pt.Array, FrozenArray)


def _thawed(array: Any) -> Any:
    return wrap(array.data, array.axes, array.tags) if isinstance(array, FrozenArray) else array


def _taggable(array: Any) -> Any:
    """pytato refuses tags on the result of an outlined call, but not on a copy of it."""
    if isinstance(array, pt.function.NamedCallResult):
        return pt.broadcast_to(array, array.shape).copy(axes=array.axes, tags=array.tags)
    return array


class DagplanArrayContext(_BasePytatoArrayContext):  # type: ignore[misc]
    """A lazy array context that runs on dagplan. `options` are those of `dagplan.compile`.

    `queue` and `allocator` are ignored, so that it can take the place of an OpenCL context.
    """

    array_types = _ARRAYS
    _frozen_array_types = (FrozenArray,)

    def __init__(
        self,
        queue: object = None,
        allocator: object = None,
        *,
        compile_trace_callback: Callable[[Any, str, Any], None] | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(compile_trace_callback=compile_trace_callback)
        make_grudge_extremes_lazy()
        self._planner = Planner(options)

    def clone(self) -> Self:
        """Returns another context, which shares this one's plans."""
        clone = object.__new__(type(self))
        # Libraries memoize thawed arrays on their context, and those belong to it alone.
        clone.__dict__ = {key: item for key, item in vars(self).items() if "_memoize" not in key}
        clone.np = clone._get_fake_numpy_namespace()
        return clone

    def from_numpy(self, array: Any) -> Any:
        def convert(data: Any) -> Any:
            own = np.array(host_view(data, "the array"), data.dtype.newbyteorder("="), order="C")
            return wrap(read_only(own), untagged_axes(own.ndim), frozenset())

        return with_array_context(self._map("from_numpy", convert, array, (np.ndarray,)), self)

    def to_numpy(self, array: Any) -> Any:
        return self._map("to_numpy", FrozenArray.get, self.freeze(array))

    def freeze(self, array: Any) -> Any:
        return with_array_context(self._evaluated("freeze", array, FrozenArray), None)

    def thaw(self, array: Any) -> Any:
        return with_array_context(self._map("thaw", _thawed, array), self)

    def freeze_thaw(self, array: Any) -> Any:
        return with_array_context(self._evaluated("freeze_thaw", array, wrap), self)

    def tag(self, tags: Any, array: Any) -> Any:
        tags = _preprocess_array_tags(tags)
        return self._map("tag", lambda leaf: _taggable(leaf).tagged(tags), array)

    def tag_axis(self, iaxis: int, tags: Any, array: Any) -> Any:
        return self._map("tag_axis", lambda a: _taggable(a).with_tagged_axis(iaxis, tags), array)

    def compile(self, f: Callable[..., Any]) -> CompiledFunction:
        return CompiledFunction(self, f)

    def einsum(
        self, spec: str, *args: Any, arg_names: Sequence[str] | None = None, tagged: Any = ()
    ) -> Any:
        operands = [self._map("einsum", _thawed, arg) for arg in args]
        return pt.einsum(spec, *operands).tagged(_preprocess_array_tags(tagged))

    def call_loopy(self, t_unit: Any, **kwargs: Any) -> Any:
        bindings = {name: self._map("call_loopy", _thawed, kwargs[name]) for name in sorted(kwargs)}
        return pt.loopy.call_loopy(t_unit, bindings, t_unit.default_entrypoint.name)

    def sparse_matmul(self, x1: Any, x2: Any) -> Any:
        parts = map(_thawed, (x1.elem_values, x1.elem_col_indices, x1.row_starts))
        matrix = pt.make_csr_matrix(
            x1.shape, *parts, tags=_preprocess_array_tags(x1.tags), axes=x1.axes
        )
        return self._map("sparse_matmul", lambda leaf: matrix @ _thawed(leaf), x2)

    def _leaves(
        self, caller: str, container: Any, types: tuple[type, ...]
    ) -> tuple[list[Any], Callable[[Any], Any]]:
        leaves: list[Any] = []
        build = builder(container, leaves)
        for leaf in leaves:
            if not isinstance(leaf, types) and not np.isscalar(leaf):
                raise TypeError(
                    f"{type(self).__name__}.{caller} takes scalars and arrays of type"
                    f" {' or '.join(kind.__name__ for kind in types)}, not {type(leaf).__name__}"
                )
        return leaves, build

    def _map(
        self,
        caller: str,
        convert: Callable[[Any], Any],
        container: Any,
        types: tuple[type, ...] = _ARRAYS,
    ) -> Any:
        leaves, build = self._leaves(caller, container, types)
        return build(convert(leaf) if isinstance(leaf, types) else leaf for leaf in leaves)

    def _evaluated(self, caller: str, container: Any, make: Callable[..., Any]) -> Any:
        """Evaluates all arrays with one plan, and replaces each by `make(data, axes, tags)`."""
        lazy = {}
        try:
            leaves, build = self._leaves(caller, container, _ARRAYS)
            for k, leaf in enumerate(leaves):
                if isinstance(leaf, pt.DataWrapper | FrozenArray) and type(leaf.data) is np.ndarray:
                    leaves[k] = make(leaf.data, leaf.axes, leaf.tags)
                elif isinstance(leaf, pt.Array):
                    lazy[str(k)] = leaf
            lazy = lazy and self._transformed(lazy)
        except BaseException as error:
            given: list[Any] = []
            flatten(container, given)
            self._planner.record_failed_freeze(given, error)
            raise
        try:
            values = self._planner.evaluate(lazy) if lazy else {}
        except UnboundPlaceholderError as error:
            self._planner.record_failed_freeze(lazy.values(), error)
            raise
        for name, data in values.items():
            leaves[int(name)] = make(read_only(data), lazy[name].axes, lazy[name].tags)
        return build(iter(leaves))

    def _transformed(self, arrays: dict[str, Any]) -> dict[str, Any]:
        """Applies a subclass's `transform_dag`, if it has one. dagplan itself needs none."""
        if type(self).transform_dag is _BasePytatoArrayContext.transform_dag:
            return arrays
        dag = self.transform_dag(pt.transform.deduplicate(pt.make_dict_of_named_arrays(arrays)))
        return {name: dag[name].expr for name in arrays}


class MPIDagplanArrayContext(DagplanArrayContext):
    """The context of one rank. All ranks of `mpi_communicator` must construct theirs together."""

    def __init__(
        self,
        mpi_communicator: Any,
        queue: object = None,
        *,
        allocator: object = None,
        mpi_base_tag: object = None,
        compile_trace_callback: Callable[[Any, str, Any], None] | None = None,
        **options: Unpack[Options],
    ) -> None:
        # Without this call, grudge would silently reduce over this rank alone.
        register_with_grudge(MPIDagplanArrayContext)
        super().__init__(compile_trace_callback=compile_trace_callback)
        self.mpi_communicator = mpi_communicator
        self._planner = Planner(options, mpi_communicator)
