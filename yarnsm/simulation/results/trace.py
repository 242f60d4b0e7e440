"""What happened in a run, and the part of it that explains a failure."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from yarnsm.lifecycles import container
from yarnsm.machine import Step
from yarnsm.records import ApplicationAttemptId, ApplicationId, ContainerId

if TYPE_CHECKING:
    from yarnsm.simulation.world import World

ENDED_CONTAINERS = "ended containers"
"""A subject that is no one entity."""
_CONTAINER_FINAL_STATES = container.CHART.table.final_states
_REMEMBERED = 20_000
_STEPS_SHOWN = 8
_FAULTS_SHOWN = 20


class _TraceEntry(NamedTuple):
    order: int
    time: int
    what: Step | str
    host: str | None = None


class Trace:
    def __init__(self, world: World) -> None:
        self._world = world
        self._order = count()
        self._faults: deque[_TraceEntry] = deque(maxlen=_FAULTS_SHOWN)
        self._steps: deque[_TraceEntry] = deque(maxlen=_REMEMBERED)

    def fault(self, text: str) -> None:
        self._faults.append(_TraceEntry(next(self._order), self._world.loop.now, text))

    def step(self, step: Step, host: str | None) -> None:
        self._steps.append(_TraceEntry(next(self._order), self._world.loop.now, step, host))

    def about(self, subject: Hashable, host: str | None) -> tuple[str, ...]:
        """Return lines for the faults, and the last steps of the subject and related entities."""
        steps = [entry for entry in self._steps if _concerns(entry, subject, host)]
        return tuple(map(self._line, sorted([*self._faults, *steps[-_STEPS_SHOWN:]])))

    def _line(self, entry: _TraceEntry) -> str:
        _, time, what, host = entry
        if isinstance(what, str):
            return f"{time / 1000:8.3f}  fault: {what}"
        name = self._world.name_of(what.id) + (f" on {host}" if host else "")
        return f"{time / 1000:8.3f}  {what.machine} {name}: {what.summary}"


def _concerns(entry: _TraceEntry, subject: Hashable, host: str | None) -> bool:
    assert isinstance(entry.what, Step)
    id = entry.what.id
    if subject is None:
        return entry.host is None
    if subject == ENDED_CONTAINERS:
        return entry.what.machine == "container" and entry.what.target in _CONTAINER_FINAL_STATES
    if isinstance(subject, ContainerId):
        return id == subject
    if not isinstance(id, ApplicationId | ApplicationAttemptId | ContainerId):
        return id == subject
    app_id = id if isinstance(id, ApplicationId) else id.application_id
    if host is not None:
        return entry.host == host and app_id == subject
    if isinstance(subject, ApplicationAttemptId):
        return entry.host is None and id in (subject, subject.application_id)
    return entry.host is None and app_id == subject and not isinstance(id, ContainerId)
