"""A stretch of a file that repeats an earlier one, as when copies of a log are joined."""

from __future__ import annotations

from collections.abc import Iterator

from yarnsm.replay.records import BannerField, Detail, Record, Start
from yarnsm.replay.result import Finding
from yarnsm.replay.times import is_before

Banner = tuple[str, str, str]
"""A daemon, its host and the time of its start, which no other start has."""


class Echoes:
    """Drops what follows a banner that has come before, as far as it went that time."""

    def __init__(self, findings: list[Finding]) -> None:
        self._findings = findings
        self._ends: dict[Banner, Record] = {}
        self._banner: Banner | None = None
        self._repeating_until: Record | None = None
        self._reported = False

    def fresh(self, records: list[Record]) -> list[Record]:
        if self._repeating_until is None and Start not in map(type, records):
            if self._banner and (last := next(filter(_is_timed, reversed(records)), None)):
                self._ends[self._banner] = last
            return records
        return list(self._sift(records))

    def _sift(self, records: list[Record]) -> Iterator[Record]:
        for index, record in enumerate(records):
            if isinstance(record, Start) and record.new_process:
                self._begin(record, records[index + 1 : index + 3])
            end = self._repeating_until
            if end and not is_before(end.stamp, record.stamp):
                self._repeating_until = None if record[2:] == end[2:] else end
                continue
            self._repeating_until = None
            if self._banner and _is_timed(record):
                self._ends[self._banner] = record
            yield record

    def _begin(self, start: Start, following: list[Record]) -> None:
        hosts = [r.value for r in following if isinstance(r, BannerField) and r.name == "host"]
        self._banner = (start.daemon, hosts[0], start.stamp) if hosts and start.stamp else None
        self._repeating_until = self._ends.get(self._banner) if self._banner else None
        if self._repeating_until and not self._reported:
            self._reported = True
            message = "from here the file repeats its earlier lines, which count once"
            self._findings.append(
                Finding(kind="repeated-line", file=start.file, line=start.line, message=message)
            )


def _is_timed(record: Record) -> bool:
    """Whether it has a time of its own, and not that of the line above a banner."""
    return bool(record.stamp) and not (isinstance(record, Detail) and record.kind == "last-heard")
