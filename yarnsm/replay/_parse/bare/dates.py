"""Times as spreadsheets write them."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from yarnsm.replay._times import parse_time

_WRITTEN = re.compile(
    r"(?P<date>.{5,24}?)(?:(?:,? +| at )(?P<hours>[01]?\d|2[0-3]):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:[.,]\d{1,9})?))?(?:\s?(?P<half>[AaPp])[Mm])?)?"
)
_IN_NUMBERS = re.compile(r"\d\d?[/-]\d\d?[/-](?:\d\d)?\d\d", re.ASCII)
_PUNCTUATION = re.compile(r"[\s,/-]+")
_ORDERS = {
    "day first": ("%d %m %Y", "%d %m %y"),
    "month first": ("%m %d %Y", "%m %d %y"),
    "year first": ("%y %m %d",),
}
_PLAIN = (
    *("%Y %m %d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%d %b %y"),
)


class DateReader:
    """Reads one file's times. A date like 3/13/2024 settles how those after it are meant."""

    def __init__(self) -> None:
        self._orders = set(_ORDERS)

    def read(self, text: str) -> str | None:
        """Return a stamp that `parse_time` knows; None if the text has no one meaning."""
        if "/" not in text and parse_time(text):
            return text
        if (found := _WRITTEN.fullmatch(text)) is None or not (day := self._day(found["date"])):
            return None
        hours = int(found["hours"] or 0)
        if half := found["half"]:
            hours = hours % 12 + 12 * (half in "Pp")
        seconds = float((found["seconds"] or "0").replace(",", "."))
        return str(
            day + timedelta(hours=hours, minutes=int(found["minutes"] or 0), seconds=seconds)
        )

    def _day(self, date: str) -> datetime | None:
        if not _IN_NUMBERS.fullmatch(date):
            return _parse(date, _PLAIN)
        days = {order: day for order in self._orders if (day := _parse(date, _ORDERS[order]))}
        self._orders = set(days) or self._orders
        return days.popitem()[1] if len(set(days.values())) == 1 else None


@lru_cache(maxsize=1024)
def _parse(date: str, forms: tuple[str, ...]) -> datetime | None:
    for form in forms:
        with suppress(ValueError):
            return datetime.strptime(_PUNCTUATION.sub(" ", date), form)
    return None
