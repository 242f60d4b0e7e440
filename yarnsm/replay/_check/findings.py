"""Findings that merge. Of lines that were not checked, the first few of a file are kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from attrs import define, evolve, field

from yarnsm.replay._records import Record
from yarnsm.replay._times import parse_time
from yarnsm.replay.result import Finding

MOST_ALIKE = 20

_COUNTED = ("unread-line", "unread-row", "repeated-line")


@define
class Findings:
    listed: list[Finding] = field(factory=list)
    _unchecked: dict[tuple[str, str], list[Finding]] = field(factory=dict)
    _counts: Counter[tuple[str, str]] = field(factory=Counter)

    def add(self, finding: Finding) -> None:
        if finding.kind in _COUNTED:
            self._counts[key := (finding.kind, finding.file)] += 1
            self._keep(key, [finding])
        else:
            self.listed.append(finding)

    def merge(self, other: Findings) -> None:
        self.listed += other.listed
        self._counts += other._counts
        for key, findings in other._unchecked.items():
            self._keep(key, findings)

    def first(self) -> Iterator[Finding]:
        """Yield all but the counts of further lines, which are known only at the end."""
        yield from self.listed
        for findings in self._unchecked.values():
            yield from findings[:MOST_ALIKE]

    def __iter__(self) -> Iterator[Finding]:
        yield from self.first()
        for key, findings in self._unchecked.items():
            more = f"{self._counts[key] - MOST_ALIKE:,} more such lines, from this one on,"
            for each in findings[MOST_ALIKE:]:
                yield evolve(each, id=None, message=f"{more} were not checked")

    def _keep(self, key: tuple[str, str], findings: list[Finding]) -> None:
        both = sorted(self._unchecked.get(key, []) + findings, key=attrgetter("line"))
        self._unchecked[key] = both[: MOST_ALIKE + 1]


def finding(kind: str, record: Record, message: str, id: str | None = None) -> Finding:
    """Return a finding with a record's place and time."""
    line, file, time = record.line, record.file, parse_time(record.stamp)
    return Finding(kind=kind, id=id, file=file, line=line, message=message, time=time)
