#!/usr/bin/env python3
"""Times whole solvers on dagplan's array context, and on the OpenCL and JAX ones.

It needs the illinois-ceesd forks and mirgecom (see docs/guides/array-context.md), PoCL and JAX.
Each side runs in a process of its own with empty caches, and may use every core. "First step"
counts from the start of that process, so imports and mesh generation are in it. The final states
must agree.
"""

import argparse
import os
import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

CELLS = {"wave": 16, "navier_stokes": 12}
SIDES = ("dagplan", "fusion", "jax", "numpy")


def make_context(side: str) -> Any:
    import arraycontext

    if side == "dagplan":
        from dagplan import DagplanArrayContext

        return DagplanArrayContext()
    if side == "fusion":
        import pyopencl.tools
        from meshmode.array_context import FusionContractorArrayContext

        queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
        pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
        return FusionContractorArrayContext(queue, allocator=pool)
    if side == "jax":
        import jax

        jax.config.update("jax_enable_x64", True)
        return arraycontext.PytatoJAXArrayContext()
    return arraycontext.NumpyArrayContext()


def run_side(side: str, solver: str, cells: int, steps: int) -> dict[str, Any]:
    import solvers
    from arraycontext import rec_map_array_container

    actx = make_context(side)
    step, state, dt, _ = getattr(solvers, solver)(actx, cells)
    step, state = actx.compile(step), actx.freeze_thaw(state)
    clocks = []
    for k in range(steps):
        state = step(k * dt, dt, state)
        if side == "fusion":
            actx.queue.finish()
        # The compilers that a side starts count as its time.
        children = os.times()
        cpu = time.process_time() + children.children_user + children.children_system
        clocks.append((time.time(), cpu))
    fields: list[Any] = []

    def keep(array: Any) -> Any:
        fields.append(actx.to_numpy(array))
        return array

    rec_map_array_container(keep, state)
    return {"clocks": clocks, "state": np.stack(fields)}


def measure(side: str, solver: str, cells: int, steps: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        caches = dict.fromkeys(("XDG_CACHE_HOME", "POCL_CACHE_DIR", "DAGPLAN_CACHE"), folder)
        result = Path(folder, "result")
        command = [sys.executable, "-O", "-Wignore", __file__, solver, "--sides", side]
        command += ["--cells", str(cells), "--steps", str(steps), "--child", str(result)]
        start = time.time()
        subprocess.run(command, env=os.environ | caches, check=True)
        run = pickle.loads(result.read_bytes())
    wall, cpu = zip(*run["clocks"], strict=True)

    def per_step(clock: tuple[float, ...]) -> float:
        return 1e3 * statistics.median(b - a for a, b in zip(clock, clock[1:], strict=False))

    figures = (wall[0] - start, cpu[0], per_step(wall), per_step(cpu))
    return {"figures": figures, "state": run["state"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solver", choices=CELLS)
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=SIDES[:3])
    parser.add_argument("--cells", type=int, help="along an edge of the cube; each is 6 elements")
    parser.add_argument("--steps", type=int, default=11)
    parser.add_argument("--child", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.steps < 2:
        parser.error("--steps must be at least 2")
    case = options.solver, options.cells or CELLS[options.solver], options.steps
    if options.child:
        options.child.write_bytes(pickle.dumps(run_side(options.sides[0], *case)))
        return

    print(f"{options.solver}, {6 * case[1] ** 3} elements; in brackets, times the first side")
    headings = ("first step, s", "its CPU, s", "later step, ms", "its CPU, ms")
    print(f"{'':8}", *(f"{heading:>17}" for heading in headings))
    first = None
    for side in options.sides:
        run = measure(side, *case)
        first = first or run
        error = abs(run["state"] - first["state"]).max() / abs(first["state"]).max()
        if not error < 1e-10:
            raise SystemExit(f"{side} differs from {options.sides[0]} by {error:.1e}")
        pairs = zip(run["figures"], first["figures"], strict=True)
        print(f"{side:8}", *(f"{f'{x:.1f} ({x / base:.1f})':>17}" for x, base in pairs), flush=True)


if __name__ == "__main__":
    main()
