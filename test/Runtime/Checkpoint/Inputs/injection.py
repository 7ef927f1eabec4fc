"""Injects faults into a save, and checks that the resumed run ends like an unbroken one."""

import errno
import re
import shutil

from cases import files_in, tool

STEPS, EVERY = 8, 3


class FaultInjector:
    """The last save, of step 8, is the one that is hit. It follows those of 3 and 6."""

    def __init__(self, case):
        self.case = case
        self.unbroken = case.run(STEPS).outputs
        case.restart(6, EVERY)
        self.start = case.folder / "start"
        shutil.rmtree(self.start, ignore_errors=True)
        case.saved.rename(self.start)
        log = case.folder / "log"
        log.unlink(missing_ok=True)
        assert self.attempt({"log": log}, status=0).outputs == self.unbroken
        self.finished = files_in(case.saved)
        self.calls = re.sub(r"\.partial-step-(\d+)-\d+", r"partial\1", log.read_text()).splitlines()

    def attempt(self, fault, status):
        shutil.rmtree(self.case.saved, ignore_errors=True)
        shutil.copytree(self.start, self.case.saved)
        return self.case.resume(STEPS, EVERY, fault=fault, status=status)

    def recovers(self, step=6):
        done = self.case.resume(STEPS, EVERY, fault={"kind": "none"})
        assert done.outputs == self.unbroken and done.report["resumed_from"] == step
        return done

    def check_order(self):
        calls, ranks = self.calls, len(self.case.graphs)
        manifest = calls.index("open ./partial8/manifest.json")
        for name in (name[7:] for name in self.finished if name.startswith("step-8/rank")):
            written = max(k for k, call in enumerate(calls) if call == f"write ./partial8/{name}")
            folder = calls.index(f"fsync ./partial8/{name.split('/')[0]}")
            assert written < calls.index(f"fsync ./partial8/{name}") < folder < manifest
        assert calls[:manifest].count("fsync ./partial8") == ranks
        assert calls[manifest + 1 : manifest + 7] == [
            *(f"{call} ./partial8/manifest.json" for call in ("write", "fsync", "close")),
            *("fsync ./partial8", "rename ./partial8", "fsync ."),
        ]
        assert [call for call in calls if "step-" in call] == ["rename ./step-3"]
        pruned = calls.index("rename ./step-3")
        assert calls[pruned - 1] == calls[pruned + 1] == "fsync ."

    def kill(self, **where):
        self.attempt({"kind": "kill", **where}, status=None)
        tool("verify", self.case.saved)
        self.recovers()
        assert files_in(self.case.saved) == self.finished and len(self.case.entries()) == 2

    def kill_everywhere(self, stride):
        for at in range(0, len(self.calls), stride):
            self.kill(at=at)

    def fail(self, code, **where):
        done = self.attempt({"kind": code, **where}, status=1)
        assert "step 8 was not saved" in done.stderr and done.outputs == self.unbroken
        assert files_in(self.case.saved) == files_in(self.start) and len(self.case.entries()) == 2
        self.recovers()

    def fail_everywhere(self, stride):
        for at in range(self.calls.index("fsync ."), -1, -stride):
            self.fail(errno.EIO if self.calls[at].startswith("fsync") else errno.ENOSPC, at=at)

    def damage(self, name, how, flipped=None):
        """`name` is a file of step 6."""
        shutil.rmtree(self.case.saved)
        shutil.copytree(self.start, self.case.saved)
        path = self.case.saved / "step-6" / name
        contents = bytearray(path.read_bytes())
        if how == "delete":
            path.unlink()
        elif how == "truncate":
            path.write_bytes(contents[:-1])
        else:
            contents[how] ^= flipped or (1 if how < 0 else 0xFF)
            path.write_bytes(contents)
        left = files_in(self.case.saved / "step-6")
        message = tool("verify", self.case.saved, status=1).stderr
        assert str(path) in message and len(message.splitlines()) == 2, message
        assert str(path) in self.recovers(step=3).stderr
        assert files_in(self.case.saved / "damaged-step-6") == left
        assert self.case.entries() == ["damaged-step-6", "step-6", "step-8"]

    def damage_everything(self, stride):
        for name in sorted(files_in(self.start / "step-6"))[::stride]:
            for how in ("delete", "truncate", 20, -3):
                self.damage(name, how)
