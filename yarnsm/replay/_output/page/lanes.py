"""The timelines on the page: a bounded number of applications, entities and steps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Set
from functools import partial
from typing import NamedTuple

from yarnsm.replay._history.history import History
from yarnsm.replay._history.timeline import timeline
from yarnsm.replay._ids import attempt_of
from yarnsm.replay._records import Kind
from yarnsm.replay._run import Logs
from yarnsm.replay.result import Step

MOST_TIMELINES = 12_000
MOST_ATTEMPTS = 20
MOST_CONTAINERS = 200
"""Of one application, besides its masters."""
MOST_CONTAINERS_IN_ALL = 25_000
MOST_STEPS = 200
"""Of one entity in one machine."""


class Lanes(NamedTuple):
    """One application's timeline."""

    steps: dict[tuple[str, str], list[tuple[int, Step, str | None]]]
    """By id and machine, each with its place on the timeline and, if a job's, its arrow's label."""
    partial: bool


def lanes_of(logs: Logs, ids: Set[str]) -> dict[str, Lanes]:
    """Return the timelines of these applications, which share the page's containers evenly."""
    containers = min(MOST_CONTAINERS, MOST_CONTAINERS_IN_ALL // max(len(ids), 1))
    return dict(pair for part in logs.map(partial(_chosen, ids, containers)) for pair in part)


def _chosen(
    ids: Set[str], containers: int, histories: Iterable[History]
) -> list[tuple[str, Lanes]]:
    return [(history.id, _lanes(history, containers)) for history in histories if history.id in ids]


def _lanes(history: History, containers: int) -> Lanes:
    lives = [life for life in history.all_lives if life.steps[0].machine != "nm-app"]
    masters, moved = sorted(history.first_containers.values()), {x.steps[0].id for x in lives}
    tasks = sorted(moved.intersection(history.ids("container_")).difference(masters))
    attempts = history.ids("appattempt_")
    shown = {history.id, *attempts[:MOST_ATTEMPTS], *masters[:MOST_ATTEMPTS], *tasks[:containers]}
    labels = {call[:2]: call.get("call") for call in history.details(history.id, Kind.JOB_CALL)}
    lanes = defaultdict(list)
    for order, step in enumerate(timeline(history, (x for x in lives if x.steps[0].id in shown))):
        lanes[step.id, step.machine].append((order, step, labels.get((step.line, step.file))))
    under_its_attempt = sorted(lanes, key=lambda lane: (attempt_of(lane[0]) or "", *lane))
    cut = not moved <= shown or any(len(steps) > MOST_STEPS for steps in lanes.values())
    return Lanes({lane: lanes[lane][:MOST_STEPS] for lane in under_its_attempt}, cut)
