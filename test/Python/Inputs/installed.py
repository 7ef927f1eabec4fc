"""Installs dagplan into a new conda-forge environment, and uses it far from the checkout.

The arguments are what pip is to install, the version of Python, and `mpich` or `openmpi`. A
manylinux wheel also needs a sysroot of glibc 2.28, whose loader and libraries then run it.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[2]
MAX_WHEEL_BYTES = 80_000_000


def call(*words, **variables):
    done = subprocess.run(
        list(map(str, words)), env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def check_wheel(wheel):
    assert wheel.stat().st_size <= MAX_WHEEL_BYTES, wheel.stat().st_size
    audit = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", "--json", wheel])
    minor = re.fullmatch(r"manylinux_2_(\d+)_\w+", json.loads(audit)["overall_tag"])
    assert minor and int(minor[1]) <= 28, audit


def check_files(package):
    names = ["py.typed", "_core.pyi", "watch/page.css", "watch/page.js"]
    for name in *names, "lib/libdagplan-mpi-openmpi.so", "lib/libdagplan-mpi-mpich.so":
        assert (package / name).exists(), name
    licences = package / "share/doc/dagplan/licenses"
    for name in "libllvm22.txt", "nanobind.txt", "Apache-2.0":
        assert (licences / name).stat().st_size > 500, name
    owners = {"libcrypto": "(openssl|libssl)", "libbz2": "(bzip2|libbz2)"}
    bundled = [path.name.partition("-")[0] for path in package.glob("lib/*-dagplan.so*")]
    assert "libzip" in bundled, bundled
    for name in bundled:
        owner = owners.get(name, f"(lib)?{name[3:]}")
        assert any(re.match(owner, path.name) for path in licences.iterdir()), name


def check_symbols(package, loader):
    """Each file finds all its symbols but Python's and MPI's, and needs no libstdc++."""
    for path in [*package.glob("bin/*"), *package.glob("lib/*.so*"), *package.glob("*.so")]:
        trace = call(*loader, path, LD_TRACE_LOADED_OBJECTS="1", LD_BIND_NOW="1", LD_WARN="1")
        assert "libc.so.6 => " + str(loader[0].parent) in trace, trace
        faults = r"not found|libstdc\+\+|undefined symbol: (?!_?Py|P?MPIR?_|ompi_|OMPI_)"
        assert not re.search(faults, trace), f"{path}\n{trace}"


def check_commands(package, loader):
    call("dagplan", "plan", "examples/halo/graph", "-o", "halo")
    call("mpiexec", "-n", 2, "dagplan-run", "halo", "--steps", 500, "--outputs", "halves")
    call(*loader, package / "bin/dagplan", "plan", "examples/heat/graph", "-o", "heat")
    call(*loader, package / "bin/dagplan-run", "heat", "--steps", 500, "--outputs", "whole.npz")
    # The package has only some of LLVM's back ends.
    plan = [*loader, package / "bin/dagplan", "plan", "examples/heat/graph"]
    call(*plan, "-o", "arm", "--cpu", "neoverse-v2")
    call(*plan, "-o", "gpu", "--target", "cuda", "--gpu-arch", "sm_90")
    call("cmake", "-GNinja", "-Sexamples/embed", "-Bembed", f"-DCMAKE_PREFIX_PATH={package}")
    call("cmake", "--build", "embed")
    call("embed/make-plan", "examples/heat/graph", "embedded")
    assert call("embed/settle", "embedded") == "40.000 after 284 steps\n"


source, version, mpi, *sysroot = sys.argv[1:]
sysroot = [Path(path).resolve() for path in sysroot]
source = source if "://" in source else Path(source).resolve()
if sysroot:
    check_wheel(source)
readme = (CHECKOUT / "README.md").read_text()
opening, printed = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", readme, re.S).groups()
os.environ.pop("PYTHONPATH", None)
with TemporaryDirectory() as folder:
    os.chdir(folder)
    shutil.copytree(CHECKOUT / "examples", "examples")
    prefix = Path(folder, "conda")
    channel = ["--override-channels", "-c", "conda-forge"]
    packages = [f"python={version}", mpi, "mpi4py", "pip"]
    call("micromamba", "create", "-y", "--no-pyc", "-p", prefix, *channel, *packages)
    os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
    os.environ |= {"DAGPLAN_CACHE": f"{folder}/cache", "MPIEXEC_TIMEOUT": "600"}
    os.environ |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    os.environ |= {"PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"}
    call("pip", "install", "--no-compile", source)
    package = prefix / f"lib/python{version}/site-packages/dagplan"
    check_files(package)

    loader, glibc = [], platform.libc_ver()[1]
    if sysroot:
        libraries, glibc = sysroot[0] / "lib64", "2.28"
        # conda's folder supplies zlib and libgcc_s, which every system has.
        search = f"{libraries}:{prefix / 'lib'}"
        loader = [libraries / "ld-2.28.so", "--inhibit-cache", "--library-path", search]
        check_symbols(package, loader)
    check_commands(package, loader)
    python = [*loader, prefix / "bin/python"]
    assert (output := call(*python, "-c", opening)) == printed, output
    call(*python, HERE / "installed-alone.py", glibc)
    call("mpiexec", "-n", 2, *python, "-m", "mpi4py", HERE / "installed-ranks.py", mpi)
