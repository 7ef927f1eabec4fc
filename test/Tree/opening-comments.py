# RUN: python3 %s
"""Checks that each source file opens by saying what its job is."""

from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
OPENINGS = dict.fromkeys((".c", ".cpp", ".cu", ".h", ".js", ".td"), ("//", "/*")) | {".py": '"""'}

sources = [
    path
    for folder in ("bench", "include", "lib", "mlir-dialect", "python", "tools")
    for path in sorted((TOP / folder).rglob("*"))
    if path.suffix in OPENINGS
]
assert sources
texts = {path: path.read_text().removeprefix("#!/usr/bin/env python3\n") for path in sources}
silent = [str(path) for path, text in texts.items() if not text.startswith(OPENINGS[path.suffix])]
assert not silent, "\n" + "\n".join(silent)
