# RUN: python3 %s %t
"""Kills, full disks and damaged files, with all ranks in one process.

With four ranks only every third system call and file is hit, unless there is a second argument.
"""

import errno
import re
import sys

from cases import FOLDER, Case, decoder, pde
from injection import EVERY, STEPS, FaultInjector

BACKGROUND = ("--checkpoint-budget", 1 << 20)

for make, ranks, flags in [
    (pde, 1, BACKGROUND),
    (decoder, 1, ()),
    (pde, 4, ()),
    (decoder, 4, BACKGROUND),
]:
    case = Case(make, ranks)
    case.plan(*flags)
    injector = FaultInjector(case)
    injector.check_order()
    stride = 1 if ranks == 1 or len(sys.argv) > 2 else 3
    injector.kill_everywhere(stride)
    injector.fail_everywhere(stride)
    injector.damage_everything(stride)

    manifest = (injector.start / "step-6/manifest.json").read_bytes()
    injector.damage("manifest.json", manifest.index(b"2,"), flipped=8)

    # A file system may have no way to sync a folder, but must sync files.
    injector.attempt({"kind": errno.EINVAL, "match": "fsync .\n", "at": "0+"}, status=0)
    assert case.steps() == [6, 8]
    injector.fail(errno.EINVAL, match="fsync ./.partial", at=0)

    # The run goes on after a failed save, and the disk stays full in the second case.
    done = case.restart(STEPS, EVERY, fault={"kind": errno.ENOSPC, "match": "write", "at": 0})
    assert "No space left" in done.stderr and case.entries() == ["step-6", "step-8"]
    assert (done.report["saves"], done.report["failed_saves"]) == (2, 1)
    full = {"kind": errno.ENOSPC, "match": "write", "at": "0+"}
    assert case.restart(STEPS, EVERY, fault=full, status=1).outputs == injector.unbroken
    assert not case.entries()

    done = injector.attempt({"kind": errno.EIO, "match": "rename ./step-3", "at": 0}, status=0)
    assert "not removed" in done.stderr and case.steps() == [3, 6, 8]

    # With nothing sound left, the run must not start over, now or at the next try.
    for manifest in case.saved.glob("*/manifest.json"):
        manifest.write_text("[]")
    case.refuses(STEPS, EVERY, "corrupt", "step-3", "step-6")

# Outputs reach the disk before they take an older file's place, and their names do afterwards.
case, log = Case(pde), FOLDER / "calls"
case.plan()
case.run(1, fault={"folder": case.folder, "log": log})
calls = re.sub(r"\.dagplan-\w+", "staging", log.read_text()).splitlines()
synced = ["fsync ./staging/new", "rename ./staging/new", "fsync .", "fsync ./out"]
assert [
    call
    for call in calls
    if call.startswith(("fsync", "rename ./staging/new")) and "new." not in call
] == synced, calls
broken = {"folder": case.folder, "kind": errno.EIO, "match": "fsync", "at": 0}
assert not case.run(1, fault=broken, status=1).outputs
late = case.run(1, fault={**broken, "at": 1})
assert late.outputs == case.run(1).outputs and "may undo the outputs" in late.stderr
