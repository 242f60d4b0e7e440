"""A table as JSON, in the shape of the dumps that tests/hadoop takes from Hadoop."""

from __future__ import annotations

import json
from collections.abc import Iterable

from attrs import asdict, evolve

from yarnsm.diagrams.excerpt import Excerpt
from yarnsm.diagrams.nesting import Nesting
from yarnsm.diagrams.subject import Subject
from yarnsm.machine import Arc, ArcKind, Table


def write(subject: Subject, excerpt: Excerpt) -> str:
    table = _cut(subject.table, excerpt)
    document = {
        "initial": table.initial,
        **_contents(table, table.states, table.events, table.arcs),
    }
    if table.details:
        document["details"] = [asdict(detail) for detail in table.details]
    if subject.older is not None:
        older = _cut(subject.older.table, excerpt)
        document |= {"added": _only_in(table, older), "removed": _only_in(older, table)}
    if not excerpt.is_whole:
        # The arcs that remain no longer tell which states are final.
        final = Nesting(subject.table).final_states()
        document["final"] = [state for state in table.states if state in final]
        document["left_out"] = {"events": excerpt.hidden, "states": excerpt.other_states}
    if excerpt.around is not None:
        document["around"] = excerpt.around
    return json.dumps(document, indent=1) + "\n"


def _cut(table: Table, excerpt: Excerpt) -> Table:
    return evolve(
        table,
        states=tuple(state for state in table.states if state in excerpt.states),
        events=tuple(event for event in table.events if event not in excerpt.hidden),
        arcs=tuple(filter(excerpt.shows, table.arcs)),
        details=tuple(detail for detail in table.details if detail.name in excerpt.states),
    )


def _only_in(table: Table, other: Table) -> dict[str, object]:
    return _contents(
        table,
        (state for state in table.states if state not in other.states),
        (event for event in table.events if event not in other.events),
        (arc for arc in table.arcs if (arc.source, arc.event, arc.target) not in other.triples),
    )


def _contents(
    table: Table, states: Iterable[str], events: Iterable[str], arcs: Iterable[Arc]
) -> dict[str, object]:
    """Return the table's JSON fields, in the order in which states and events are declared."""
    triples = {(a.source, a.event, a.target) for a in arcs if a.kind is not ArcKind.HIDDEN}
    rows = [
        {"from": source, "event": event, "to": targets}
        for source in table.states
        for event in table.events
        if (targets := [target for target in table.states if (source, event, target) in triples])
    ]
    return {"states": list(states), "events": list(events), "arcs": rows}
