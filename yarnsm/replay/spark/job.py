"""The driver's part: it lists the files, and hears only what the executors make of them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import evolve

from yarnsm.errors import YarnsmError
from yarnsm.replay._sources import File, UnreadableError
from yarnsm.replay._sources.discovery import Originals
from yarnsm.replay._sources.listing import Stream, entries
from yarnsm.replay.options import Options
from yarnsm.replay.printable import printable
from yarnsm.replay.result import Finding, Input, Result
from yarnsm.replay.spark.checking import Outcome, Overview, Plan, testimony
from yarnsm.replay.spark.merging import merge
from yarnsm.replay.spark.reading import SurveyedSeries
from yarnsm.replay.spark.scatter import SPLIT, Addressed, Packed, Spot, pieces, scatter
from yarnsm.replay.spark.sharing import Sharing
from yarnsm.replay.spark.survey import DaemonLog, OtherText, Sighting, lookalikes, survey

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext

Item = TypeVar("Item")
Value = TypeVar("Value")

_MOST_FOR_A_SHARE = 4 << 30


class Job:
    """Making one runs it. The outcomes stay on the executors."""

    def __init__(
        self,
        context: SparkContext,
        paths: Iterable[str | os.PathLike[str]],
        options: Options,
        partitions: int | None = None,
    ) -> None:
        if partitions is not None and partitions < 1:
            raise YarnsmError(f"partitions must be 1 or more, not {partitions}")
        self._context = context
        options = evolve(options, on_finding=None, on_transition=None, on_progress=None)
        self._plan = plan = self._planned(self._surveyed(paths, options), options, partitions)
        self._parcels: RDD[Any] = (
            self._spread(list(pieces(plan.logs)), _size(plan.logs) // SPLIT)
            .flatMap(partial(scatter, sharing=plan.sharing))
            .repartitionAndSortWithinPartitions(plan.sharing.count, itemgetter(0))
        )
        self._check()
        while called := frozenset().union(*(view.new_witnesses for view in self.overviews)):
            self._hear(called)
            self.outcomes.unpersist()
            self._check()
        if not any(entry.checked_against for view in self.overviews for entry in view.inputs):
            raise YarnsmError(max((view.why_nothing for view in self.overviews), key=len))

    def result(self) -> Result:
        return merge(self.outcomes.collect())

    def transitions(self) -> RDD[Any]:
        return self._parcels.mapPartitionsWithIndex(self._plan.transitions)

    def _surveyed(
        self, paths: Iterable[str | os.PathLike[str]], options: Options
    ) -> list[Sighting]:
        listed = []
        for entry in entries(paths):
            if isinstance(entry, Stream):
                name = entry.place.name if entry.place else "standard input"
                raise YarnsmError(f"Spark's executors can't read {name}; save it to a file")
            listed.append(entry)
        if not listed:
            raise YarnsmError("name at least one file or folder")
        found = [
            one for some in self._map(partial(survey, options=options), listed) for one in some
        ]
        files = lookalikes(one.text.file for one in found if isinstance(one, DaemonLog | OtherText))
        for file, digest in zip(files, self._map(_digest, files), strict=True):
            file.digests[file.size] = digest
        return found

    def _planned(self, found: list[Sighting], options: Options, partitions: int | None) -> Plan:
        noted: list[Input | Finding] = []
        others, logs = [], {}
        originals = Originals(lambda file, reason: noted.append(Input(file, skipped=reason)))
        for one in found:
            if isinstance(one, Input | Finding):
                noted.append(one)
            elif not originals.admit(one.text.file):
                continue
            elif isinstance(one, OtherText):
                others.append(one)
            else:
                logs[id(one.text.file)] = one
        ordered = [logs[id(log.source)] for log in SurveyedSeries(list(logs.values())).logs]
        enough = max(self._context.defaultParallelism, _size(ordered) // _MOST_FOR_A_SHARE)
        pinned = frozenset().union(*(other.owners for other in others))
        marks = frozenset(log.opening.mark for log in ordered)
        return Plan(options, Sharing(partitions or enough, pinned, marks), noted, others, ordered)

    def _check(self) -> None:
        checked = self._parcels.mapPartitionsWithIndex(partial(_outcome, self._plan))
        self.outcomes: RDD[Any] = checked.cache()
        self.overviews: list[Overview] = _or_raise(self.outcomes.map(_overview).collect())

    def _hear(self, ids: frozenset[str]) -> None:
        ids |= self._plan.witnesses
        records: dict[Spot, Packed] = defaultdict(dict)
        for spot, packed in self._parcels.flatMap(partial(testimony, ids)).collect():
            records[spot] |= packed
        self._plan = evolve(self._plan, witnesses=ids, testimony=dict(records))

    def _map(self, function: Callable[[Item], Value], items: Sequence[Item]) -> list[Value]:
        if not items:
            return []
        return _or_raise(self._spread(items).map(partial(_or_error, function)).collect())

    def _spread(self, items: Sequence[Item], least: int = 0) -> RDD[Item]:
        tasks = min(len(items), max(least, 2 * self._context.defaultParallelism))
        return self._context.parallelize(items, max(1, tasks))


def _size(logs: Iterable[DaemonLog]) -> int:
    return sum(log.text.file.size * (1 if log.text.file.verbatim else 10) for log in logs)


def _digest(file: File) -> bytes:
    try:
        return file.digest(file.size)
    except UnreadableError as error:
        raise YarnsmError(printable(f"{file.name}: {error}")) from error


def _outcome(plan: Plan, share: int, parcels: Iterable[Addressed]) -> list[Outcome | YarnsmError]:
    return [_or_error(partial(plan.outcome, share), parcels)]


def _overview(outcome: Outcome | YarnsmError) -> Overview | YarnsmError:
    return outcome if isinstance(outcome, YarnsmError) else outcome.overview


def _or_error(function: Callable[[Item], Value], item: Item) -> Value | YarnsmError:
    """Raised on an executor, it would be tried again, and come back inside a Java stack trace."""
    try:
        return function(item)
    except YarnsmError as error:
        return error


def _or_raise(values: Iterable[Value | YarnsmError]) -> list[Value]:
    sound = []
    for value in values:
        if isinstance(value, YarnsmError):
            raise value
        sound.append(value)
    return sound
