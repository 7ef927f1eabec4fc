# RUN: python3 %s %t
"""When a run saves, and what it will not resume."""

import errno
import fcntl
import os
import shutil

import numpy as np
from cases import Case, counter, decoder, named, pde, tool

for contract, edit, whole in [
    ({}, {}, False),
    ({"depends": "whole"}, {}, True),
    ({}, {"depends": "whole"}, True),
]:
    case = Case(counter, contract=contract)
    case.graphs[0]["states"][0] |= edit
    case.inputs[0]["add"] = np.array([1.0, 2, 3])
    case.plan()
    case.save(3, 2)
    assert case.steps() == [2] and case.resume(3, 2).report["resumed_from"] == 2
    case.inputs[0]["add"] = np.array([1.0, 7, 3])
    case.write().refuses(3, 2, "input_mismatch", "rank 0, input 'add'", "first 2 rows")
    for rows in ([1.0, 2, 4], [1.0, 2, 3, 4], [1.0, 2, 4, 5]):
        case.inputs[0]["add"] = np.array(rows)
        if whole:
            case.write().refuses(len(rows), 2, "input_mismatch", "'add'")
        else:
            case.write().run(len(rows), "--resume-from", case.saved)
            assert case.output("n2") == sum(rows)

case = Case(pde, 2)
case.plan()
case.save(4, 2)


def variant(make, like, change, ranks=2, plans=True):
    """The checkpoints of `like`, under a job whose last rank is changed."""
    other = Case(make, ranks)
    change(other.graphs[-1], other.inputs[-1])
    other.write()
    if plans:
        other.plan()
    else:
        other.plans = like.plans
    shutil.copytree(like.saved, other.saved)
    return other


def rename(name):
    def change(contents, inputs):
        named(contents["nodes"], name)["name"] = "renamed"
        inputs["renamed"] = inputs.pop(name)

    return change


def flip_a_bit(contents, inputs):
    inputs["speed"].view("uint8")[40] ^= 1


def shrink(contents, inputs):
    named(contents["nodes"], "speed")["shape"] = [1]
    inputs["speed"] = inputs["speed"][:1]


def make_constant(contents, inputs):
    named(contents["nodes"], "speed").update(op="constant", value=inputs["speed"].tolist())


moved = variant(pde, case, lambda g, inputs: inputs["probe"].fill(5), plans=False)
assert moved.resume(6, 2).outputs == moved.run(6).outputs
assert variant(pde, case, rename("probe")).resume(6, 2).report["resumed_from"] == 4
for change, plans, *words in [
    (flip_a_bit, False, "has changed"),
    (lambda g, inputs: inputs.pop("speed"), False, "missing"),
    (lambda g, inputs: inputs.update(speed=np.zeros(3)), False, "shape [3]"),
    (shrink, True, "float64[1]"),
    (make_constant, True, "missing from the plan"),
]:
    other = variant(pde, case, change, plans=plans)
    other.refuses(6, 2, "input_mismatch", "rank 1, input 'speed'", *words)
variant(pde, case, rename("speed")).refuses(6, 2, "input_mismatch", "'renamed'", "unknown")
variant(pde, case, lambda *_: None, ranks=3).refuses(6, 2, "schema_mismatch", "rank count")

cache = Case(decoder)
cache.plan()
cache.save(4, 2)


def retype(contents, inputs):
    named(contents["nodes"], "k")["dtype"] = "float32"


for change, word in [
    *(
        (lambda g, _, fields=fields: g["states"][0].update(fields), f"its {next(iter(fields))} is")
        for fields in [{"contents": "value"}, {"per_step": 2}, {"length": 1}]
    ),
    (lambda g, _: g["states"].pop(1), "no such name"),
    (lambda g, _: g["states"][0].update(name="keys"), "no such name"),
    (lambda g, _: named(g["nodes"], "k").update(shape=[40, 4]), "its shape is [40, 4]"),
    (retype, "its dtype is float32"),
    (lambda g, _: named(g["nodes"], "w").update(role="stream"), "its role is stream"),
]:
    variant(decoder, cache, change, ranks=1).refuses(6, 2, "schema_mismatch", word)
turned = variant(decoder, cache, lambda g, _: g["states"][0].update(axis=1), ranks=1)
turned.refuses(4, 2, "schema_mismatch", "its axis is 1")

cache.refuses(33, 2, "illegal_step", "room for 32")
cache.refuses(2, 2, "illegal_step", "ask for more steps")
assert "dir_in_use" in cache.save(6, 2, status=1).stderr
assert "dir_in_use" in cache.save(6, 2, "--resume-from", cache.saved / "step-2", status=1).stderr
lock = os.open(cache.saved, os.O_RDONLY)
fcntl.flock(lock, fcntl.LOCK_EX)
cache.refuses(6, 2, "dir_in_use", "locked")
# The lock that a live run holds does not block an export into the same folder.
tool("export", cache.saved, "-o", cache.saved / "exported")
shutil.rmtree(cache.saved / "exported")
os.close(lock)

# A run on another host is visible only by its lock on this file. A killed run leaves the file.
with (cache.saved / ".lock").open("w") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    cache.refuses(6, 2, "dir_in_use", "locked")

# A shorter run leaves later checkpoints alone. A run with other results sets the old one aside.
cache.resume(3, 2, "--checkpoint-keep", 1)
assert cache.steps() == [3, 4]
cache.inputs[0]["token"][3] += 1
full = {"kind": errno.ENOSPC, "match": "manifest", "at": 0}
cache.write().resume(4, 2, fault=full, status=1)
assert cache.entries() == ["step-3", "step-4"]
cache.resume(4, 2)
assert cache.entries() == ["step-3", "step-4", "superseded-step-4"]

manifest = cache.saved / "step-4/manifest.json"
sound = manifest.read_text()
for start, cause in [
    ('{"deep": ' + "[" * 10**6 + "]" * 10**6 + ",", "nested more than 64 deep"),
    ("{\0", "stops being JSON at byte 2"),
]:
    manifest.write_text(start + sound[1:])
    assert cause in tool("verify", cache.saved, status=1).stderr
manifest.write_text(sound.replace('"version": 2', '"version": 1e308'))
assert "version: expected an integer" in tool("verify", cache.saved, status=1).stderr
manifest.write_text(sound)
manifest.write_text(manifest.read_text().replace('"version": 2', '"version": 3, "novelty": 1'))
cache.refuses(6, 2, "unknown_version")
assert "unknown_version" in tool("verify", cache.saved, status=1).stderr
assert "no checkpoint" in cache.run(6, "--resume-from", cache.folder / "in", status=1).stderr
cache.saved = manifest
assert "not a folder" in cache.save(6, 2, status=1).stderr
for flags in (
    ["--resume"],
    ["--checkpoint", "x"],
    ["--checkpoint", "", "--checkpoint-every", 1],
    ["--checkpoint", "x", "--checkpoint-every", 0],
    ["--checkpoint", "x", "--checkpoint-every", 1, "--resume", "--resume-from", "y"],
):
    cache.run(2, *flags, status=2)

limits = {"before": {"min": 4, "multiple": 4}, "after": {"min": 2, "multiple": 3}, "at_end": True}
case = Case(counter, contract=limits)
case.plan()
for steps, every, expected in [(16, 9, [4, 16]), (31, 13, [4, 16, 28]), (11, 4, [8]), (3, 4, [])]:
    case.restart(steps, every, "--checkpoint-keep", 9)
    assert case.steps() == expected, (steps, every, case.steps())
assert "illegal_step" in case.restart(16, 3, status=1).stderr
case.restart(7, 4)
case.refuses(9, 4, "illegal_step", "5 steps would follow")

# SIGUSR1 comes while the first checkpoint is written.
signal = {"kind": "usr1", "match": "n.npy", "at": 0}
for contract, every, stop in [({}, 9, 10), (limits, 9, 16), ({"numerics": "same_split"}, 9, 18)]:
    case = Case(counter, contract=contract)
    case.plan()
    done = case.save(31, every, fault=signal)
    assert done.report["stopped"] and done.report["last_saved"] == stop, done.report
    assert not done.outputs and f"stopped after step {stop} of 31" in done.stderr
    if "numerics" in contract:
        case.refuses(31, 8, "split_mismatch", "checkpoint-every")
    assert not case.resume(31, every).report["stopped"] and case.output("n2") == 31 * 16
