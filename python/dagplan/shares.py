"""Divides the measured time of each group among the graph's nodes, by the notes of its plan."""

import json
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from dagplan.errors import Error

Shares = dict[str, float]


def _normalized(weights: Shares) -> Shares:
    total = sum(weights.values())
    return {node: weight / total for node, weight in weights.items() if weight > 0}


def _shares_of_group(launches: list[dict[str, Any]], planned: list[Shares]) -> Shares:
    """A launch without nodes, such as a prefetch, serves all the others."""
    seconds: Shares = defaultdict(float)
    for launch, shares in zip(launches, planned, strict=True):
        for node, share in shares.items():
            # Launches that have not been timed yet count alike.
            seconds[node] += share * (launch["seconds"] or 1e-15)
    return _normalized(seconds)


class NodeShares:
    """Reads the notes at once, as their folder may be temporary, and parses them on first use."""

    def __init__(self, folder: Path | None) -> None:
        self._text = b""
        if folder is not None:
            self._file = folder / "notes.plan.json"
            # A plan is complete without its notes.
            with suppress(OSError):
                self._text = self._file.read_bytes()

    def add_to(self, rank: dict[str, Any]) -> None:
        """Gives each group in the report of a rank its list `nodes`."""
        groups = [action for action in rank.get("actions", ()) if action["do"] == "group"]
        try:
            planned = self._launches_of(rank["rank"])
            if planned and len(planned) != sum(len(group["launches"]) for group in groups):
                raise ValueError("it belongs to another plan")
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise Error(f"invalid_notes: {self._file}: {error}") from error
        remaining = iter(planned)
        for group in groups:
            own = [next(remaining, {}) for _ in group["launches"]]
            shares = _shares_of_group(group["launches"], own)
            ordered = sorted(shares, key=shares.__getitem__, reverse=True)
            group["nodes"] = [[node, shares[node]] for node in ordered]

    @cached_property
    def _notes(self) -> Any:
        notes = json.loads(self._text)
        return notes["texts"], [dict(rank).get("shares", ()) for rank in notes["ranks"]]

    def _launches_of(self, rank: int) -> list[Shares]:
        if not self._text:
            return []
        texts, ranks = self._notes
        # A rank that was planned apart is the only one in its plan.
        return [
            _normalized(dict(zip((texts[k] for k in pairs[::2]), pairs[1::2], strict=True)))
            for pairs in ranks[rank if len(ranks) > 1 else 0]
        ]
