# RUN: python3 %s %t.log
"""`place --allocate` on the stand-in, which exits with 70 after a misuse or a leak."""

import json
import os
import subprocess
import sys
from pathlib import Path

LOG = Path(sys.argv[1])
PLACE = ["dagplan-run", "place", "--allocate", "--json", "--shape=5,700", "--itemsize=8"]
PLACE += ["--grid=3", "--spec=block_cyclic(0,2),whole"]


def attempt(*options, **settings):
    LOG.unlink(missing_ok=True)
    settings = {"PAGE_BYTES": 4096, "LOG": LOG, **settings}
    environment = os.environ | {f"STAND_IN_{name}": str(value) for name, value in settings.items()}
    return subprocess.run([*PLACE, *options], env=environment, capture_output=True, text=True)


def place(*options, status=0, **settings):
    done = attempt(*options, **settings)
    assert done.returncode == status, done
    return done.stderr if status else json.loads(done.stdout)


def calls():
    return [line.split()[0] for line in LOG.read_text().splitlines() if line.startswith("cu")]


assert "stand-in" in os.environ["LD_LIBRARY_PATH"]
report = place()
assert report["allocated"] and report["page_bytes"] == 4096 and report["allocations"] == 3
names = calls()
assert names.count("cuMemAddressReserve") == names.count("cuMemAddressFree") == 1
for name in "cuMemCreate", "cuMemMap", "cuMemSetAccess", "cuMemUnmap", "cuMemRelease":
    assert names.count(name) == 3, name

# Evaluation asks for the granularity, but takes no context, which a busy GPU may refuse.
PLACE.remove("--allocate")
assert place()["page_bytes"] == 4096 and "cuDevicePrimaryCtxRetain" not in calls()
PLACE.append("--allocate")

assert place(PAGE_BYTES=1024)["pages"] == 28
assert place("--places=1,1,1", "--page-bytes=8192")["bytes_per_place"] == {"1": 32768}
assert place(ISOLATED=1)["allocated"]

assert "unsupported device: pages of 6144 bytes" in place("--page-bytes=6144", status=1)
assert "has no virtual memory management" in place(VIRTUAL_MEMORY=0, status=1)
assert "there is no GPU 2" in place(DEVICES=2, status=1)
assert "out of memory for a tensor" in place("--places=0,0,0", MEMORY_BYTES=16384, status=1)

# Each call fails in turn. One that only lets go of something need not end the command.
place("--page-bytes=4096")
for number, name in enumerate(calls(), 1):
    only_releases = name.startswith(("cuCtxP", "cuDevicePrimaryCtxRelease", "cuStreamDestroy"))
    done = attempt("--page-bytes=4096", FAIL_CALL=number)
    assert done.returncode in ((0, 1) if only_releases else (1,)), (number, name, done)
    words = "out of memory" if name == "cuMemCreate" else name
    assert done.returncode == 0 or words in done.stderr, (number, name, done)
    if name in ("cuMemMap", "cuMemSetAccess"):
        # All that undoes it fails too, and the first fault is the one to report.
        assert name in place("--page-bytes=4096", FAIL_FROM=number, status=1), (number, name)
