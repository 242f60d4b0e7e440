"""The moment that a report is wanted for, and a history as it stood then."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from yarnsm.errors import YarnsmError
from yarnsm.replay._history.history import History
from yarnsm.replay._records import Detail, Kind, Transition
from yarnsm.replay._times import parse_time
from yarnsm.replay.reporting.values import integer

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_ZONE_STEP = timedelta(minutes=15)
_WIDEST_ZONE = timedelta(hours=14)
_LOGGING_DELAY = timedelta(seconds=30)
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
    """Return the log's time zone, from the moments that a summary also gives in milliseconds."""
    summary = history.fields(history.id, Kind.SUMMARY)
    zones = {
        zone_of(step.stamp, integer(summary.get(_SELF_DATING[step.target])))
        for step in history.steps("app", history.id)
        if step.target in _SELF_DATING
    } - {None}
    return zones.pop() if len(zones) == 1 else None  # summer time may have begun meanwhile


def parse_moment(at: datetime | int | str) -> datetime:
    """Return the time that a user gave. A whole number counts milliseconds since 1970."""
    if isinstance(at, datetime):
        return at
    text = str(at).strip()
    with suppress(OverflowError, ValueError):
        if text.isdecimal():
            return EPOCH + int(text) * _MILLISECOND
        if time := read_stamp(text):
            return time
    raise YarnsmError(
        f"{text[:100]!r} is not a time; write it as the log does, such as '2024-03-01 18:23:05', "
        "or in milliseconds since 1970"
    )


def read_stamp(stamp: str | None) -> datetime | None:
    """Return a log's time, with its zone if it was written with one."""
    if stamp is None or (time := parse_time(stamp)) is None:
        return None
    if _NUMBER.fullmatch(stamp):
        return time.replace(tzinfo=UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(stamp)
    return time


def milliseconds(time: datetime | None, zone: tzinfo | None) -> int | None:
    """Return the milliseconds since 1970, if the time has a zone of its own or is given one."""
    if time is None or (zone := time.tzinfo or zone) is None:
        return None
    return (time.replace(tzinfo=zone) - EPOCH) // _MILLISECOND


def zone_of(stamp: str | None, instant: int | None) -> tzinfo | None:
    """Return the zone of a log that wrote `stamp` within seconds of a known instant."""
    if (written := milliseconds(read_stamp(stamp), UTC)) is None or instant is None:
        return None
    if abs(written - instant) > (_WIDEST_ZONE + _LOGGING_DELAY) // _MILLISECOND:
        return None
    ahead = (written - instant) * _MILLISECOND
    offset = round(ahead / _ZONE_STEP) * _ZONE_STEP
    return timezone(offset) if abs(ahead - offset) <= _LOGGING_DELAY else None


def is_after(stamp: str | None, moment: datetime, zone: tzinfo | None) -> bool:
    """Return whether a stamp is after a moment, which with no zone is on the log's own clock."""
    if (time := read_stamp(stamp)) is None:
        return False
    if moment.tzinfo is None:
        return time.replace(tzinfo=None) > moment
    if (zone := time.tzinfo or zone) is None:
        raise YarnsmError(
            f"these logs don't show their time zone, so give the time as they write it: '{stamp}'"
        )
    return time.replace(tzinfo=zone) > moment
