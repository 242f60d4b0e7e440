"""How several files relate: which comes first, and which repeats the lines of another."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from yarnsm.replay._sources import File, Source, UnreadableError
from yarnsm.replay.daemon.chunks import Log
from yarnsm.replay.daemon.headers import before_last_record
from yarnsm.replay.daemon.scan import scan
from yarnsm.replay.records import Record, Transition
from yarnsm.replay.times import parse_time

_ROTATED = re.compile(r"(.*\.(?:log|out|txt))(?:[._-](\d{1,4})(?![\d-]))?[^/\\]*", re.IGNORECASE)
_PROBED_BLOCKS = 512


def series_name(file: str) -> str:
    """The name that a file had before it was rotated and compressed."""
    return found[1] if (found := _ROTATED.fullmatch(file)) else file


class Opening(NamedTuple):
    time: datetime | None
    records: list[Record]
    """Those up to the mark."""
    mark: Hashable | None
    """The content of the first record that no other daemon could have written too."""


class Series:
    """Logs in the order of their first records, less the records that they repeat."""

    def __init__(self, logs: Sequence[Log]) -> None:
        self._openings = {log.source: opening_of(log) for log in logs if len(logs) > 1}
        self.logs = sorted(logs, key=self._rank) if self._openings else list(logs)
        self.overlapped: dict[Source, Source] = {}
        """For a log that starts inside an earlier one, that one."""
        self._awaited: dict[Hashable, list[Source]] = defaultdict(list)
        for source, opening in self._openings.items():
            if opening.mark:
                self._awaited[opening.mark].append(source)
        self._unread_copies: set[Source] = set()
        self._seen: set[int] = set()
        self._seen_here: set[int] = set()
        self._repeating = False

    def begin(self, source: Source) -> None:
        if not self._unread_copies:
            self._seen.clear()
        else:
            self._seen |= self._seen_here
        self._seen_here.clear()
        self._unread_copies.discard(source)
        self._repeating = source in self.overlapped
        if (opening := self._openings.get(source)) and opening.mark in self._awaited:
            self._awaited[opening.mark] = [
                s for s in self._awaited[opening.mark] if s is not source
            ]
        if opening and self._repeating:
            self._seen.update(hash(record[2:]) for record in opening.records)

    def fresh(self, source: Source, records: list[Record]) -> list[Record]:
        """The records that no earlier log had."""
        if not self._openings:
            return records
        kept, overlaps = [], source in self.overlapped
        for record in records:
            content = record[2:]
            for copy in self._awaited.pop(content, ()):
                self.overlapped[copy] = source
                self._unread_copies.add(copy)
            if self._unread_copies:
                self._seen_here.add(hash(content))
            # With no time on it, an equal record is the same one only while the two logs agree.
            if overlaps and (record.stamp or self._repeating) and hash(content) in self._seen:
                continue
            self._repeating = False
            kept.append(record)
        return kept

    def _rank(self, log: Log) -> tuple[bool, datetime, int, int]:
        source = log.source
        if not isinstance(source, File):
            return True, datetime.min, 0, 0
        rotated = _ROTATED.fullmatch(source.name)
        age = int(rotated[2] or 0) if rotated else 0
        return False, self._openings[source].time or datetime.min, -age, -source.size


def opening_of(log: Log) -> Opening:
    records: list[Record] = []
    time = None
    if isinstance(log.source, File):
        with suppress(UnreadableError):  # it is reported when the file's turn comes
            blocks = log.source.blocks(cut=before_last_record)
            for _, block in zip(range(_PROBED_BLOCKS), blocks, strict=False):
                for record in scan(block, log.source.name, log.layout).records():
                    time = time or parse_time(record.stamp)
                    records.append(record)
                    if _is_unique(record):
                        return Opening(time, records, record[2:])
    return Opening(time, [], None)


def _is_unique(record: Record) -> bool:
    """Every NodeManager logs the same application ids, and a node can return under its id."""
    if not isinstance(record, Transition) or record.machine == "nm-app":
        return False
    return record.machine != "node" or record.stamp is not None
