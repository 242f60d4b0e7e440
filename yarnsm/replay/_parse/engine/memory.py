"""The records that an event log would have of one application, from what its engine remembers."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.attempt import Attempt
from yarnsm.lifecycles.container import RMContainer
from yarnsm.lifecycles.context import View
from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.machine import Chart
from yarnsm.replay._parse.engine.details import details_at
from yarnsm.replay._records import LONGEST_TEXT, NO_FILE, Detail, Kind, Transition

MOST_ATTEMPTS = 20
MOST_CONTAINERS = 200


class Remembered(NamedTuple):
    records: list[Transition | Detail]
    """In order of time. Their lines only give that order."""
    charts: Mapping[str, Chart[Any, Any]]
    now: int
    is_whole: bool


def records_of(app: App, view: View, charts: Mapping[str, Chart[Any, Any]]) -> Remembered:
    """Copy the steps of an application, its last attempts, some containers, and their nodes."""
    attempts = [*app.attempts.values()][-MOST_ATTEMPTS:]
    every = [
        *app.containers.values(),
        *filter(None, map(view.containers.get, app.ended_containers)),
    ]
    containers = heapq.nsmallest(MOST_CONTAINERS, every, key=_dullness)
    nodes = dict.fromkeys(container.node for container in containers)
    entities: list[YarnEntity] = [*nodes, app, *attempts, *containers]
    records = sorted((r for e in entities for r in _records(e)), key=lambda r: int(r.stamp or 0))
    fields = {
        "state": str(app.public_state),
        "finalStatus": str(app.final_status),
        "diagnostics": app.diagnostics,
    }
    said = app.diagnostics[:LONGEST_TEXT].partition("\n")[0]
    records.append(Detail(0, NO_FILE, str(view.now), Kind.REPORT.value, str(app.id), fields, said))
    numbered = [record._replace(line=line) for line, record in enumerate(records, start=2)]
    is_whole = (len(attempts), len(containers)) == (len(app.attempts), len(every))
    return Remembered(numbered, charts, view.now, is_whole)


def _dullness(container: RMContainer) -> tuple[bool, bool]:
    status = container.finished_status
    return not container.is_master, not (status and status.exit_status)


def _records(entity: YarnEntity) -> Iterator[Transition | Detail]:
    id, machine = str(entity.id), entity.machine
    moves = [
        Transition(0, NO_FILE, str(s.time), machine, id, str(s.source), str(s.target), s.event.name)
        for s in entity.history
        if s.source is not s.target
    ]
    yield from moves
    for last in moves[-1:]:  # an entity's fields are as its last move left them
        match entity:
            case RMContainer(node=node):
                yield Detail(*last[:3], Kind.PLACED.value, id, {"node": str(node.id)})
            case Attempt(master_container=master) if master:
                fields = {"container": str(master.id), "node": str(master.node_id)}
                yield Detail(*last[:3], Kind.MASTER.value, id, fields)
        yield from details_at(last, entity)
