"""The moment that a report is wanted for, and what a log's times mean."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from yarnsm.errors import YarnsmError
from yarnsm.replay._times import parse_time

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_ZONE_STEP = timedelta(minutes=15)
_WIDEST_ZONE = timedelta(hours=14)
_LOGGING_DELAY = timedelta(seconds=30)


def parse_moment(at: datetime | int | str) -> datetime:
    """A whole number counts milliseconds since 1970, as a report's own times do."""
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
    """A log's time, with its zone if it was written with one."""
    if stamp is None or (time := parse_time(stamp)) is None:
        return None
    if _NUMBER.fullmatch(stamp):
        return time.replace(tzinfo=UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(stamp)
    return time


def milliseconds(time: datetime | None, zone: tzinfo | None) -> int | None:
    """Since 1970. A time with no zone of its own is in `zone`, and without that it is unknown."""
    if time is None or (zone := time.tzinfo or zone) is None:
        return None
    return (time.replace(tzinfo=zone) - EPOCH) // _MILLISECOND


def zone_of(stamp: str | None, instant: int | None) -> tzinfo | None:
    """The zone of a log that wrote `stamp` within seconds of a known instant."""
    if (written := milliseconds(read_stamp(stamp), UTC)) is None or instant is None:
        return None
    if abs(written - instant) > (_WIDEST_ZONE + _LOGGING_DELAY) // _MILLISECOND:
        return None
    ahead = (written - instant) * _MILLISECOND
    offset = round(ahead / _ZONE_STEP) * _ZONE_STEP
    return timezone(offset) if abs(ahead - offset) <= _LOGGING_DELAY else None


def is_after(stamp: str | None, moment: datetime, zone: tzinfo | None) -> bool:
    """A moment with no zone is on the log's own clock."""
    if (time := read_stamp(stamp)) is None:
        return False
    if moment.tzinfo is None:
        return time.replace(tzinfo=None) > moment
    if (zone := time.tzinfo or zone) is None:
        raise YarnsmError(
            f"these logs don't show their time zone, so give the time as they write it: '{stamp}'"
        )
    return time.replace(tzinfo=zone) > moment
