# RUN: python3 %s
"""Checks that each link of the manual leads somewhere, and that the README leads to each page.

Comments and messages name pages by their paths, so those must exist too.
"""

import re
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PAGES = [TOP / name for name in ("README.md", "CHANGELOG.md", "examples/README.md")]
PAGES += TOP.glob("docs/**/*.md")
SOURCES = ["bench", "cmake", "examples", "include", "lib", "mlir-dialect", "python", "scripts"]
SOURCES += ["test", "tools"]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


faults, listed = [], {PAGES[0]}
for page in PAGES:
    for link in re.findall(r"\]\((?!https:)(\S+?)\)", re.sub("`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            faults.append(f"{page.relative_to(TOP)} links to {link}")
        if page == PAGES[0]:
            listed.add(target)
faults += [f"README.md lacks {page.relative_to(TOP)}" for page in set(PAGES) - listed]
for file in (file for folder in SOURCES for file in (TOP / folder).rglob("*")):
    if file.is_file() and "__pycache__" not in file.parts:
        for name in re.findall(rb"\bdocs/[\w/-]+\.md", file.read_bytes()):
            if not (TOP / name.decode()).exists():
                faults.append(f"{file.relative_to(TOP)} names {name.decode()}")
assert not faults, faults
