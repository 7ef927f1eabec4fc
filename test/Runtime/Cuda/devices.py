# RUN: python3 %s %t
"""Which GPUs a plan gets, and the machines that cannot run it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from cuda_jobs import ADD, DOUBLE, CudaJob, logged, stand_in
from graphs import call

PAGE = 4096
os.environ["STAND_IN_PAGE_BYTES"] = str(PAGE)

job = CudaJob(sys.argv[1], 2)
values = np.arange(4096.0)
for rank in 0, 1:
    field = job.map(*DOUBLE, job.input(rank, values + rank, placement="blocked(0)"))
    other = 1 - rank
    job.output(job.move(field, other, "u"))
    job.output(job.map(*ADD, field, job.on_host(field)))
job.plan("--gpu-arch", "sm_86")
job.plan("--devices", 2, "--page-bytes", PAGE, name="two")


def ordinals(plan, *flags):
    ranks = job.run(*flags, plans=[plan])["ranks"]
    return [[gpu["ordinal"] for gpu in rank["gpus"]] for rank in ranks]


assert ordinals("plan") == [[0], [1]]
assert ordinals("plan", "--gpus", "3") == [[3], [3]]
assert ordinals("two") == [[0, 1], [2, 3]]
assert ordinals("two", "--gpus", "2,2,1") == [[2, 2], [1, 2]]
assert "cuMemMap" in logged(lambda: job.run("--gpus", "0,0", "--profile", plans=["two"]))
with stand_in(isolated=3):
    assert ordinals("two", "--gpus", "0,1") == [[0, 1], [0, 1]]


def refused(words, *flags, plan="two", **settings):
    """The stand-in would end with another status if anything were left allocated."""
    with stand_in(**settings):
        errors = call(*job.command(*flags, plans=[plan]), status=1).stderr
    assert words in errors, errors


refused("GPU 2 (test stand-in) has no peer link to GPU 3", isolated=3)
refused("the plan needs 2 GPUs, and the driver finds 1", devices=1)
refused("the plan needs 2 GPUs, and --gpus names 1", "--gpus", "0")
refused("there is no GPU 4: the driver finds 4", "--gpus", "0,4")
refused("finds no GPU", devices=0)
refused("has no virtual memory management", virtual_memory=0)
refused("is for sm_86, and GPU 0 (test stand-in) is sm_80", plan="plan", capability=80)
refused("is sm_70; dagplan needs sm_75 or later", plan="plan", capability=70)
for plan in "plan", "two":
    refused("is out of memory for the arrays", plan=plan, memory_bytes=4 * PAGE)

# The driver of CUDA 11.4 knows PTX 7.4. The driver of 11.8, the first for sm_90, knows 7.8.
refused("CUDA_ERROR_UNSUPPORTED_PTX_VERSION", ptx_version=63)
with stand_in(ptx_version=74, capability=80):
    job.run("--profile", plans=["two"])

# NVIDIA's assembler accepts the runtime's own PTX, for its oldest GPU and for a newer one.
modules = job.folder / "modules"
modules.mkdir()
with stand_in(ptx_version=78, modules=modules):
    job.run("--profile")
texts = {path: path.read_text() for path in modules.iterdir()}
for kernel in "copy_rows", "flops_fma", "flops_m8n8k4", "flops_m16n8k8":
    assert any(f"dagplan_{kernel}" in text for text in texts.values()), kernel
ptxas = Path(os.environ["CUDA_HOME"], "bin", "ptxas")
for path, text in texts.items():
    for arch in {re.search(r"\.target (\w+)", text)[1], "sm_90"}:
        subprocess.run([ptxas, "-O0", "-arch", arch, path, "-o", f"{path}.cubin"], check=True)

# The stand-in refuses cubins, as a driver does that is older than their Toolkit.
loads = logged(job.run).count("cuModuleLoadDataEx")
job.plan("--cubins")
assert logged(job.run).count("cuModuleLoadDataEx") > loads
for suffix in "cubin", "ptx":
    file = next(job.folder.glob(f"plan/*.{suffix}"))
    sound = file.read_bytes()
    file.write_bytes(sound + b" ")
    refused(f"{file.name} is damaged", plan="plan")
    file.write_bytes(sound)

# An empty file hides whatever driver this machine has.
(job.folder / "libcuda.so.1").touch()
os.environ["LD_LIBRARY_PATH"] = str(job.folder)
refused("CUDA needs the NVIDIA driver, which cannot be loaded")
