# RUN: python3 %s
"""Each link of the manual leads somewhere, and the README leads to each page."""

import re
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PAGES = [TOP / "README.md", TOP / "examples/README.md", *TOP.glob("docs/**/*.md")]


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
assert not faults, faults
