"""The error for an invalid event, with the events accepted and the entity's history."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from yarnsm.lifecycles.inputs import RefusedError
from yarnsm.machine import Entity, Event

_STEPS_SHOWN = 5


class InvalidEventError(RefusedError):
    """An event that its entity's state has no row for."""

    def __init__(
        self, entity: Entity, event: Event[Any], accepts: Sequence[type[Event[Any]]]
    ) -> None:
        self.entity = entity
        self.event = event
        self.state = entity.state
        self.accepts = tuple(accepts)
        lines = [
            f"{entity.machine} {entity.id} is {entity.state}, where {event.name} is invalid",
            f"  accepts: {', '.join(known.name for known in accepts) or 'nothing'}",
        ]
        for request in entity.awaiting:
            answers = [request.reply.name] if request.reply else []
            answer = " or ".join([*answers, *request.other_answers])
            lines.append(f"  unanswered: {type(request).__name__}, which waits for {answer}")
        if entity.history:
            lines.append("  history:")
            lines += [f"    {step.time} {step.summary}" for step in entity.history[-_STEPS_SHOWN:]]
        super().__init__("\n".join(lines))
