"""Diagnostics cut to their last characters. Limits count UTF-16 units, as Java's do."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta, timezone

from attrs import frozen

from yarnsm.records.ranges import TIME


def length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def tail(text: str, limit: int) -> str:
    if length(text) <= limit:
        return text
    units = text[-limit:].encode("utf-16-le", "surrogatepass")[-2 * limit :]
    # Half of a pair that was cut reaches Hadoop's clients as a question mark.
    return units.decode("utf-16-le", "surrogatepass").encode(errors="replace").decode()


@frozen
class BoundedText:
    limit: int
    kept: str = ""
    total: int = 0

    def __add__(self, text: str) -> BoundedText:
        return BoundedText(
            self.limit, tail(self.kept + text, self.limit), self.total + length(text)
        )

    def __str__(self) -> str:
        if self.total <= self.limit:
            return self.kept
        return (
            f"Diagnostic messages truncated, showing last {self.limit} chars "
            f"out of {self.total}:\n...{self.kept}"
        )


AWAITING_MASTER = "Application is Activated, waiting for resources to be assigned for AM. "


def dated(note: str, time: int, utc_offset_minutes: int) -> str:
    """Return a scheduler's note with the date before it, as Hadoop's schedulers write it."""
    return f"[{long_time(time, utc_offset_minutes)}] {note}"


def long_time(time: int, utc_offset_minutes: int) -> str:
    moment = local_time(time, utc_offset_minutes)
    weekday, month, *_ = moment.ctime().split()  # in English, whatever the locale
    return f"{weekday} {month} {moment:%d %H:%M:%S %z %Y}"


def local_time(time: int, utc_offset_minutes: int) -> datetime:
    zone = timezone(timedelta(minutes=utc_offset_minutes))
    return (datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=time)).astimezone(zone)


def iso_time(time: int, utc_offset_minutes: int) -> str:
    time = TIME.clamp(time)
    moment = local_time(time, utc_offset_minutes)
    return f"{moment:%Y-%m-%dT%H:%M:%S}.{time % 1000:03}{moment:%z}"
