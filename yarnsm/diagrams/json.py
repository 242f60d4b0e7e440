"""A table as JSON, in the shape of the dumps that tests/hadoop takes from Hadoop."""

from __future__ import annotations

import json
from collections.abc import Iterable

from yarnsm.machine import Arc, ArcKind, Table


def write(table: Table, older: Table | None = None) -> str:
    document = {
        "initial": table.initial,
        **_contents(table, table.states, table.events, table.arcs),
    }
    if older is not None:
        document |= {"added": _only_in(table, older), "removed": _only_in(older, table)}
    return json.dumps(document, indent=1) + "\n"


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
    """As in the dumps, everything is in the order in which states and events are declared."""
    triples = {(a.source, a.event, a.target) for a in arcs if a.kind is not ArcKind.HIDDEN}
    rows = [
        {"from": source, "event": event, "to": targets}
        for source in table.states
        for event in table.events
        if (targets := [target for target in table.states if (source, event, target) in triples])
    ]
    return {"states": list(states), "events": list(events), "arcs": rows}
