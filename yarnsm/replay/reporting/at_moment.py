"""What daemon logs and bare logs say of an entity, up to a moment."""

from __future__ import annotations

from datetime import datetime, tzinfo

from yarnsm.errors import YarnsmError
from yarnsm.replay._history.history import History
from yarnsm.replay._records import Detail, Kind, Transition
from yarnsm.replay.reporting.moment import is_after, milliseconds, read_stamp, zone_of
from yarnsm.replay.reporting.values import integer

_SELF_DATING = {"NEW_SAVING": "startTime", "FINAL_SAVING": "finishTime", "REMOVING": "finishTime"}
"""An application enters these states within moments of a time that its summary gives."""


class Moment:
    """A history as it stood `then`, and as it `ever` is: some lines tell what was always true."""

    def __init__(self, history: History, at: datetime | None) -> None:
        self.ever, self._at, self._zone = history, at, _zone_shown_by(history)
        self.then = history.until(self._has_happened)

    def time(self, step: Transition | None) -> int | None:
        """Return when a step was logged, in milliseconds since 1970, if its zone is known."""
        return step and milliseconds(read_stamp(step.stamp), self._zone)

    def _has_happened(self, record: Transition | Detail) -> bool:
        if self._at and isinstance(record, Transition) and read_stamp(record.stamp) is None:
            raise YarnsmError(
                f"{record.file}:{record.line} has no time that can be read, so only a report at "
                "the log's end can be made"
            )
        return self._at is None or not is_after(record.stamp, self._at, self._zone)


def _zone_shown_by(history: History) -> tzinfo | None:
    """Log times have no zone, but a summary gives some of the same moments in milliseconds."""
    summary = history.fields(history.id, Kind.SUMMARY)
    zones = {
        zone_of(step.stamp, integer(summary.get(_SELF_DATING[step.target])))
        for step in history.steps("app", history.id)
        if step.target in _SELF_DATING
    } - {None}
    return zones.pop() if len(zones) == 1 else None  # summer time may have begun meanwhile
