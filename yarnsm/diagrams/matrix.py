"""A state-by-event matrix in Markdown."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from yarnsm._text import printable
from yarnsm.machine import Arc, ArcKind, Table

_STATES_PER_BLOCK = 4
"""More would not fit across a page."""


def write(table: Table) -> str:
    cells: dict[tuple[str, str], list[Arc]] = defaultdict(list)
    for arc in table.arcs:
        if arc.kind is not ArcKind.HIDDEN:
            cells[arc.source, arc.event].append(arc)
    blocks = []
    for first in range(0, len(table.states), _STATES_PER_BLOCK):
        states = table.states[first : first + _STATES_PER_BLOCK]
        rows = [_row(["event", *map(_escape, states)]), _row(["---"] * (len(states) + 1))]
        for event in table.events:
            rows.append(_row([_escape(event), *(_cell(cells[state, event]) for state in states)]))
        blocks.append("".join(rows))
    return "\n".join(blocks)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _cell(arcs: Sequence[Arc]) -> str:
    guarded = any(arc.guard for arc in arcs)
    return "<br>".join(_outcome(arc) + _condition(arc, guarded) for arc in arcs)


def _outcome(arc: Arc) -> str:
    if arc.kind is ArcKind.IGNORED:
        return "ignored"
    return "stays" if arc.target == arc.source else f"**{_escape(arc.target)}**"


def _condition(arc: Arc, guarded: bool) -> str:
    if arc.kind is ArcKind.NEVER:
        return " never"
    if arc.guard:
        return f" if {_escape(arc.guard)}"
    return " otherwise" if guarded else ""


def _escape(name: str) -> str:
    return re.sub(r"[^\w ]|\b_|_\b", lambda match: f"&#{ord(match[0])};", printable(name))
