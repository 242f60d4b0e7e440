"""Which arcs a reader should see first, and which last."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from statistics import mean

from yarnsm.diagrams.drawing import Arrow, Box, Move
from yarnsm.diagrams.subject import Subject
from yarnsm.machine import Arc, ArcKind

_WHEN_ALL_GOES_WELL = {
    "app": "NEW NEW_SAVING SUBMITTED ACCEPTED RUNNING FINAL_SAVING FINISHING FINISHED",
    "attempt": "NEW SUBMITTED SCHEDULED ALLOCATED_SAVING ALLOCATED LAUNCHED RUNNING "
    "FINAL_SAVING FINISHING FINISHED",
    "container": "NEW ALLOCATED ACQUIRED RUNNING COMPLETED",
    "node": "NEW RUNNING DECOMMISSIONING DECOMMISSIONED",
    "nm-container": "NEW LOCALIZING SCHEDULED RUNNING EXITED_WITH_SUCCESS DONE",
    "nm-app": "NEW INITING RUNNING FINISHING_CONTAINERS_WAIT APPLICATION_RESOURCES_CLEANINGUP "
    "FINISHED",
}
_MISHAP = re.compile("(?<!AWAITING_)KILL|FAIL|RECOVER|REJECT|EXPIRE|UNHEALTHY|LOST|REBOOT")


def is_mishap(*names: str) -> bool:
    """Whether any of these states and events is about a kill, a failure or recovery."""
    return any(_MISHAP.search(name) for name in names)


def is_mishap_arc(arc: Arc, subject: Subject) -> bool:
    return is_mishap(arc.source, arc.event, arc.target, *subject.ends_after(arc))


def normal_path(subject: Subject) -> list[Move]:
    """The moves of a life in which nothing goes wrong.

    The table itself joins the milestones, so a state that a derived chart or another release
    puts between two of them is on the path too.
    """
    table = subject.table
    milestones = _WHEN_ALL_GOES_WELL.get(table.machine, "").split()
    if table.view != "internal":
        public = subject.public_names()
        milestones = [shown for state in milestones for shown in public.get(state, (state,))]
    stops = dict.fromkeys([table.initial, *(name for name in milestones if name in table.states)])
    arcs = [a for a in table.arcs if a.kind is ArcKind.HANDLED and not is_mishap_arc(a, subject)]
    return [move for leg in pairwise(stops) for move in pairwise(_shortest_route(arcs, *leg))]


def _shortest_route(arcs: Sequence[Arc], start: str, end: str) -> list[str]:
    routes, frontier = {start: [start]}, deque([start])
    while frontier:
        here = frontier.popleft()
        for arc in arcs:
            if arc.source == here and arc.target not in routes:
                routes[arc.target] = [*routes[here], arc.target]
                frontier.append(arc.target)
    return routes.get(end, [])


def reading_order(boxes: Sequence[Box], arrows: Sequence[Arrow], initial: str) -> list[Box]:
    """An order in which most arrows point down, bad endings come last and groups stay together."""
    finished: list[str] = []
    seen = set()

    def visit(state: str) -> None:
        if state not in seen:
            seen.add(state)
            onward = (arrow for arrow in arrows if arrow.source == state)
            for arrow in sorted(onward, key=lambda arrow: not arrow.on_normal_path):
                visit(arrow.target)
            finished.append(state)

    visit(initial)
    # Depth first and then reversed, as in a topological sort; this one bears cycles.
    order = [*reversed(finished), *(box.name for box in boxes if box.name not in seen)]
    on_path = {arrow.target for arrow in arrows if arrow.on_normal_path}
    endings = [box.name for box in boxes if box.final and box.name not in on_path]
    place = {state: index for index, state in enumerate([*order, *endings])}

    def middle(nest: tuple[str, ...]) -> float:
        return mean(place[box.name] for box in boxes if box.nest[: len(nest)] == nest)

    def key(box: Box) -> list[float]:
        return [*(middle(box.nest[: depth + 1]) for depth in range(len(box.nest))), place[box.name]]

    return sorted(boxes, key=key)
