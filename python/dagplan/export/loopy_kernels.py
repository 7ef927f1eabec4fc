"""Turns the kernel of a loopy call into C."""

import math
import re
from functools import lru_cache
from numbers import Integral
from typing import Any, NamedTuple

import loopy as lp
import numpy as np
from loopy.kernel.data import AxisTag
from loopy.target.opencl import opencl_symbol_mangler

from dagplan.errors import Error

_MAX_ELEMENTS_ON_STACK = 4096
_UNSIGNED_LIMITS = {"UINT_MAX": np.uint32, "ULONG_MAX": np.uint64}
_HEADERS = "".join(
    f"#include <{name}.h>\n" for name in ("float", "limits", "math", "stdbool", "stdint")
)


class CFunction(NamedTuple):
    source: str
    parameters: list[Any]
    """loopy's arguments and global temporaries, in the order of the C signature."""


def _sequential(kernel: Any) -> Any:
    """Replaces work-items by loops, which is right only if they pass nothing to each other."""
    parallel = [iname for iname in kernel.inames if kernel.iname_tags_of_type(iname, AxisTag)]
    arrays = {*kernel.arg_dict, *(t.name for t in kernel.temporary_variables.values() if t.shape)}
    shared = arrays & kernel.get_written_variables() & kernel.get_read_variables()
    if parallel and shared:
        raise Error(
            f"dagplan cannot express the loopy kernel '{kernel.name}', whose work-items may share"
            f" '{min(shared)}'; leave its inames untagged"
        )
    for iname in parallel:
        kernel = lp.untag_inames(kernel, iname, AxisTag)
    return kernel.copy(instructions=list(map(_without_barrier, kernel.instructions)))


def _without_barrier(statement: Any) -> Any:
    if not isinstance(statement, lp.BarrierInstruction):
        return statement
    return lp.NoOpInstruction(
        id=statement.id, depends_on=statement.depends_on, within_inames=statement.within_inames
    )


def _fits_stack(temporary: Any) -> bool:
    shape = temporary.storage_shape or temporary.shape
    fixed = all(isinstance(extent, Integral) for extent in shape)
    return fixed and math.prod(shape) <= _MAX_ELEMENTS_ON_STACK


def _large_temporaries(kernel: Any) -> list[str]:
    return [
        name
        for name, temporary in kernel.temporary_variables.items()
        if temporary.address_space != lp.AddressSpace.GLOBAL and not _fits_stack(temporary)
    ]


def _kernels(unit: Any) -> list[Any]:
    callables = unit.callables_table.values()
    return [each.subkernel for each in callables if isinstance(each, lp.CallableKernel)]


def _off_stack(unit: Any, entry: str) -> Any:
    """Moves large temporaries to the plan's scratch. Callees with any are inlined to allow that."""
    while callees := [k.name for k in _kernels(unit) if k.name != entry and _large_temporaries(k)]:
        unit = lp.inline_callable_kernel(unit, callees[0])
        unit = lp.merge([lp.make_program(k) for k in _kernels(unit) if k.name != callees[0]])
        unit = unit.with_entrypoints(entry)
    kernel = unit[entry]
    for name in _large_temporaries(kernel):
        kernel = lp.set_temporary_address_space(kernel, name, "global")
    return unit.with_kernel(kernel)


def _header_constant(kernel: Any, name: str) -> Any:
    """loopy's C target lacks constants such as HUGE_VAL, with which its own reductions start."""
    if name in _UNSIGNED_LIMITS:
        return lp.to_loopy_type(_UNSIGNED_LIMITS[name]), name
    return opencl_symbol_mangler(kernel, name)


def _for_plain_c(kernel: Any) -> Any:
    """Retargets a kernel to C, with dense row-major arrays, as when pytato inlines it."""
    args = [
        arg.copy(offset=0, dim_tags=None, order="C") if isinstance(arg, lp.ArrayArg) else arg
        for arg in kernel.args
    ]
    return _sequential(kernel).copy(
        args=args,
        state=lp.KernelState.INITIAL,
        target=lp.CTarget(),
        symbol_manglers=(*kernel.symbol_manglers, _header_constant),
    )


@lru_cache(maxsize=256)
def c_function(unit: Any, entry: str) -> CFunction:
    kernels = [lp.make_program(_for_plain_c(kernel)) for kernel in _kernels(unit)]
    try:
        # loopy's disk cache stores a kernel's manglers, but leaves them out of its key.
        with lp.CacheMode(False):
            unit = _off_stack(lp.merge(kernels).with_entrypoints(entry), entry)
            unit = lp.preprocess_kernel(unit)
            source = lp.generate_code_v2(unit).device_code()
    except (lp.LoopyError, NotImplementedError) as error:
        raise Error(f"loopy cannot write the kernel '{entry}' in C: {error!r}") from error
    signature = re.findall(rf"\bvoid {entry}\(([^)]*)\)", source)[-1]
    known = {**unit[entry].temporary_variables, **unit[entry].arg_dict}
    return CFunction(
        _HEADERS + source,
        [known[name] for name in re.findall(r"(\w+)\s*(?:,|$)", signature)],
    )
