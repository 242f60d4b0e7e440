"""Findings that merge. Of lines that were not checked, the first few of a file are kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest
from operator import attrgetter

from attrs import define, evolve, field

from yarnsm.replay.result import Finding

MOST_ALIKE = 20

_COUNTED = ("unread-line", "unread-row", "repeated-line")
_by_line = attrgetter("line")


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
            yield from nsmallest(MOST_ALIKE, findings, _by_line)

    def __iter__(self) -> Iterator[Finding]:
        yield from self.first()
        for key, findings in self._unchecked.items():
            first = nsmallest(MOST_ALIKE + 1, findings, _by_line)
            more = f"{self._counts[key] - MOST_ALIKE:,} more such lines, from this one on,"
            for finding in first[MOST_ALIKE:]:
                yield evolve(finding, id=None, message=f"{more} were not checked")

    def _keep(self, key: tuple[str, str], findings: list[Finding]) -> None:
        self._unchecked.setdefault(key, []).extend(findings)
        if len(self._unchecked[key]) > 10 * MOST_ALIKE:
            self._unchecked[key] = nsmallest(MOST_ALIKE + 1, self._unchecked[key], _by_line)
