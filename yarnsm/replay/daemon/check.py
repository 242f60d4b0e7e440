"""Daemon logs from first to last: each file is handed to the fold that it continues."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import groupby
from operator import itemgetter

from yarnsm.replay._sources import Pipe, Source, UnreadableError
from yarnsm.replay.daemon.chunks import Log, Task, likely_chunks, scans
from yarnsm.replay.daemon.echoes import Echoes
from yarnsm.replay.daemon.fold import Fold, Retired
from yarnsm.replay.daemon.series import Series, series_name
from yarnsm.replay.ledger import NO_TRANSITION, Ledger
from yarnsm.replay.records import BannerField, Detail, Record, Start, Transition
from yarnsm.replay.times import is_before

_NO_LOG = f"{NO_TRANSITION}, and no id with an event, a state, or from and to, as a bare log has"


def check_daemon_logs(logs: Sequence[Log], ledger: Ledger) -> None:
    series = Series(logs)
    reader = LogReader(series, ledger)
    details = ledger.options.keep is not None
    with closing(scans(series.logs, ledger.options.jobs, details=details)) as chunks:
        for log, group in groupby(chunks, key=itemgetter(0)):
            reader.read(log, (task for _, task in group))
    reader.finish()


class LogReader:
    def __init__(self, series: Series, ledger: Ledger) -> None:
        self._series = series
        self._ledger = ledger
        self._retired: Retired = deque()
        self._by_source: dict[Source | None, Fold] = {}
        self._by_name: dict[str, Fold] = {}
        self._by_host: dict[tuple[str, str], Fold] = {}
        self._by_open_end: dict[tuple[str, str], Fold] = {}
        self._ends: dict[Fold, str | None] = {}
        self._chunks_read = 0
        self._chunks = likely_chunks(series.logs)

    def finish(self) -> None:
        for fold in self._ends:
            fold.finish()

    def read(self, log: Log, tasks: Iterable[Task]) -> None:
        source = log.source
        self._series.begin(source)
        fold, lines, problem, told = None, 0, None, False
        echoes = Echoes(self._ledger.findings)
        try:
            for task in tasks:
                batch = task()
                records = self._series.fresh(source, echoes.fresh(batch.records(lines)))
                lines += batch.newlines
                if records:
                    fold = fold or self._fold_for(source, records)
                    fold.feed(records)
                    told = told or any(isinstance(r, Detail) and r.id for r in records)
                    self._remember(fold, records)
                if fold:
                    fold.hear(batch.last_stamp)
                self._progress()
                if isinstance(source, Pipe):
                    self._ledger.announce()
        except UnreadableError as error:
            problem = error
        used = list(fold.used) if fold else []
        original = self._series.overlapped.get(source)
        otherwise = NO_TRANSITION if log.layout.headed else _NO_LOG
        if original:
            otherwise = f"all that it says is in {original.name}"
        self._ledger.close(source, used, None if told else otherwise, problem, lines + 1)
        if fold := fold or self._by_source.get(original):
            self._by_source[source] = self._by_name[series_name(source.name)] = fold
            self._by_open_end.update(
                ((step.id, step.target), fold)
                for step in fold.open_ends()
                if step.machine != "nm-app"
            )

    def _progress(self) -> None:
        self._chunks_read += 1
        if listener := self._ledger.options.on_progress:
            listener(self._chunks_read, self._chunks)

    def _remember(self, fold: Fold, records: list[Record]) -> None:
        stamps = (record.stamp for record in reversed(records) if record.stamp)
        self._ends[fold] = next(stamps, self._ends.get(fold))
        if fold.identity:
            self._by_host[fold.identity] = fold

    def _fold_for(self, source: Source, records: list[Record]) -> Fold:
        """The fold of the earlier file that this one continues, else a new one."""
        original = self._series.overlapped.get(source)
        fold = self._by_source.get(original) or self._continued(source, records)
        fold = fold or Fold(self._ledger, self._retired)
        fold.used.clear()
        return fold

    def _continued(self, source: Source, records: list[Record]) -> Fold | None:
        begins = next((record.stamp for record in records if record.stamp), None)
        for fold in (self._by_name.get(series_name(source.name)), *self._by_content(records)):
            if fold and not is_before(begins, self._ends.get(fold)):
                return fold
        return None

    def _by_content(self, records: list[Record]) -> Iterable[Fold | None]:
        """Names mislead, but a file may carry on another's entities, or restart its daemon."""
        daemon, seen = None, set()
        for record in records:
            if isinstance(record, Transition) and daemon is None and record.id not in seen:
                seen.add(record.id)
                yield self._by_open_end.get((record.id, record.source))
            elif isinstance(record, Start):
                daemon = record.daemon
            elif isinstance(record, BannerField) and daemon and record.name == "host":
                yield self._by_host.get((daemon, record.value))
                return
