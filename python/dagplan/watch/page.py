"""Writes a profile as one HTML page that works offline, with the pages of its plans inside."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from textwrap import shorten

from dagplan.folders import temporary_folder
from dagplan.watch.activity import Subject
from dagplan.watch.table import percent, subjects_by_cost
from dagplan.watch.totals import PARTS, CallTree, SourceFunction, Totals, by_function, call_tree

_RANK_ROWS, _SOURCE_ROWS = 32, 60
# The tree leaves out entries below the first share of the kernels, and opens those above the other.
_LEAST_SHARE, _OPEN_SHARE = 0.001, 0.15
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; frame-src blob:"
)


def plan_page(folder: Path, report: str, subject: Subject) -> str:
    from dagplan import _planner

    title = f"Plan of {subject}".encode(errors="replace")
    with temporary_folder() as temporary:
        page = temporary / "page.html"
        _planner.explain(os.fsencode(folder), report or None, title, os.fsencode(page))
        return page.read_text(encoding="utf-8", errors="replace")


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], numbers: int) -> str:
    """The cells are HTML already. The first `numbers` columns are aligned to the right."""

    def row(tag: str, cells: Sequence[str]) -> str:
        kinds = [" class=number"] * numbers + [""] * len(cells)
        marked = (f"<{tag}{kind}>{cell}</{tag}>" for kind, cell in zip(kinds, cells, strict=False))
        return f"<tr>{''.join(marked)}</tr>"

    body = "\n".join(row("td", cells) for cells in rows)
    return f"<div class=scroll><table>{row('th', headings)}\n{body}</table></div>"


def _section(title: str, note: str, body: str, is_wide: bool = True) -> str:
    wide = " class=wide" if is_wide else ""
    return f"<section{wide}><h2>{title}</h2><p class=muted>{note}</p>{body}</section>\n"


def _share(part: float, whole: float) -> str:
    text = percent(part, whole)
    return f"<span class=share style='--share:{text}'>{text}</span>"


def _place(file: str, line: int) -> str:
    short = "/".join(Path(file).parts[-2:])
    return f"<span class=muted title='{escape(file)}'>{escape(short)}:{line}</span>" if file else ""


def _function(function: SourceFunction) -> str:
    return f"{escape(function.name)} {_place(function.file, function.line)}"


def _subject(subject: Subject) -> str:
    name = subject.name or ("evaluation" if subject.is_evaluation else "plan")
    return f"{escape(name)} <span class=muted>{escape(subject.place)}</span>"


def _wall_time(totals: Totals) -> str:
    wall, count = sum(map(totals.part, PARTS)), len(totals.ranks)
    figures = "".join(
        f"<div><i class='swatch {part}'></i>{part.capitalize()}"
        f"<b>{percent(totals.part(part), wall)}</b>{totals.part(part) / count:.2f} s</div>"
        for part in PARTS
    )
    longest = max(sum(parts.values()) for parts in totals.ranks.values())
    # The ranks that wait least are those for which the others wait.
    by_waiting = sorted(totals.ranks, key=lambda rank: totals.ranks[rank]["waiting"])
    shown = sorted({*by_waiting[: _RANK_ROWS // 2], *by_waiting[-_RANK_ROWS // 2 :]})

    def row(rank: int) -> list[str]:
        parts = totals.ranks[rank]
        bar = "".join(
            f"<i class={part} style='width:{percent(parts[part], longest)}' title={part}></i>"
            for part in PARTS
        )
        times = [sum(parts.values()), *(parts[part] for part in PARTS)]
        return [str(rank), *(f"{each:.2f}" for each in times), f"<div class=bar>{bar}</div>"]

    note = "In seconds. Python includes imports, files, and building graphs to be evaluated."
    if len(shown) < count:
        note += " The table has the ranks that waited least and most."
    headings = ["Rank", "Wall", *(part.capitalize() for part in PARTS), ""]
    table = _table(headings, map(row, shown), numbers=len(headings) - 1)
    return _section("Wall time", note, f"<div class=figures>{figures}</div>{table}")


def _subjects(totals: Totals) -> str:
    count, kernels = len(totals.ranks), totals.part("kernels")
    plans = defaultdict[Subject, list[str]](list)
    for number, plan in enumerate(totals.plans):
        title = f"plan of rank {plan.rank}" if count > 1 else "plan"
        link = f"<button data-plan={number}>{title}</button>" if plan.page else title
        calls = f"{plan.calls} call{'s' * (plan.calls != 1)}"
        facts = f"{calls}, {plan.kernel_seconds:.3f} s of kernels"
        facts += ", loaded from the disk cache" if plan.is_from_cache else ""
        plans[plan.subject].append(
            f"<li>{link} {escape(plan.reason)} <span class=muted>({facts})</span></li>"
        )
    columns = ("kernels", "copies", "waiting", "tracing", "planning", "python")

    def row(subject: Subject) -> list[str]:
        seconds = [totals.subjects.get((subject, part), 0.0) for part in columns]
        listed = f"<ul>{''.join(plans[subject])}</ul>" if plans[subject] else ""
        if len(plans[subject]) > 2 * count:
            listed = f"<details><summary>{len(plans[subject])} plans</summary>{listed}</details>"
        counts = (totals.calls[subject], totals.plan_counts[subject])
        return [
            _share(seconds[0], kernels),
            *(f"{each / count:.3f}" for each in seconds),
            *(f"{each / count:.4g}" if each % count else str(each // count) for each in counts),
            _subject(subject) + listed,
        ]

    headings = ["Share", *(each.capitalize() for each in columns), "Calls", "Plans", ""]
    ordered = subjects_by_cost(totals, "kernels")
    note = "The share is of all kernels, and the rest is the mean over the ranks, in seconds. "
    return "".join(
        _section(title, note + more, _table(headings, map(row, chosen), len(headings) - 1))
        for title, more, chosen in [
            (
                "Compiled functions",
                "Each plan says why it was made, and opens its own page.",
                [each for each in ordered if not each.is_evaluation],
            ),
            (
                "Evaluation sites",
                "A plan can serve several sites, and is listed under the first.",
                [each for each in ordered if each.is_evaluation],
            ),
        ]
        if chosen
    )


def _tree(entry: CallTree, whole: float) -> str:
    items = []
    for child in entry.children:
        if child.seconds < _LEAST_SHARE * whole:
            break
        names = [escape(function.name) for function in child.chain[:-1]]
        label = " &rsaquo; ".join([*names, _function(child.chain[-1])])
        label = f"{_share(child.seconds, whole)} {label}"
        if below := _tree(child, whole):
            state = " open" if child.seconds >= _OPEN_SHARE * whole else ""
            items.append(f"<details{state}><summary>{label}</summary>{below}</details>")
        else:
            items.append(f"<div class=leaf>{label}</div>")
    return "\n".join(items)


def _sources(totals: Totals) -> str:
    whole = totals.part("kernels")
    if not whole:
        return ""
    functions = sorted(by_function(totals.paths).items(), key=lambda item: -item[1][0])
    lines = sorted(totals.lines.items(), key=lambda item: -item[1])
    function_rows = (
        [_share(total, whole), percent(own, whole), _function(function)]
        for function, (total, own) in functions[:_SOURCE_ROWS]
    )
    line_rows = (
        [
            _share(seconds, whole),
            f"{escape(line.function)} {_place(line.file, line.line)}"
            f"<code>{escape(shorten(line.text, 140, placeholder=' ...'))}</code>",
        ]
        for line, seconds in lines[:_SOURCE_ROWS]
    )
    return (
        _section(
            "Kernel time by who asked for the work",
            "A kernel's measured time is divided among the operations in it by their estimated "
            "cost. An operation that several callers share counts for one of them.",
            f"<div class=tree>{_tree(call_tree(totals.paths), whole)}</div>",
        )
        + _section(
            "By source function",
            "Over all callers, with and without the functions that it calls.",
            _table(["With", "Without", "Function"], function_rows, numbers=2),
            is_wide=False,
        )
        + _section(
            "By source line",
            "The line that made the operation, in your program or in a library.",
            _table(["Share", "Line"], line_rows, numbers=1),
            is_wide=False,
        )
    )


def _waits(totals: Totals) -> str:
    waits = sorted(totals.waits.items(), key=lambda item: -item[1])[:_SOURCE_ROWS]
    rows = [[f"{seconds / len(totals.ranks):.2f}", escape(place)] for place, seconds in waits]
    note = "The mean over the ranks, estimated from 50 samples a second."
    table = _table(["Seconds", "Call"], rows, numbers=1)
    return _section("Waiting in the program's own MPI calls", note, table) if rows else ""


def _plan_pages(totals: Totals) -> str:
    """The pages start with the same styles and scripts, which are stored once."""
    start = os.path.commonprefix([plan.page for plan in totals.plans if plan.page])
    data = {"start": start, "ends": [plan.page[len(start) :] for plan in totals.plans]}
    return json.dumps(data).replace("<", "\\u003c")


def write_page(page: Path, totals: Totals, command: str) -> None:
    here, count = Path(__file__).parent, len(totals.ranks)
    wall = max(sum(parts.values()) for parts in totals.ranks.values())
    text = f"""<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<meta http-equiv=Content-Security-Policy content="{_POLICY}">
<title>Profile of {escape(command)}</title>
<style>{(here / "page.css").read_text()}</style>
<header><h1>Profile: {wall:.1f} s on {count} rank{"s" * (count > 1)}</h1>
<p class=muted>{escape(command)}</p></header>
<main>{_wall_time(totals)}{_sources(totals)}{_subjects(totals)}{_waits(totals)}</main>
<dialog><form method=dialog><button>Back to the profile</button></form><iframe></iframe></dialog>
<script type=application/json id=plans>{_plan_pages(totals)}</script>
<script>{(here / "page.js").read_text()}</script>
"""
    staged = page.with_name(f"{page.name}.{os.getpid()}.new")
    try:
        staged.write_text(text, encoding="utf-8", errors="replace")
        staged.replace(page)
    finally:
        staged.unlink(missing_ok=True)
