# lit defines `config` and `lit_config`.
# ruff: noqa: F821
import os
import shlex
import shutil
import site
from pathlib import Path

build = Path(lit_config.params["build"]).resolve()
source = Path(__file__).parent

# Any other test that is skipped fails. These need libraries that PyPI lacks, and
# scripts/test-solvers runs them.
may_skip = ["Pytato/context.py", "Pytato/grudge-script.py", "Pytato/readme.test"]
may_skip += ["Pytato/grudge-gpus.py", "Pytato/watched-solver.py"]
may_skip += [f"Pytato/mirgecom-{name}.py" for name in ("checkpoints", "fields", "script")]
if lit_config.params.get("solvers"):
    may_skip = []
# These measure memory, start a browser or link other programs, which a sanitizer upsets.
if lit_config.params.get("sanitizer"):
    may_skip += ["Explain/page.py", "Install/", "Manual/reference.test"]
    may_skip += ["Pytato/many-plans.py", "Python/Watch/whole-profile.py", "Trust/limits.py"]
    may_skip += ["Runtime/Cuda/bundle.py"]

site.addsitedir(str(source / "Inputs"))
from strict_format import StrictShTest  # noqa: E402

config.test_format = StrictShTest(may_skip)
config.name = "dagplan"
config.suffixes = [".mlir", ".py", ".test"]
config.excludes = ["Inputs", "lit.cfg.py"]
config.test_source_root = str(source)
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), lit_config.params["llvm"], os.environ["PATH"]]
)
config.environment["PYTHONPATH"] = os.pathsep.join([str(source / "Inputs"), str(build / "python")])
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["OPENBLAS_NUM_THREADS"] = "1"
if any(build.glob("python/dagplan/_core.*.so")):
    config.available_features.add("python-package")

# NVIDIA's Python packages of requirements.txt, or else an installed Toolkit.
python = Path(shutil.which("python3"))
installed = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
toolkit = next(python.parents[1].glob("lib/*/site-packages/nvidia/cu13"), installed)
config.environment["CUDA_HOME"] = str(toolkit)
# No test reaches a real GPU.
config.environment["LD_LIBRARY_PATH"] = str(build / "stand-in")
if (toolkit / "include" / "cuda.h").exists():
    config.available_features.add("cuda-headers")
config.substitutions.append(("%cuda-include", str(toolkit / "include")))
plugin = build / "lib" / "libdagplan-plugin.so"
config.substitutions.append(
    ("%stock-opt", f"mlir-opt --load-dialect-plugin={plugin} --load-pass-plugin={plugin}")
)
config.substitutions.append(("%build", str(build)))

# Python and stock mlir-opt load our libraries, and leak what is not ours. Some tests preload more,
# and some have a program crash.
if runtime := lit_config.params.get("sanitizer"):
    config.available_features.add("sanitizer")
    config.environment["LD_PRELOAD"] = f"{runtime} libstdc++.so.6"
    for variable, options in [
        ("ASAN_OPTIONS", "handle_segv=0:detect_leaks=0:verify_asan_link_order=0"),
        # TSan sees the locks of libMLIR, but not the atomics that publish them.
        ("TSAN_OPTIONS", "handle_segv=0:ignore_noninstrumented_modules=1"),
    ]:
        config.environment[variable] = f"{options}:{os.environ.get(variable, '')}"

    # NVIDIA's programs crash under a sanitizer, and Open MPI's launcher has faults that it finds.
    shielded = build / "shielded"
    shutil.rmtree(shielded, ignore_errors=True)
    (shielded / "bin").mkdir(parents=True)
    (shielded / "nvvm").symlink_to(toolkit / "nvvm")
    for program, flags in [
        (toolkit / "bin" / "nvcc", ""),
        (toolkit / "bin" / "ptxas", ""),
        (Path(shutil.which("mpiexec.openmpi")), '-x "LD_PRELOAD=$preload"'),
    ]:
        command = f'LD_PRELOAD= exec {shlex.quote(str(program))} {flags} "$@"'
        wrapper = shielded / "bin" / program.name
        wrapper.write_text(f"#!/bin/sh\npreload=$LD_PRELOAD\n{command}\n")
        wrapper.chmod(0o755)
    config.environment["CUDA_HOME"] = str(shielded)
    config.environment["PATH"] = f"{shielded / 'bin'}:{config.environment['PATH']}"
