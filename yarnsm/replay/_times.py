"""Timestamps, which stay text until something has to compare them."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
STAMP = re.compile(
    rf"\d{{4}}-\d\d-\d\d[ T]{_CLOCK}(?:Z|[+-]\d\d:?\d\d)?"
    rf"|(?:\d\d)?\d\d/\d\d/\d\d {_CLOCK}"
    rf"|\d\d [A-Z][a-z][a-z] \d{{4}} {_CLOCK}",
    re.ASCII,
)
"""The dates that log4j writes."""

_FORMATS = ("%y/%m/%d %H:%M:%S", "%Y/%m/%d %H:%M:%S", "%d %b %Y %H:%M:%S")
_EPOCH = re.compile(r"\d{9,13}(?:\.\d+)?", re.ASCII)
_MOST_SECONDS = 1e11  # a larger number counts milliseconds


def parse_time(stamp: str | None) -> datetime | None:
    """Return the time as written, in UTC if it has a zone; None if its form is unknown."""
    if not stamp:
        return None
    try:
        if stamp[4:5] == "-" or not _EPOCH.fullmatch(stamp):
            time = datetime.fromisoformat(stamp)
        else:
            number = float(stamp)
            time = datetime.fromtimestamp(number / 1000 if number > _MOST_SECONDS else number, UTC)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        return _parse_other(stamp)


@lru_cache(maxsize=1024)
def _parse_other(stamp: str) -> datetime | None:
    for form in _FORMATS:
        with suppress(ValueError):
            return datetime.strptime(stamp.replace(",", "."), form)
        with suppress(ValueError):
            return datetime.strptime(stamp.replace(",", "."), f"{form}.%f")
    return None


def seconds_between(stamp: str | None, later: str | None) -> float | None:
    time, later_time = parse_time(stamp), parse_time(later)
    return (later_time - time).total_seconds() if time and later_time else None


def is_before(stamp: str | None, other: str | None) -> bool:
    """Return whether both times are known, and the first is the earlier."""
    time, other_time = parse_time(stamp), parse_time(other)
    return time is not None and other_time is not None and time < other_time
