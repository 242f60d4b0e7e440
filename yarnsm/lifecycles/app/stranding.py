"""Validation that a derived chart can't leave an application waiting for a missing attempt."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from yarnsm.lifecycles.app import actions
from yarnsm.lifecycles.app.entity import State
from yarnsm.lifecycles.app.events import (
    AttemptFailed,
    AttemptFinished,
    AttemptKilled,
    AttemptUnregistered,
)
from yarnsm.machine import Chart, Row
from yarnsm.machine.stranding import losing, own_actions

_ATTEMPT_ENDS = {AttemptFailed, AttemptFinished, AttemptKilled}
_STARTS_ATTEMPT = {actions.start_attempt, actions.retry, actions.recover_running}


def follows_its_attempt(chart: Chart[Any, Any], base: Chart[Any, Any]) -> Iterator[str]:
    """Require that an application hears its attempt end, ends after it, and kills no absent one."""
    rows = [row for each in chart.rows.values() for row in each]
    own = own_actions(chart, base)

    def ends(row: Row[Any, Any]) -> bool:
        return not _ATTEMPT_ENDS.isdisjoint(row.events)

    def keeps(row: Row[Any, Any]) -> bool:
        return not ends(row) and AttemptUnregistered not in row.events

    def leaves_running(row: Row[Any, Any]) -> bool:
        return keeps(row) and row.action not in {actions.kill_attempt, *own}

    def may_start(row: Row[Any, Any]) -> bool:
        return row.action in _STARTS_ATTEMPT | own or row.target is State.ACCEPTED

    started = [row.target for row in rows if row.target and row.action in _STARTS_ATTEMPT]
    live = chart.reached([State.ACCEPTED, *started], keeps)
    for event in (AttemptFailed, AttemptFinished):
        for state in losing(chart, base, live.difference(base.states), event):
            yield (
                f"{state} does not handle {event.name}, so an application whose attempt ends "
                "there would wait for it for ever, in KILLING if it is killed"
            )
    abandoned = chart.reached([State.ACCEPTED, *started], leaves_running) & chart.end_states
    for state in sorted(abandoned):
        yield f"{state} is an ending that would leave the attempt running; go through KILLING"
    ended = [row.target for row in rows if row.target and ends(row) and not may_start(row)]
    idle = chart.reached(
        {chart.initial, *ended} - base.end_states,
        lambda row: not may_start(row) and row.target not in base.end_states,
    )
    for state in chart.states:
        if state in idle and any(row.target is State.KILLING for row in chart.rows.get(state, ())):
            yield f"{state} leads to KILLING, which waits for an attempt, and there is none"
