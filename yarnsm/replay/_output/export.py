"""Transitions as CSV and JSON Lines, for pandas, DuckDB or a spreadsheet."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable
from typing import IO

from yarnsm.replay._ids import owner_of
from yarnsm.replay._printable import printable
from yarnsm.replay._records import Transition
from yarnsm.replay._times import parse_time

COLUMNS = ("time", "machine", "id", "application", "from", "to", "event", "file", "line")

_FORMULA = ("=", "+", "-", "@")


def write_csv(steps: Iterable[Transition], file: IO[str]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows(map(_cell, row_of(step)) for step in steps)


def write_jsonl(steps: Iterable[Transition], file: IO[str]) -> None:
    for step in steps:
        file.write(json.dumps(dict(zip(COLUMNS, row_of(step), strict=True))) + "\n")


def row_of(step: Transition) -> tuple[str | int | None, ...]:
    line, file, stamp, machine, id, source, target, event = step
    time, owner = parse_time(stamp), owner_of(id)
    application = owner if owner != id or machine.endswith("app") else None
    moment = time.isoformat(timespec="milliseconds") if time else None
    return moment, machine, id, application, source, target, event, file, line


def _cell(value: str | int | None) -> str | int | None:
    """Return a value for CSV, with a quote before what a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    text = value if value.isprintable() else printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA) and text != "-" else text
