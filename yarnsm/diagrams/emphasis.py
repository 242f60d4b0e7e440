"""Which arcs are a lifecycle's normal path, and which are about failures."""

from __future__ import annotations

import re
from itertools import pairwise

from yarnsm.diagrams import guess
from yarnsm.diagrams.drawing import Move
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
_FAILURE = re.compile("(?<!AWAITING_)KILL|FAIL|RECOVER|REJECT|EXPIRE|UNHEALTHY|LOST|REBOOT")


def is_failure(*names: str) -> bool:
    """Return whether any of these states and events is about a kill, a failure or recovery."""
    return any(_FAILURE.search(name) for name in names)


def is_failure_arc(arc: Arc, subject: Subject) -> bool:
    return is_failure(arc.source, arc.event, arc.target, *subject.ends_after(arc))


def normal_path(subject: Subject) -> list[Move]:
    """Return the moves that an entity makes when nothing goes wrong.

    The table itself joins the milestones, so a state that a derived chart or another release
    puts between two of them is on the path too.
    """
    table = subject.table
    if subject.own:
        return guess.normal_path(table)
    milestones = _WHEN_ALL_GOES_WELL[table.machine].split()
    if table.view != "internal":
        public = subject.public_names()
        milestones = [shown for state in milestones for shown in public.get(state, (state,))]
    stops = dict.fromkeys([table.initial, *(name for name in milestones if name in table.states)])
    arcs = [a for a in table.arcs if a.kind is ArcKind.HANDLED and not is_failure_arc(a, subject)]
    moves = [(arc.source, arc.target) for arc in arcs]
    legs = (guess.shortest_routes(moves, start).get(end, []) for start, end in pairwise(stops))
    return [move for leg in legs for move in pairwise(leg)]
