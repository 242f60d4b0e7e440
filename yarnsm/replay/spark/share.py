"""One share of the applications, and the ledger that reports on it alone."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from itertools import chain, islice, repeat

from attrs import define, field

from yarnsm.replay.ledger import MOST_ALIKE, Ledger
from yarnsm.replay.options import Options
from yarnsm.replay.records import Detail, History, Record
from yarnsm.replay.result import Finding, Input
from yarnsm.replay.spark.sharing import Sharing, subject
from yarnsm.replay.verdict import Verdict

Moment = tuple[int, ...]
"""A log's place in the order of reading, and a line of it."""

IN_AN_EVENT_LOG = (-1, 0)


@define
class Share:
    number: int
    sharing: Sharing
    witnesses: Set[str]
    """Entities that every share follows, since their lines tell of a whole daemon."""
    new_witnesses: set[str] = field(factory=set)
    first_uses: dict[tuple[str, str], int] = field(factory=dict)
    """For a file and some tables, the first line that was checked against them."""
    logs: dict[str, int] = field(factory=dict)
    """The place of each that has been begun."""
    log: int = -1
    record: Record | None = None
    """The one that is being checked."""

    @property
    def now(self) -> Moment:
        return self.log, self.record.line if self.record else 0

    def owns(self, id: str | None) -> bool:
        return (self.sharing.home(id or "") or 0) == self.number

    def follows(self, record: Record) -> bool:
        id = subject(record)
        return self.sharing.home(id) in (None, self.number) or id in self.witnesses

    def call_witness(self, record: Record) -> None:
        id = subject(record)
        if self.sharing.home(id) is not None and id not in self.witnesses:
            self.new_witnesses.add(id)


@define
class PassedLines:
    """Lines that were not checked: enough of them to list the first of all shares together."""

    counts: Counter[tuple[str, str]] = field(factory=Counter)
    first: dict[tuple[str, str], list[tuple[int, str]]] = field(factory=lambda: defaultdict(list))

    def add(self, kind: str, file: str, line: int, message: str) -> None:
        self.counts[kind, file] += 1
        if self.counts[kind, file] <= MOST_ALIKE + 1:
            self.first[kind, file].append((line, message))


def passed_lines(tallies: Sequence[PassedLines], inputs: Sequence[Input] = ()) -> list[Finding]:
    ledger = Ledger(Options())
    ledger.inputs += inputs
    for (kind, file), count in sum((tally.counts for tally in tallies), Counter()).items():
        lines = chain.from_iterable(tally.first.get((kind, file), ()) for tally in tallies)
        first = sorted(lines, key=lambda line: line[0])
        for line, message in islice(chain(first, repeat(first[-1])), count):
            ledger.pass_line(kind, file, line, message)
    return ledger.all_findings(ledger.verdict())


class ShareLedger(Ledger):
    """It also notes when things were first seen, so that the shares can be put in one order."""

    def __init__(self, options: Options, share: Share) -> None:
        super().__init__(options)
        self.passed = PassedLines()
        self.first_seen: dict[str, Moment] = {}
        self._share = share

    def count(self, history: History) -> None:
        step = history.steps[-1]
        if self._share.owns(step.id):
            if step.machine == "app":
                self.first_seen.setdefault(step.id, self._share.now)
            super().count(history)

    def note(self, detail: Detail) -> None:
        if detail.kind == "summary":
            self.first_seen.setdefault(detail.id, self._share.now)
        super().note(detail)

    def pass_line(self, kind: str, file: str, line: int, message: str) -> None:
        record = self._share.record
        if self._share.owns(record and subject(record)):
            self.passed.add(kind, file, line, message)

    def verdict(self) -> Verdict:
        verdict = _ShareVerdict(self.listed(), self.cases, self.options)
        verdict.share = self._share
        return verdict


class _ShareVerdict(Verdict):
    share: Share

    def selects(self, id: str) -> bool:
        return self.share.owns(id) and super().selects(id)

    def shows(self, finding: Finding) -> bool:
        return self.share.owns(finding.id) and super().shows(finding)
