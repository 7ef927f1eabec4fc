"""Presents a loaded plan as a Python callable."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from dagplan import _array, _core, checkpoints
from dagplan.arrays import ArraySpec, as_input
from dagplan.errors import ArgumentError, NotFiniteError, did_you_mean, reason_of
from dagplan.gpus import GpuArray, borrow_memory, gpu_of, on_host, uploaded_once
from dagplan.options import PathLike, encode_path
from dagplan.shares import NodeShares
from dagplan.watch.activity import Activity, Kind, observers

# These values come from the C API's DagplanRole.
_STREAM, _STATE = 1, 2


def _specs(ports: Sequence[tuple[str, list[int], str, int]]) -> dict[str, ArraySpec]:
    return {name: ArraySpec(tuple(shape), np.dtype(dtype)) for name, shape, dtype, _ in ports}


def _value_if_on_gpu(argument: Any) -> Any:
    """Returns the value of any library's array on a GPU, and any other argument itself."""
    # Asking a lazy array for its GPU evaluates it.
    if type(argument) is np.ndarray or gpu_of(argument) is None:
        return argument
    if isinstance(argument, _array.Handle):
        return _array.value(argument)
    memory, layout = borrow_memory(argument)
    if layout is None:
        return memory
    shape, strides, first = layout
    steps = [stride * memory.dtype.itemsize for stride in strides]
    return np.lib.stride_tricks.as_strided(on_host(memory)[first:], shape, steps)


class Function:
    """Each call is one step of the plan. Calls from several threads take turns.

    `inputs` and `outputs` describe the arrays, `states` names the inputs that may be left out
    once they have a value, and `report` is what `dagplan plan --json` prints, if it was planned
    in this process.
    """

    def __init__(self, job: _core.Job, folder: Path, report: dict[str, Any] | None = None) -> None:
        self._job = job
        self._is_on_gpu = job.is_on_gpu
        self._folder = folder.absolute()
        self._shares = NodeShares(folder if job.profiles else None)
        self._ports = job.inputs()
        self.inputs = _specs(self._ports)
        self.outputs = _specs(job.outputs())
        self.states = frozenset(name for name, _, _, role in self._ports if role == _STATE)
        self.report = report or {}

    def __call__(
        self, arrays: Mapping[str, Any] | None = None, /, **named: Any
    ) -> dict[str, NDArray[Any]]:
        """Runs one step. It takes the inputs by name, and returns new arrays.

        If any input of a CUDA plan is a `dagplan.Array` on a GPU, the results are such arrays too.
        """
        try:
            if arrays is not None:
                named = self._merge(arrays, named)
            if named.keys() != self.inputs.keys():
                self._check_names(named)
            results = self._step(list(map(named.get, self.inputs)))
        except BaseException as error:
            self._abandon(error)
            raise
        return dict(zip(self.outputs, results, strict=True))

    def call(self, arguments: Sequence[Any]) -> list[NDArray[Any]]:
        """Runs one step, with arrays in the order of `inputs` and `outputs`. None keeps a state."""
        try:
            if len(arguments) != len(self._ports):
                raise ArgumentError(f"expected {len(self._ports)} inputs, found {len(arguments)}")
            return self._step(arguments)
        except BaseException as error:
            self._abandon(error)
            raise

    def run(
        self,
        arrays: Mapping[str, Any] | None = None,
        /,
        *,
        steps: int,
        **options: Unpack[checkpoints.CheckpointOptions],
    ) -> checkpoints.Run:
        """Steps until `steps` are done, and saves, resumes and reports as `dagplan run` does."""

        def arguments() -> list[Any]:
            named = self._merge({} if arrays is None else arrays, {})
            self._check_names(named)
            return list(map(named.get, self.inputs))

        with Activity(Kind.RUNNING, plan=self, has_own_status=bool(options.get("status_dir"))):
            return checkpoints.run(self._job, arguments, self._convert, steps, options)

    def traffic(self) -> dict[str, dict[str, float]]:
        """Returns the count, bytes and seconds of the messages and copies of all steps so far."""
        rank = self._run_report()
        kinds = "sent", "received", "copied", "converted", "downloaded", "uploaded"
        return {kind: rank[kind] for kind in kinds if kind in rank}

    def profile(self, *, roofline: bool = True) -> list[dict[str, Any]]:
        """Returns the mean time of each action, as `dagplan run --profile --json` lists them.

        Each group also has `nodes`, which divides its time among the graph's nodes. Its
        `roofline` needs a measurement of the machine's peaks, which takes a moment the first time.
        """
        if not self._job.profiles:
            raise ArgumentError("the function was made without profile=True")
        rank = self._run_report(with_peaks=roofline)
        self._shares.add_to(rank)
        actions: list[dict[str, Any]] = rank["actions"]
        return actions

    def explain(self, page: PathLike) -> None:
        """Writes the plan's page of `dagplan explain --html`, with the times of any profile."""
        from dagplan import _planner

        if not self._folder.exists():
            raise ArgumentError("the plan's folder is gone; keep it by planning with keep=")
        times = self._job.report(with_peaks=True) if self._job.profiles else None
        _planner.explain(os.fsencode(self._folder), times, None, encode_path(page))

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join(f"{name}: {spec}" for name, spec in specs.items())
            for specs in (self.inputs, self.outputs)
        )
        return f"<dagplan.Function ({inputs}) -> ({outputs})>"

    def _step(self, arguments: Sequence[Any]) -> list[Any]:
        if self._is_on_gpu:
            values = list(map(_value_if_on_gpu, arguments))
            if on_gpu := [arguments[k] for k, x in enumerate(values) if isinstance(x, GpuArray)]:
                is_lazy = any(isinstance(each, _array.Handle) for each in on_gpu)
                return list(map(_array.data if is_lazy else on_host, self._values(values, ())))
            arguments = values
        if not observers:
            return self._job.call(arguments, self._convert)
        with Activity(Kind.RUNNING, plan=self):
            return self._job.call(arguments, self._convert)

    def _values(self, arguments: list[Any], fixed: Iterable[int]) -> list[Any]:
        """Runs a step for lazy arrays, whose values stay where the plan computes them.

        The arguments at the positions `fixed` never change, so a GPU keeps its copies of them.
        """
        try:
            call: Callable[..., list[Any]] = self._job.call
            if self._is_on_gpu:
                call = self._job.call_on_gpu
                for k in fixed:
                    arguments[k] = uploaded_once(self._job, k, arguments[k])
            if not observers:
                return call(arguments, self._convert)
            with Activity(Kind.RUNNING, plan=self):
                return call(arguments, self._convert)
        except BaseException as error:
            self._abandon(error)
            raise

    def _run_report(self, with_peaks: bool = False) -> Any:
        return json.loads(self._job.report(with_peaks))["ranks"][0]

    def _abandon(self, error: BaseException) -> None:
        """Tells the other ranks of `error`. They would otherwise wait for messages forever."""
        # A step that fails the check has ended on all ranks.
        if not isinstance(error, NotFiniteError):
            self._job.abandon(reason_of(error))

    def _convert(self, index: int, value: Any) -> NDArray[Any]:
        name, _, _, role = self._ports[index]
        return as_input(name, _value_if_on_gpu(value), self.inputs[name], role == _STREAM)

    @staticmethod
    def _merge(arrays: Mapping[str, Any], named: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(arrays, Mapping):
            raise ArgumentError("inputs are given by name, as in f(x=array)")
        if twice := named.keys() & arrays.keys():
            raise ArgumentError(f"input '{min(twice)}' is given twice")
        return {**arrays, **named}

    def _check_names(self, named: Mapping[str, Any]) -> None:
        for name in named:
            if name not in self.inputs:
                hint = did_you_mean(name, self.inputs)
                raise ArgumentError(f"there is no input '{name}' among {list(self.inputs)}{hint}")
        for name, spec in self.inputs.items():
            if name not in named and name not in self.states:
                raise ArgumentError(f"input '{name}' ({spec}) is missing")
