"""Formats the short summary of a profile that goes to the terminal."""

from dagplan.watch.activity import Subject
from dagplan.watch.totals import PARTS, CallTree, Totals, call_tree

_SUBJECTS, _TREE_LINES, _REPLANNED = 6, 14, 3
_LEAST_SHARE = 0.02


def percent(part: float, whole: float) -> str:
    return f"{100 * part / whole if whole else 0:.1f}%"


def subjects_by_cost(totals: Totals, part: str) -> list[Subject]:
    subjects = dict.fromkeys(subject for subject, _ in totals.subjects)
    return sorted(subjects, key=lambda subject: -totals.subjects.get((subject, part), 0))


def _tree_lines(root: CallTree) -> list[str]:
    """Opens the costliest entries first, for as long as their children fit."""

    def worth_showing(entry: CallTree) -> list[CallTree]:
        return [each for each in entry.children if each.seconds >= _LEAST_SHARE * root.seconds]

    shown = [(0, entry) for entry in worth_showing(root)[:_TREE_LINES]]
    closed = list(shown)
    while closed:
        depth, entry = closed.pop(max(range(len(closed)), key=lambda k: closed[k][1].seconds))
        children = [(depth + 1, child) for child in worth_showing(entry)]
        if len(shown) + len(children) <= _TREE_LINES:
            after = next(k for k, each in enumerate(shown) if each[1] is entry) + 1
            shown[after:after] = children
            closed += children
    return [
        f"  {percent(entry.seconds, root.seconds):>6}  {'  ' * depth}{_chain(entry)}"
        for depth, entry in shown
    ]


def _chain(entry: CallTree) -> str:
    names = [function.name for function in entry.chain]
    return " > ".join(names if len(names) <= 3 else [names[0], "...", names[-1]])


def format_table(totals: Totals) -> str:
    count, wall, kernels = len(totals.ranks), sum(map(totals.part, PARTS)), totals.part("kernels")
    whose = f", the mean of {count} ranks" if count > 1 else ""
    lines = [f"Wall time: {wall / count:.2f} s{whose}"]
    for part in PARTS:
        seconds = totals.part(part)
        lines.append(f"  {percent(seconds, wall):>6}  {seconds / count:8.2f} s  {part}")
    if kernels > 0:
        lines.append("Kernel time by compiled function and evaluation:")
        for subject in subjects_by_cost(totals, "kernels")[:_SUBJECTS]:
            share = percent(totals.subjects.get((subject, "kernels"), 0), kernels)
            lines.append(f"  {share:>6}  {totals.calls[subject] / count:6.0f} calls  {subject}")
        lines += ["Kernel time by source function:", *_tree_lines(call_tree(totals.paths))]
    again = [
        subject
        for subject in subjects_by_cost(totals, "planning")
        if subject.name and totals.plan_counts[subject] > count
    ]
    for subject in again[:_REPLANNED]:
        reasons = [plan.reason for plan in totals.plans if plan.subject == subject]
        times = f"{totals.plan_counts[subject] / count:.0f} times"
        lines.append(": ".join([f"{subject.name} was planned {times}", *reasons[-1:]]))
    # Names come from the program's files, and must not control the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
