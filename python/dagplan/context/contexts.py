"""Implements arraycontext's interface on dagplan, for one process and for one rank of many."""

from collections.abc import Callable, Sequence
from typing import Any, Self, Unpack

import numpy as np
import pytato as pt
from arraycontext import ArrayContext, with_array_context

from dagplan import _array
from dagplan.array import reductions
from dagplan.array.core import Array
from dagplan.array.dispatch import keep_tensors
from dagplan.array.values import as_array, protected
from dagplan.context.compiled import CompiledFunction, replace_pytato
from dagplan.context.containers import builder, flatten, group_arrays, with_group_arrays
from dagplan.context.frozen import FrozenArray
from dagplan.context.namespace import Namespace
from dagplan.context.to_pytato import teach_pytato
from dagplan.errors import Error
from dagplan.lazy.from_pytato import from_pytato
from dagplan.lazy.planner import Planner
from dagplan.libraries import adapt_solvers, register_with_grudge
from dagplan.options import ProgramOptions
from dagplan.saving import defaults
from dagplan.saving.checkpointer import Checkpointer
from dagplan.saving.unchanged import wrap_advance_state

_ARRAYS = (Array, FrozenArray, pt.Array)


def _thawed(array: Any) -> Array:
    """Returns a new array, so that no write to it reaches what a library has memoized."""
    return array.copy() if isinstance(array, Array) else as_array(array)


def _frozen(array: Any) -> FrozenArray:
    if isinstance(array, FrozenArray):
        return array
    value = _array.value(array)
    assert value is not None
    if isinstance(value, np.ndarray) and value.flags.writeable:
        value = protected(value)
    return FrozenArray(value, array.axes, array.tags)


class DagplanArrayContext(ArrayContext):  # type: ignore[misc]
    """A lazy array context that runs on dagplan. The manual lists its `options`.

    `queue` and `allocator` are ignored, so that it can take the place of an OpenCL context.
    """

    array_types = _ARRAYS
    # The libraries would otherwise write in place through loopy, which is slower than what fuses.
    permits_inplace_modification = False
    permits_advanced_indexing = supports_nonscalar_broadcasting = True

    def __init__(
        self,
        queue: object = None,
        allocator: object = None,
        *,
        compile_trace_callback: Callable[[Any, str, Any], None] | None = None,
        **options: Unpack[defaults.ContextOptions],
    ) -> None:
        if hasattr(self, "transform_dag"):
            raise Error(
                f"{type(self).__name__} defines transform_dag, but the context makes no pytato DAG;"
                " remove the method, or transform a DAG yourself and give it to dagplan.compile"
            )
        super().__init__()
        teach_pytato()
        adapt_solvers()
        keep_tensors()
        self._compile_trace_callback = compile_trace_callback or (lambda *_: None)
        self._planner = self._create_planner(defaults.without_own(options))
        self._planner.offer()
        self._checkpoint_options = defaults.of_process | defaults.checked(options)
        if defaults.names_checkpoints(self._checkpoint_options):
            wrap_advance_state()
        defaults.request.make(self._checkpoint_options, getattr(self, "mpi_communicator", None))

    def _create_planner(self, options: ProgramOptions) -> Planner:
        return Planner(options)

    def _get_fake_numpy_namespace(self) -> Namespace:
        return Namespace(self)

    def clone(self) -> Self:
        """Returns another context, which shares this one's plans."""
        clone = object.__new__(type(self))
        # Libraries memoize thawed arrays on their context, and those belong to it alone.
        clone.__dict__ = {key: item for key, item in vars(self).items() if "_memoize" not in key}
        clone.np = clone._get_fake_numpy_namespace()
        return clone

    def checkpointer(self, folder: Any = None, **options: Any) -> Checkpointer:
        """Returns a `Checkpointer` that has the communicator and the options of this context."""
        saver = Checkpointer(folder, comm=getattr(self, "mpi_communicator", None), **options)
        return saver._inherit(self._checkpoint_options, self._planner.evaluate)

    def from_numpy(self, array: Any) -> Any:
        return with_array_context(self._map("from_numpy", as_array, array, (np.ndarray,)), self)

    def to_numpy(self, array: Any) -> Any:
        return with_array_context(
            self._evaluated("to_numpy", array, lambda a: _frozen(a).get()), None
        )

    def freeze(self, array: Any) -> Any:
        return with_array_context(self._evaluated("freeze", array, _frozen), None)

    def thaw(self, array: Any) -> Any:
        return with_array_context(self._map("thaw", _thawed, array), self)

    def freeze_thaw(self, array: Any) -> Any:
        return with_array_context(self._evaluated("freeze_thaw", array, _thawed), self)

    def tag(self, tags: Any, array: Any) -> Any:
        return self._map("tag", lambda leaf: leaf.tagged(tags), array)

    def tag_axis(self, iaxis: int, tags: Any, array: Any) -> Any:
        return self._map("tag_axis", lambda leaf: leaf.with_tagged_axis(iaxis, tags), array)

    def outline(self, f: Callable[..., Any], *, id: Any = None, tags: Any = ()) -> Any:
        """Returns `f`. Tracing it again is cheap, and the planner would inline it anyway."""
        return f

    def compile(self, f: Callable[..., Any]) -> CompiledFunction:
        return CompiledFunction(self, f)

    def einsum(
        self, spec: str, *args: Any, arg_names: Sequence[str] | None = None, tagged: Any = ()
    ) -> Any:
        result = reductions.einsum(spec, *args)
        return result.tagged(tagged) if tagged else result

    def call_loopy(self, t_unit: Any, **kwargs: Any) -> Any:
        bindings = {
            name: self._map("call_loopy", as_array, kwargs[name]) for name in sorted(kwargs)
        }
        call = pt.loopy.call_loopy(t_unit, bindings, t_unit.default_entrypoint.name)
        return dict(zip(call, from_pytato([call[name] for name in call]), strict=True))

    def sparse_matmul(self, x1: Any, x2: Any) -> Any:
        parts = list(map(as_array, (x1.elem_values, x1.elem_col_indices, x1.row_starts)))

        def multiply(leaf: Any) -> Array:
            if leaf.shape[:1] != x1.shape[1:]:
                raise ValueError(
                    f"a matrix of shape {x1.shape} cannot multiply one of {leaf.shape}"
                )
            return _array.csr_matmul([*parts, as_array(leaf)])

        return self._map("sparse_matmul", multiply, x2)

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
        replace_pytato(leaves)
        return leaves, build

    def _map(
        self,
        caller: str,
        convert: Callable[[Any], Any],
        container: Any,
        types: tuple[type, ...] = _ARRAYS,
    ) -> Any:
        if type(container) in types and getattr(container, "dtype", None) != "O":
            return convert(container)
        if Array in types and (arrays := group_arrays(container)) is not None:
            return with_group_arrays(container, map(convert, arrays))
        leaves, build = self._leaves(caller, container, types)
        return build(convert(leaf) if isinstance(leaf, types) else leaf for leaf in leaves)

    def _evaluated(self, caller: str, container: Any, convert: Callable[[Any], Any]) -> Any:
        """Evaluates all arrays with one plan, and then converts each."""
        try:
            leaves, build = self._leaves(caller, container, _ARRAYS)
        except BaseException as error:
            given: list[Any] = []
            flatten(container, given)
            self._planner.record_failed_freeze(given, error)
            raise
        self._planner.evaluate([leaf for leaf in leaves if isinstance(leaf, Array)])
        return build(convert(leaf) if isinstance(leaf, _ARRAYS) else leaf for leaf in leaves)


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
        **options: Unpack[defaults.ContextOptions],
    ) -> None:
        # Without this call, grudge would silently reduce over this rank alone.
        register_with_grudge(MPIDagplanArrayContext)
        self.mpi_communicator = mpi_communicator
        super().__init__(compile_trace_callback=compile_trace_callback, **options)

    def _create_planner(self, options: ProgramOptions) -> Planner:
        return Planner(options, self.mpi_communicator)
