# RUN: python3 %s
"""Checks the sources against the table of layers in docs/internals/architecture.md."""

import re
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
ROOTS = {
    "lib": "",
    "include/dagplan": "",
    "mlir-dialect/lib": "Dialect/",
    "mlir-dialect/include/dagplan": "",
}
EMITTERS = ("Compiler/Emit/", "Compiler/Pipeline/", "Compiler/Target/")
# A pass may read the description of a machine, which holds no code generator.
MACHINE = "Compiler/Target/Machine.h"
MACHINE_NAMES = re.compile(r"(?i)x86|avx|aarch64|neon|ptx|nvvm|nvidia|cuda|\bsm_\d")
MAY_NAME_MACHINES = tuple(
    f"Compiler/Target/{name}" for name in ("X86/", "AArch64/", "NVPTX/", "Registry")
)


def read_layers():
    """Returns, for each layer, the layers and outside libraries that it may include."""
    page = (TOP / "docs/internals/architecture.md").read_text()
    table = page.split("| may include |\n")[1].split("\n\n")[0]
    rows = [row.split("|") for row in table.splitlines()[1:]]
    return {row[1].strip(" `"): set(re.findall(r"[\w/]+", row[3])) for row in rows}


def layer_of(name):
    return max((layer for layer in LAYERS if name.startswith(layer + "/")), key=len, default=None)


def is_private(header, own):
    return header.split("/")[0] not in ("dagplan", own.split("/")[0])


def faults_in(name, text):
    """Yields the broken rules of a source, whose name starts with its folder under lib/."""
    own = layer_of(name)
    if own is None:
        yield "it is in no layer"
        return
    for header in re.findall(r'(?m)^#\s*include ["<](.*)[">]', text):
        public = header.removeprefix("dagplan/")
        used = layer_of(public)
        if ".." in header or header.startswith("CLI/") or (TOP / "tools" / header).exists():
            yield f"it includes {header}"
        elif header.startswith(("llvm/", "mlir/", "lld/")):
            if "LLVM" not in LAYERS[own]:
                yield f"{own} may not use LLVM"
        elif used not in (None, own) and (used not in LAYERS[own] or is_private(header, own)):
            yield f"{own} may not include {header}"
        elif name.startswith(("Compiler/Transforms/", "Compiler/Conversion/")) and (
            public.startswith(EMITTERS) and public != MACHINE
        ):
            yield f"a pass may not include {header}"
    if own in ("Compiler", "Dialect", "Explain") and not name.startswith(MAY_NAME_MACHINES):
        code = re.sub(r"//.*", "", text)
        # The graph format calls a kernel's GPU version "cuda".
        code = code.replace('"cuda"', "") if name.startswith("Compiler/Import/") else code
        for word in MACHINE_NAMES.findall(code):
            yield f"it names a machine: {word}"


LAYERS = read_layers()

# Each rule must be able to fail.
for name, text in [
    ("Verify/A.cpp", '#include "dagplan/Solvers/Allocation/Solve.h"'),
    ("Runtime/Core/A.cpp", '#include "dagplan/Compiler/Emit/Emit.h"'),
    ("Runtime/Core/A.cpp", '#include "llvm/ADT/ArrayRef.h"'),
    ("CAPI/Runtime/A.cpp", '#include "Runtime/Core/Private.h"'),
    ("CAPI/Runtime/A.cpp", '#include "../Planner/Private.h"'),
    ("CAPI/Planner/A.cpp", "#include <CLI/CLI.hpp>"),
    ("Compiler/Transforms/Graph/A.cpp", '#include "dagplan/Compiler/Emit/Emit.h"'),
    ("Compiler/Pipeline/A.cpp", 'bool isGpu = target == "cuda";'),
    ("Compiler/Import/A.cpp", "op.getCudaAttr();"),
    ("Explain/A.cpp", "if (plan.cuda) {}"),
    ("Elsewhere/A.cpp", ""),
]:
    assert list(faults_in(name, text)), (name, text)

faults = [
    f"{path.relative_to(TOP)}: {fault}"
    for root, prefix in ROOTS.items()
    for path in sorted((TOP / root).rglob("*"))
    if path.suffix in (".cpp", ".h")
    for fault in faults_in(prefix + str(path.relative_to(TOP / root)), path.read_text())
]
assert not faults, "\n" + "\n".join(faults)
