"""The one-process reader and fold, given one share's records.

Now and then one entity's line tells of its whole daemon: that it restarted unseen, that one file
continues another, that several NodeManagers' lines are mixed. These subclasses decide none of
that. They only notice it, and call the entity as a witness, for every share to follow next time.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import partial

from yarnsm.replay._sources import Source
from yarnsm.replay.daemon.check import LogReader
from yarnsm.replay.daemon.chunks import Log, Task
from yarnsm.replay.daemon.fold import Fold, Retired
from yarnsm.replay.daemon.scan import Batch
from yarnsm.replay.daemon.series import Series, series_name
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.records import Record, Start, Transition
from yarnsm.replay.spark.share import Share
from yarnsm.replay.spark.sharing import subject
from yarnsm.replay.spark.survey import DaemonLog


class SurveyedSeries(Series):
    """A series that opens no file, since the survey has read how each begins."""

    def __init__(self, logs: Sequence[DaemonLog]) -> None:
        super().__init__([])
        self._openings = {log.text.file: log.opening for log in logs if len(logs) > 1}
        self.logs = [Log(log.text.file, log.layout) for log in logs]
        if self._openings:
            self.logs.sort(key=self._rank)
        for source, opening in self._openings.items():
            if opening.mark:
                self._awaited[opening.mark].append(source)


class _ShareSeries(SurveyedSeries):
    def __init__(self, logs: Sequence[DaemonLog], share: Share) -> None:
        super().__init__(logs)
        self._share = share

    def fresh(self, source: Source, records: list[Record]) -> list[Record]:
        """Only who follows a record knows if it is a copy, so a witness ends the copied part."""
        if not self._repeating:
            return super().fresh(source, records)
        for position, record in enumerate(records):
            if self._share.follows(record) and super().fresh(source, [record]):
                self._share.call_witness(record)
                return [record, *super().fresh(source, records[position + 1 :])]
        return []


class _Repeats:
    """Where a file repeats a start, the copy lasts until the record that ended that run."""

    def __init__(self, share: Share) -> None:
        self._share = share
        self._starts: set[Hashable] = set()
        self._ends: list[Record] = []
        self._last: list[Record] = []

    def watch(self, task: Task) -> Batch:
        batch = task()
        for record in batch.records():
            if isinstance(record, Start):
                self._ends += self._last
                while record[2:] in self._starts and self._ends:
                    self._share.call_witness(self._ends.pop())
                self._starts.add(record[2:])
            elif record.stamp and subject(record):
                self._last = [record]
        return batch


class ShareReader(LogReader):
    def __init__(self, logs: Sequence[DaemonLog], ledger: Ledger, share: Share) -> None:
        super().__init__(_ShareSeries(logs, share), ledger)
        self._share = share

    def read(self, log: Log, tasks: Iterable[Task]) -> None:
        repeats = _Repeats(self._share)
        super().read(log, (partial(repeats.watch, task) for task in tasks))

    def _fold_for(self, source: Source, records: list[Record]) -> Fold:
        fold = super()._fold_for(source, records)
        if isinstance(fold, _ShareFold):
            return fold
        return _ShareFold(self._ledger, self._retired, self._share)

    def _continued(self, source: Source, records: list[Record]) -> Fold | None:
        fold = super()._continued(source, records)
        if fold and fold is not self._by_name.get(series_name(source.name)):
            firsts: dict[str, Transition] = {}
            for step in records:
                first = isinstance(step, Transition) and firsts.setdefault(step.id, step)
                if first and self._by_open_end.get((first.id, first.source)) is fold:
                    self._share.call_witness(first)
                    break
        return fold


class _DatedUses(dict[str, None]):
    def __init__(self, share: Share) -> None:
        self._share = share

    def __setitem__(self, label: str, value: None) -> None:
        if label not in self and (record := self._share.record):
            self._share.first_uses.setdefault((record.file, label), record.line)
        super().__setitem__(label, value)


class _ShareFold(Fold):
    def __init__(self, ledger: Ledger, retired: Retired, share: Share) -> None:
        super().__init__(ledger, retired)
        self.used = _DatedUses(share)
        self._share = share

    def feed(self, records: Iterable[Record]) -> None:
        super().feed(filter(self._admit, records))

    def finish(self) -> None:
        self._share.log += 1  # one fold's end comes after another's
        super().finish()

    def _admit(self, record: Record) -> bool:
        self._share.record = record
        if self._share.follows(record):
            return True
        if isinstance(record, Transition):  # another share checks it, but the daemon has spoken
            lane = self._lane(record.machine)
            self._speaker, lane.run.uptime.last_heard = lane.run, record.stamp
        return False

    def _follow(self, step: Transition) -> None:
        before = self._daemon_of(step)
        super()._follow(step)
        if self._daemon_of(step) != before:
            self._share.call_witness(step)

    def _daemon_of(self, step: Transition) -> object:
        """All that one entity's step can change for the others."""
        run = self._runs[step.machine]
        return run, run.uptime.standby, bool(run.twins)
