"""The guards of the attempt's table."""

from __future__ import annotations

from yarnsm.lifecycles.attempt.entity import Attempt, State
from yarnsm.lifecycles.attempt.events import (
    AttemptEvent,
    ContainerAllocated,
    ContainerFinished,
    Recover,
)
from yarnsm.lifecycles.context import View


def unmanaged(attempt: Attempt, event: AttemptEvent, view: View) -> bool:
    return attempt.app.unmanaged


def still_allocated(attempt: Attempt, event: ContainerAllocated, view: View) -> bool:
    return event.container_id in attempt.app.newly_allocated


def is_task(attempt: Attempt, event: ContainerFinished, view: View) -> bool:
    master = attempt.master_container
    return master is None or master.id != event.status.container_id


def had_finished(attempt: Attempt, event: Recover, view: View) -> bool:
    return recovered_state(attempt, event) is State.FINISHED


def had_failed(attempt: Attempt, event: Recover, view: View) -> bool:
    return recovered_state(attempt, event) is State.FAILED


def was_killed(attempt: Attempt, event: Recover, view: View) -> bool:
    return recovered_state(attempt, event) is State.KILLED


def recovered_state(attempt: Attempt, event: Recover) -> State | None:
    """Return the attempt's stored final state or, if only that was stored, its application's."""
    state = event.stored.state or attempt.app.recovered_ending
    return None if state is None else State(state)
