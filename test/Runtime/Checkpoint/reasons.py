# RUN: python3 %s %t
"""Each reason why a plan cannot be checkpointed, and each graph that gets no plan."""

from cases import Case, counter, decoder, formula, named, pde, state
from graphs import array, node

NONE = ("--target", "none")


def expect(case, causes, *words, flags=NONE):
    derived = case.plan(*flags)
    reasons = derived.get("reasons", [])
    assert sorted(each["cause"] for each in reasons) == causes.split(), reasons
    assert ("layout" in derived) == (not causes)
    assert all(word in " ".join(each["message"] for each in reasons) for word in words), reasons


def changed(make, change, ranks=1, **arguments):
    case = Case(make, ranks, **arguments)
    for contents in case.graphs:
        change(contents)
    return case


def listing(*params, **fields):
    return {"states": [{"param": name, "contents": "value"} | fields for name in params]}


expect(changed(pde, lambda g: g.pop("states")), "no_state")
undeclared = changed(pde, lambda g: g["states"][0].pop("contents"), ranks=3)
expect(undeclared, "state_undeclared", "ranks 0-2: state 'u'")
expect(changed(pde, lambda g: g["outputs"].update(old2="old")), "state_never_written", "'old'")
expect(changed(counter, lambda g: g["kernels"]["f"].pop("checkpoint")), "kernel_undeclared", "'f'")
for contract, causes, *words in [
    ({}, ""),
    ({"hidden_state": True}, "kernel_hidden_state"),
    (listing("a"), "state_param_undeclared", "node 'call'", "state 'n' as 'c'"),
    (listing("a", "c", storage={"paged": 8}), "state_param_undeclared " * 2, "pages of 8"),
    (listing("a", "b", "c"), "state_param_invalid", "'b'"),
    (listing("a", "c", contents="prefix"), "state_layout " * 2),
    ({"numerics": "tolerance"}, "state_not_exact", "state 'n'"),
    ({"before": {"min": 2**63 - 1, "multiple": 2}}, "no_legal_step"),
    ({"before": {"min": 2**62}, "after": {"min": 2**62}}, "no_legal_step"),
]:
    expect(Case(counter, contract=contract), causes, *words)
narrow = changed(counter, lambda g: g["kernels"]["f"]["params"][0].update(dtype="float32"))
expect(narrow, "state_layout", "float32[]")
coprime = Case(counter, 2)
for rank, contents in enumerate(coprime.graphs):
    contents["kernels"]["f"]["checkpoint"]["after"] = {"multiple": 2**40 + rank}
expect(coprime, "no_legal_step")

# Only the contract of the selected implementation counts.
case = Case(counter)
kernel = case.graphs[0]["kernels"]["f"]
source = 'extern "C" __global__ ' + kernel["source"]
kernel["cuda"] = {"source": source, "entry": "f", "grid": [1], "block": [1]}
expect(case, "")
expect(case, "kernel_undeclared", "(cuda)", flags=("--target", "cuda"))
kernel["cuda"]["checkpoint"] = kernel.pop("checkpoint")
expect(case, "kernel_undeclared", "(c)")
expect(case, "", flags=("--target", "cuda"))


def leak(nodes, ranks=1, into="u2"):
    """`probe` is output_only, and `nodes` end in "leak", which the last rank's `into` reads."""
    case = changed(pde, lambda g: named(g["nodes"], "probe").update(role="output_only"), ranks)
    for contents, own in zip(case.graphs, nodes, strict=True):
        contents["nodes"] += own
    if into:
        named(case.graphs[-1]["nodes"], into)["args"].append("leak")
    return case


first = node("leak", "index", "probe", index=[0])
expect(leak([[first]], into=None), "")
expect(leak([[first]]), "input_reaches_state", "input 'probe'", "node 'leak'", "state 'u'")
twin = array("probe", [2], "int32", role="output_only") | {"id": "twin"}
expect(leak([[twin, first | {"args": ["twin"]}]]), "input_reaches_state")
ends = {"tag": "t", "shape": [2], "dtype": "int32"}
for data, passed, causes in [("speed", "probe", "input_reaches_state"), ("probe", "speed", "")]:
    hop = node("hop", "send", data, passed, dest=0, tag="t")
    back = node("back", "recv", source=0, **ends)
    back |= {"shape": [24], "dtype": "float64"} if data == "speed" else {}
    expect(leak([[hop, back, first | {"args": ["hop"]}]]), causes)
relay = [
    [node("out", "send", "probe", dest=1, tag="t")],
    [node("in", "recv", source=0, **ends), node("on", "send", "in", dest=2, tag="t")],
    [node("in", "recv", source=1, **ends), first | {"args": ["in"]}],
]
expect(leak(relay, 3), "input_reaches_state", "rank 0: input 'probe'", "'out'", "of rank 2")
expect(leak(relay, 3, into=None), "")

# A kernel that only reads a state is still taken to pass its arguments to it.
case = Case(counter)
contents = case.graphs[0]
contents["nodes"] += [
    array("probe", [], role="output_only"),
    node("look", "extern", "n", "probe", kernel="f"),
    node("y", "result", "look") | {"name": "c"},
]
expect(case, "")
contents["outputs"]["y"] = "y"
expect(case, "input_reaches_state", "node 'look'")

# Three faults are all reported, and stop only the checkpoints.
case = Case(counter, contract={"hidden_state": True})
contents = case.graphs[0]
contents["nodes"] += [array("m", []), array("dt", [], role="output_only")]
contents["nodes"].append(formula("m2", ["+", "$0", "$1"], "m", "dt"))
contents["outputs"]["m2"] = "m2"
contents["states"].append(state("m", None, init="zeros"))
case.inputs[0]["dt"] = 0.5
causes = "input_reaches_state kernel_hidden_state state_undeclared"
expect(case, causes, flags=())
case.run(4)
assert (case.output("n2"), case.output("m2")) == (10, 2)
message = case.save(4, 2, status=1).stderr
assert all(cause in message for cause in causes.split()) and not case.saved.exists()


def refused(case, *words, flags=(), status=1):
    message = case.plan(*NONE, *flags, status=status)
    assert all(word in message for word in words) and not case.plans[0].exists(), message


for fields, word in [
    ({"axis": 2}, "axis 2"),
    ({"axis": -3}, "axis -3"),
    ({"axis": "0"}, "axis must be an integer"),
    ({"contents": "suffix"}, "suffix"),
    ({"length": 33}, "capacity of 32"),
    ({"per_step": 0}, "per_step"),
    ({"perstep": 2}, "unknown field 'perstep'"),
    ({"storage": {"paged": 0}}, "storage"),
    ({"depends": "all"}, "depends"),
]:
    case = changed(decoder, lambda g, fields=fields: g["states"][0].update(fields))
    refused(case, "invalid_graph", "state 'k'", word)
for contract, word in [
    ({"atend": True}, "unknown field 'atend'"),
    ({"at_end": 1}, "true or false"),
    (listing("a", "c", "a"), "'a' is listed twice"),
    ({"before": {"min": 0}}, "min is 0"),
    ({"after": {"multiple": 0}}, "multiple is 0"),
    ({"numerics": "close"}, "numerics"),
]:
    refused(Case(counter, contract=contract), "invalid_graph", "kernel 'f'", word)
refused(changed(pde, lambda g: g["nodes"].append(node("x", "fft", "u"))), "invalid_graph")
refused(changed(pde, lambda g: g["states"][1].update(input="u")), "state_overlap")
refused(Case(pde), "invalid_option", flags=("--checkpoint-budget", 0), status=2)
