"""From a bare log's rows to records, under the readings that fit them best."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from yarnsm.errors import YarnsmError
from yarnsm.replay._check.readings import ANY_MACHINE, Readings
from yarnsm.replay._ids import WHOLE_ID, machines_for
from yarnsm.replay._options import Options
from yarnsm.replay._parse.bare.dates import DateReader
from yarnsm.replay._parse.bare.rows import BadRow, BareRow, RowReader
from yarnsm.replay._parse.batch import Outline
from yarnsm.replay._records import LONGEST_TEXT, EventLogStart, Record, Remark
from yarnsm.replay._sources import Pipe, RefusedFileError, Source, UnreadableError
from yarnsm.replay._sources.text import without_colour


def read_bare_log(
    source: Source, read_rows: RowReader, options: Options
) -> tuple[Outline, list[Record]]:
    """Return a whole log as one chunk. On a pipe, findings are told as their rows come."""
    groups: dict[tuple[str, ...], Readings] = {}
    outline, records = Outline(source.name), list[Record]()
    try:
        try:
            rows = read_rows(_keeping(source.blocks(), outline.texts), _own_names(options))
            for row in _timed(rows, source.name, records):
                outline.newlines = row.line
                if readings := _enter(row, groups, source.name, options, records):
                    _announce(readings, source, options)
        except RefusedFileError:
            raise
        except UnreadableError as error:
            outline.problem = error
        best = [(readings.best(), readings.rows) for readings in groups.values()]
    except RefusedFileError as error:
        outline.problem, best = error, []
    records += (reading.record(row) for reading, rows in best for row in rows)
    start = EventLogStart(0, source.name, None, {each.machine: each.rules for each, _ in best})
    return outline, sorted([start, *records], key=lambda record: record.line)


def _keeping(blocks: Iterable[bytes], texts: list[bytes]) -> Iterator[bytes]:
    """Yield the blocks, and keep the start of each line, to show as evidence."""
    for block in blocks:
        texts += (line[:LONGEST_TEXT] for line in without_colour(block).splitlines())
        yield block


def _timed(
    rows: Iterable[BareRow | BadRow], file: str, remarks: list[Record]
) -> Iterator[BareRow | BadRow]:
    """Yield the same rows, with each time in a known form or none. The first loss is noted."""
    dates, noted = DateReader(), False
    for row in rows:
        if isinstance(row, BadRow) or not row.stamp or (time := dates.read(row.stamp)) == row.stamp:
            yield row
            continue
        if time is None and not noted:
            noted = True
            message = (
                f"the time {row.stamp[:40]!r} is unknown or ambiguous, so rows like this one are "
                "checked without theirs; write it as 2024-03-13 10:00:00"
            )
            remarks.append(Remark(row.line, file, None, "unread-time", message))
        yield row._replace(stamp=time)


def _enter(
    row: BareRow | BadRow,
    groups: dict[tuple[str, ...], Readings],
    file: str,
    options: Options,
    remarks: list[Record],
) -> Readings | None:
    if isinstance(row, BareRow):
        try:
            machines = _machines(row, options)
        except YarnsmError as error:
            row = BadRow(row.line, str(error))
        else:
            if machines not in groups:
                groups[machines] = Readings(machines, file, options)
            groups[machines].take(row)
            return groups[machines]
    message = f"this row was not checked: {row.reason}"
    remarks.append(Remark(row.line, file, None, "unread-row", message))
    return None


def _own_names(options: Options) -> set[str]:
    """Return the user's states and events, of which one such as "none" is no empty cell."""
    tables = [options.charts[machine].table for machine in options.own_machines]
    return {name.lower() for table in tables for name in (*table.states, *table.events)}


def _machines(row: BareRow, options: Options) -> tuple[str, ...]:
    if row.machine is not None:
        try:
            return (options.machine_named(row.machine),)
        except YarnsmError:
            if options.machine not in options.own_machines:  # else the column may name a host
                raise
    if options.machine is not None:
        return (options.machine,)
    by_id = machines_for(row.id) if WHOLE_ID.fullmatch(row.id) else ANY_MACHINE
    return options.own_machines or by_id


def _announce(readings: Readings, source: Source, options: Options) -> None:
    if isinstance(source, Pipe) and options.on_finding:
        with suppress(RefusedFileError):  # later rows may yet tell the machine
            for finding in readings.best().latest:
                if options.selection.shows(finding, None):
                    options.on_finding(finding)
