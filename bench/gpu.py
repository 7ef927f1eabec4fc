#!/usr/bin/env python3
"""Prepares one file that checks and times dagplan on a GPU: run it there with `python3 FILE`.

That machine needs only NVIDIA's driver, Python and NumPy. A CASE is a problem as generate.py names
it, or a folder of cases. docs/guides/gpu-check.md has the details.
"""

import argparse
import os
import shutil
import subprocess
import sys
import zipapp
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from gpu_cases import Preparer, spread

SOURCE = Path(__file__).resolve().parents[1]
MAX_BYTES = 50 << 20
# These are small enough for compute-sanitizer, and each adds something that could fail alone.
FIRST = ["shallow-water:40", "wave:2:3", "two ranks", "operations"]
VALUES = ["euler:3:2", "maxwell:2:4", "wave:3:1", "wave:2:6", "n-body:300"]
BENCHMARKS = ["wave:24:3", "maxwell:16:4", "euler:16:3", "shallow-water:2048", "n-body:4096"]


def call(*words: object, **variables: str) -> str:
    # A virtual environment's tools are found even if it is not activated.
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}
    line = list(map(str, words))
    done = subprocess.run(
        line, env=os.environ | path | variables, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise ValueError(f"{' '.join(line)} failed:\n{(done.stdout + done.stderr)[-3000:]}")
    return done.stdout.strip()


def package_for(python: str, build: Path) -> Path:
    """Returns a built package whose modules `python` can import. It builds one if it has to."""
    query = "import sys, sysconfig; print(sysconfig.get_config_var('SOABI'), sys.executable)"
    try:
        tag, executable = call(python, "-c", query).split(maxsplit=1)
    except (OSError, ValueError) as error:
        raise ValueError(f"{python} does not run; give --python one with its headers") from error
    if (build / "python" / "dagplan" / f"_core.{tag}.so").exists():
        return build / "python" / "dagplan"
    if not (nanobind := find_spec("nanobind")):
        raise ValueError(f"building for {python} needs nanobind; use build/venv/bin/python3")
    print("Building the package for", executable, flush=True)
    settings = [f"-DPython_EXECUTABLE={executable}", "-DDAGPLAN_BUILD_TESTS=OFF"]
    packages = str(Path(str(nanobind.origin)).parents[1])
    call(
        "cmake", "-S", SOURCE, "-B", build / tag, "--preset=release", *settings, PYTHONPATH=packages
    )
    call("cmake", "--build", build / tag, "--target", "_core", "_array", PYTHONPATH=packages)
    return build / tag / "python" / "dagplan"


def add_programs(root: Path, build: Path, package: Path) -> None:
    """Lays out the package as the wheel does, with copies of its libraries but no planner."""
    left_out = shutil.ignore_patterns("__pycache__", "*.pyi")
    for name in "python/dagplan", "bench/gpu_check", "bench/graphs":
        shutil.copytree(SOURCE / name, root / Path(name).name, ignore=left_out)
    prefix = root / "dagplan"
    modules = [*package.glob("_core.*.so"), *package.glob("_array.*.so")]
    for folder, files in [
        (prefix, modules),
        (prefix / "bin", [build / "bin" / "dagplan-run"]),
        (prefix / "lib", [package / "lib" / "libdagplan-runtime.so"]),
    ]:
        folder.mkdir(exist_ok=True)
        for file in files:
            call("strip", file, "-o", folder / file.name)
    call("patchelf", "--set-rpath", "$ORIGIN/lib", *prefix.glob("*.so"))
    call("cmake", f"-DCMAKE_INSTALL_PREFIX={prefix}", "-P", SOURCE / "cmake/Wheel/Bundle.cmake")


def add_cached_plans(root: Path, build: Path, arch: str) -> None:
    (root / "arch.txt").write_text(arch)
    call(
        *(sys.executable, "-BP", "-m", "gpu_check.time_loop", arch, 22),
        PYTHONPATH=f"{build / 'python'}{os.pathsep}{SOURCE / 'bench'}",
        DAGPLAN_CACHE=str(root / "cache"),
        LD_LIBRARY_PATH=str(build / "stand-in"),
        STAND_IN_CAPABILITY=arch.removeprefix("sm_"),
        STAND_IN_LEAKS_AT_EXIT="0",
    )


def prepare(options: argparse.Namespace, root: Path) -> None:
    build = options.build.resolve()
    dagplan = build / "bin" / "dagplan"
    if not dagplan.exists() or not (build / "stand-in").is_dir():
        raise ValueError(f"{build} is not a whole build; make one, or name it with --build")
    values, benchmarks = (
        [case for name in names for case in spread(name, options.spread)]
        for names in (options.values, options.benchmarks)
    )
    add_programs(root, build, package_for(options.python, build))
    preparer = Preparer(dagplan, options.gpu_arch, root / "cases")
    for name in FIRST:
        preparer.add(name, "first")
    for name in options.placed:
        preparer.add(name, "values", devices=4)
    for name in values:
        preparer.add(name, "values")
    for name in benchmarks:
        preparer.add(name, "benchmark")
    add_cached_plans(root, build, options.gpu_arch)
    (root / "origin.txt").write_text(f"{call(dagplan, '--version')}, for {options.gpu_arch}")
    zipapp.create_archive(root, options.file, main="gpu_check.run:main", compressed=True)
    size = options.file.stat().st_size
    if size >= MAX_BYTES:
        options.file.unlink()
        raise ValueError(f"the bundle would take {size / 2**20:.0f} MiB; leave out a large case")
    print(f"{options.file}: {preparer.count} cases in {size / 2**20:.1f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the bundle to write, such as gpu-check.pyz")
    for flag, default, purpose in [
        ("--values", VALUES, "to check, in this order"),
        ("--benchmarks", BENCHMARKS, "to check and to time"),
        ("--placed", ["wave:16:3", "shallow-water:1024"], "to check on the pages of four devices"),
    ]:
        text = f"the cases {purpose} (default: {' '.join(default)})"
        parser.add_argument(flag, nargs="*", default=default, metavar="CASE", help=text)
    add = parser.add_argument
    add("--spread", type=int, default=12, help="the most cases from one folder (default: 12)")
    add("--gpu-arch", default="sm_90", help="the GPU's architecture (default: sm_90)")
    add("--python", default="python3.12", help="a Python of the version that the GPU's host has")
    add("--build", type=Path, default=SOURCE / "build", help="the build to bundle")
    options = parser.parse_args()
    if options.spread < 1:
        parser.error("--spread must be positive")
    try:
        with TemporaryDirectory() as root:
            prepare(options, Path(root))
    except (OSError, ValueError) as error:
        raise SystemExit(f"gpu.py: {error}") from error


if __name__ == "__main__":
    main()
