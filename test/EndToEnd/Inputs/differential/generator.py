"""From a seed to a case: a program of some family, then its states, ranks and target."""

import shutil
from dataclasses import replace
from pathlib import Path

import graphs
import numpy as np
from choices import CPUS, IS_EMULATED, STRATEGIES

from .cases import Case
from .exactness import is_exact
from .families import FAMILIES, panels, schedules, time_steps
from .fuzzer import Fuzzer
from .large import contractions, sums_along_memory, thin_products, transposes, wavefronts
from .structured import common_terms, kronecker_products, tensors
from .values import harden
from .volumes import deposits, finite_volumes, halos, lattices

# So small that the arrays of a test spread over the GPUs.
PAGE_BYTES = 256
# The stand-in interprets its kernels, so it gets only the families with smaller arrays.
FOR_CPU = panels, tensors, wavefronts, contractions, thin_products, sums_along_memory, transposes
FOR_CPU += finite_volumes, halos, lattices, deposits, kronecker_products, common_terms
PLUGINS = Path(shutil.which("dagplan-run")).parents[1] / "lib"
MPIS = [name for name in ("openmpi", "mpich") if (PLUGINS / f"libdagplan-mpi-{name}.so").exists()]


def draw_target(f, gpu_chance):
    options = {"strategy": f.pick("auto", *STRATEGIES)}
    if not f.chance(gpu_chance) or IS_EMULATED:
        return options | {"cpu": f.pick(CPUS[0], *CPUS)}
    options |= {"target": "cuda", "gpu-arch": f.pick("sm_75", "sm_80", "sm_90")}
    if devices := f.pick(None, None, "2", "4", "2,2"):
        options |= {"devices": devices, "page-bytes": PAGE_BYTES * f.pick(1, 4, 16)}
    return options


def add_time(f):
    """Feeds some results back to inputs, and makes streams of others."""
    carried = {state["input"] for state in f.b.graph.states}
    for x in f.data:
        name = x.node.get("name")
        fits = [y for y in f.pool[1:] if (y.shape, y.value.dtype) == (x.shape, x.value.dtype)]
        if name is None or name in carried:
            continue
        if fits and f.chance(0.6):
            f.b.state(x, f.pick(*fits), **f.pick({}, {}, {}, {"init": "zeros"}))
        elif f.chance(0.2):
            x.node["role"] = "stream"
            f.b.inputs[name] = np.stack([np.roll(x.value, k) for k in range(4)])


def tile(f, shape):
    return {"tile": [f.pick(1, 2, 4, 8, max(n, 1)) for n in shape]}


def deal_out(f, nodes):
    """Runs of nodes go to random ranks, so that any edge may become a message."""
    count, rank, ranks = f.between(2, 5), 0, {}
    shared = {}
    for node in nodes:
        if f.chance(0.45):
            rank = f.between(0, count - 1)
        is_result = node["op"] == "result"
        node["rank"] = ranks[node["id"]] = ranks[node["args"][0]] if is_result else rank
        if shape := node.get("shape"):
            # Equal tiles at both ends of a message spare the conversions.
            usual = shared.setdefault(tuple(shape), tile(f, shape))
            layouts = [usual, usual, usual, tile(f, shape), "dense"]
            if f.chance(0.4):
                node["layout"] = f.pick(*layouts)
            for field, chance in ("staging", 0.4), ("arrival", 0.4):
                if f.chance(chance):
                    node[field] = {str(peer): f.pick(*layouts) for peer in range(count)}
    options = {"partition": f.pick("overlap", "overlap", "pytato")}
    return options | f.pick({}, {}, {"coalesce-bytes": f.pick(0, 600)}, {"relay-fanout": 1})


def broadcast(f, graph):
    """An array for several peers is staged once for each layout, and may be relayed."""
    node = f.pick(*(node for node in graph.nodes if "shape" in node))
    like = {"op": "map", "args": [node["id"]], "expr": "$0", "shape": node["shape"]}
    for rank in range(max(node["rank"] for node in graph.nodes) + 1):
        name = graph.outputs[f"copy{rank}"] = f"copy{rank}"
        graph.nodes.append(like | {"id": name, "dtype": node["dtype"], "rank": rank})


def place(f, nodes):
    if arrays := [node for node in nodes if node.get("shape") and "layout" not in node]:
        node = f.pick(*arrays)
        entries = ["whole"] * len(node["shape"])
        entries[f.random.randrange(len(entries))] = f.pick("blocked(0)", "block_cyclic(0,3)")
        node["placement"] = ",".join(entries)


def draw_launch(f, case):
    nodes = case.graph.nodes
    if any(node.get("rank") for node in nodes):
        if f.chance(0.25):
            case.settings["apart"] = 1
            for node in nodes:
                node.pop("staging", None)
        if f.chance(0.12) and not IS_EMULATED:
            case.settings["mpi"] = f.pick(*MPIS)
    if case.steps > 1 and can_checkpoint(case.graph) and f.chance(0.4):
        case.settings["resume"] = f.between(1, case.steps - 1)
        case.options.update(f.pick({}, {"checkpoint-budget": 1 << 22}))


def can_checkpoint(graph):
    """A node must write each state. A call's result need not, since it may be the argument."""
    nodes = {node["id"]: node for node in graph.nodes}
    ends = [(state["input"], nodes[graph.outputs[state["output"]]]) for state in graph.states]
    are_written = all(end["op"] != "result" and end.get("name") != name for name, end in ends)
    return graph.states and are_written and not graph.kernels


def generate(seed):
    f = Fuzzer(graphs.Builder(), seed)
    (family,) = f.random.choices(list(FAMILIES), FAMILIES.values())
    options = draw_target(f, 0 if family in FOR_CPU else 0.33)
    is_large = f.chance(0.4 if family in (schedules, time_steps) else 0.1)
    f.max_size = [[6_000, 100_000], [1_500, 6_000]]["target" in options][is_large]
    family(f)
    if f.chance(0.25):
        add_time(f)

    case = Case(f.b.graph, f.b.inputs, options, {"threads": f.pick(1, 1, 2, 3, 5)}).changed()
    nodes = case.graph.nodes
    # A second step meets what the first left in memory.
    longer = replace(case, settings=case.settings | {"steps": f.between(2, 4)})
    if f.chance(0.95 if case.graph.states else 0.25) and (f.is_bitwise or is_exact(longer)):
        case = longer
    if f.chance(0.18):
        options |= deal_out(f, nodes)
        # It makes any node an output, and a library function need not have NumPy's bits.
        if f.chance(0.3) and not f.is_bitwise:
            broadcast(f, case.graph)
    if options.get("devices") in ("2", "4") and f.chance(0.4):
        place(f, nodes)
    extents = [n for node in nodes for n in node.get("shape", [])]
    if extents and f.chance(0.05):
        case.settings["size"] = f.pick(*extents)
    for name, value, chance in ("runner", 1, 0.05), ("squeeze", 0.8, 0.04), ("reversed", 1, 0.1):
        if f.chance(chance):
            case.settings[name] = value
    if IS_EMULATED:
        case.settings["runner"] = 1
    draw_launch(f, case)
    if f.is_bitwise:
        return replace(case, settings=case.settings | {"values": "arbitrary"})
    return harden(f, case) if f.chance(0.6) else case
