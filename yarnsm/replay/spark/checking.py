"""The fold: one share of the applications is checked, on an executor."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from tempfile import TemporaryFile
from typing import NamedTuple

from attrs import evolve, field, frozen

from yarnsm.replay.daemon.chunks import Log
from yarnsm.replay.export import Spool
from yarnsm.replay.options import Options
from yarnsm.replay.records import Transition
from yarnsm.replay.result import Finding, Input, Result
from yarnsm.replay.run import check_event_logs
from yarnsm.replay.spark.reading import ShareReader
from yarnsm.replay.spark.scatter import Addressed, Packed, Spot
from yarnsm.replay.spark.share import (
    IN_AN_EVENT_LOG,
    Moment,
    PassedLines,
    Share,
    ShareLedger,
    passed_lines,
)
from yarnsm.replay.spark.sharing import Sharing, subject
from yarnsm.replay.spark.survey import DaemonLog, OtherText, reopened


class Overview(NamedTuple):
    """The part of an outcome that does not grow with the applications."""

    new_witnesses: set[str]
    inputs: list[Input]
    first_uses: Mapping[tuple[str, str], int]
    passed: PassedLines
    why_nothing: str


class Outcome(NamedTuple):
    overview: Overview
    result: Result
    first_seen: Mapping[str, Moment]
    delays: Mapping[str, Counter[float]]


@frozen
class Plan:
    """All that a share needs beside its records. It grows with the files, not their lines."""

    options: Options
    sharing: Sharing
    noted: Sequence[Input | Finding]
    others: Sequence[OtherText]
    logs: Sequence[DaemonLog]
    """In the order of reading."""
    witnesses: frozenset[str] = frozenset()
    testimony: Mapping[Spot, Packed] = field(factory=dict)
    """The witnesses' records."""

    def outcome(self, number: int, parcels: Iterable[Addressed]) -> Outcome:
        share = Share(number, self.sharing, self.witnesses)
        ledger = self._read(share, parcels, self.options)
        ledger.inputs.append(Input("", ("",)))  # only all shares together can have checked nothing
        result, selects = evolve(ledger.result(), inputs=()), ledger.verdict().selects
        ledger.inputs.pop()
        ledger.findings += passed_lines([ledger.passed], ledger.inputs)
        overview = Overview(
            share.new_witnesses,
            ledger.inputs,
            share.first_uses,
            ledger.passed,
            ledger.why_nothing(),
        )
        delays = {
            stage: Counter(
                took
                for took, owner in zip(seconds, ledger.delays.owners[stage], strict=True)
                if not self.options.selection or selects(owner)
            )
            for stage, seconds in ledger.delays.seconds.items()
        }
        return Outcome(overview, result, ledger.first_seen, delays)

    def transitions(self, number: int, parcels: Iterable[Addressed]) -> Iterator[Transition]:
        with TemporaryFile() as file:
            spool, share = Spool(file), Share(number, self.sharing, self.witnesses)
            ledger = self._read(share, parcels, evolve(self.options, on_transition=spool.add))
            yield from filter(ledger.verdict().exports, spool)

    def _read(self, share: Share, parcels: Iterable[Addressed], options: Options) -> ShareLedger:
        ledger = ShareLedger(options, share)
        ledger.inputs += [note for note in self.noted if isinstance(note, Input)]
        ledger.findings += [note for note in self.noted if isinstance(note, Finding)]
        if share.number == 0:
            with ExitStack() as stack:
                files = reopened((other.text for other in self.others), stack)
                check_event_logs((file for _, file in files), ledger)
            ledger.first_seen |= {app.id: IN_AN_EVENT_LOG for app in ledger.listed()}
        else:
            # Only share 0, which reads them together, knows what they were checked against.
            ledger.inputs += [
                evolve(entry, checked_against=()) for other in self.others for entry in other.inputs
            ]
        reader = ShareReader(self.logs, ledger, share)
        for share.log, group in groupby(parcels, key=lambda parcel: parcel[0][1].log):
            tasks = (partial(p.batch, self.testimony.get(spot, {})) for (_, spot), p in group)
            log = self.logs[share.log]
            share.logs[log.text.file.name] = share.log
            reader.read(Log(log.text.file, log.layout), tasks)
        share.log, share.record = len(self.logs), None
        reader.finish()
        return ledger


def testimony(ids: frozenset[str], addressed: Addressed) -> Iterator[tuple[Spot, Packed]]:
    (_, spot), parcel = addressed
    if parcel.packed:
        records = zip(sorted(parcel.packed), parcel.batch({}).records(), strict=True)
        if found := {n: parcel.packed[n] for n, record in records if subject(record) in ids}:
            yield spot, found
