"""The rows of a bare event log, as people and spreadsheets save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from yarnsm.replay._parse.bare.columns import find_columns, is_event_log
from yarnsm.replay._parse.json_objects import is_remark, json_objects
from yarnsm.replay._sources import RefusedFileError
from yarnsm.replay._sources.text import text_lines, without_colour

_HEADER_WITHIN = 30
_LONGEST_HEADER = 16 << 10
_DELIMITERS = ",;\t| "
_BLANKS = frozenset({"", "-", "null", "none", "nan", "na", "n/a", "#n/a", "\\n"})
_RULE = re.compile(r"[-=:+|\s]*")
_INVISIBLE = " \t\r\n\0\xa0\u200b\ufeff"
_END = "\x1e"


class BareRow(NamedTuple):
    line: int
    id: str
    event: str | None = None
    source: str | None = None
    target: str | None = None
    stamp: str | None = None
    machine: str | None = None
    finished: bool = True
    """False if the file ends before its newline."""


class BadRow(NamedTuple):
    line: int
    reason: str


RowReader = Callable[[Iterable[bytes], Set[str]], Iterator[BareRow | BadRow]]
"""Takes the text, and the names in lower case that never mean an empty cell."""


def detect_rows(head: bytes) -> RowReader | None:
    """Return a reader for the text that starts so, if it is a bare event log."""
    for _, record in islice(json_objects(_lines([head])), _HEADER_WITHIN):
        if record and is_event_log(find_columns(tuple(record))):
            return _json_rows
    for number, line in enumerate(islice(_lines([head]), _HEADER_WITHIN), start=1):
        if len(line) <= _LONGEST_HEADER and "{" not in line:
            for delimiter in _DELIMITERS:
                if _is_header(line, delimiter):
                    return partial(_csv_rows, header_line=number, delimiter=delimiter)
    return None


def _is_header(line: str, delimiter: str) -> bool:
    with suppress(csv.Error):
        cells = _header(line, delimiter)
        if delimiter != " ":
            return is_event_log(find_columns(cells))
        with suppress(RefusedFileError):  # words apart may be a sentence, so all must be known
            return is_event_log(columns := find_columns(cells)) and len(columns) == len(cells)
    return False


def _header(line: str, delimiter: str) -> tuple[str, ...]:
    return tuple(
        next(csv.reader([line.strip("\r\n ")], delimiter=delimiter, skipinitialspace=True), ())
    )


def _csv_rows(
    blocks: Iterable[bytes], own_names: Set[str], header_line: int, delimiter: str
) -> Iterator[BareRow | BadRow]:
    lines = islice(_lines(blocks), header_line - 1, None)
    header = _header(next(lines), delimiter)
    columns, names = find_columns(header), [_text(name) for name in header]
    blanks = _BLANKS - own_names
    for line, cells, finished in _csv_records(lines, header_line, delimiter):
        filled = [cell for cell in cells if cell]
        if cells == names or _RULE.fullmatch("".join(filled)):
            continue
        if is_remark(filled[0]) and not filled[1:]:
            continue
        if any(cells[len(header) :]):
            yield BadRow(line, f"it has {len(cells)} cells, and the header has {len(header)}")
        else:
            yield _row(line, columns, cells, blanks, finished)


def _csv_records(
    lines: Iterable[str], offset: int, delimiter: str
) -> Iterator[tuple[int, list[str], bool]]:
    finished = True

    def ended_lines() -> Iterator[str]:
        nonlocal finished
        for line in lines:
            finished = line.endswith(("\n", "\r"))
            yield line.strip("\r\n ") + "\n"

    # An unclosed quote swallows the rest of the file in silence, and this last line with it.
    reader = csv.reader(chain(ended_lines(), [_END]), delimiter=delimiter, skipinitialspace=True)
    line = offset + 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith(f"\n{_END}"):
                raise RefusedFileError(f"a quote on line {line} is never closed")
            if cells != [_END]:
                yield line, [_text(cell) for cell in cells], finished
            line = offset + reader.line_num + 1
    except csv.Error as error:
        raise RefusedFileError(f"line {line} is not CSV: {error}") from error


def _json_rows(blocks: Iterable[bytes], own_names: Set[str]) -> Iterator[BareRow | BadRow]:
    blanks = _BLANKS - own_names
    for line, record in json_objects(_lines(blocks)):
        if record is None:
            yield BadRow(line, "it is not a whole JSON object")
        else:
            cells = [_text(value) for value in record.values()]
            yield _row(line, find_columns(tuple(record)), cells, blanks, finished=True)


def _lines(blocks: Iterable[bytes]) -> Iterator[str]:
    return text_lines(map(without_colour, blocks))


def _text(value: object) -> str:
    return "" if value is None else str(value).strip(_INVISIBLE)


def _row(
    line: int, columns: Mapping[str, int], cells: Sequence[str], blanks: Set[str], finished: bool
) -> BareRow | BadRow:
    given = {field: cells[index] for field, index in columns.items() if index < len(cells)}
    if not (id := given.pop("id", "")):
        return BadRow(line, "it has no id")
    fields = {field: text for field, text in given.items() if text.lower() not in blanks}
    if not fields.keys() & {"event", "target"}:
        return BadRow(line, "it has no event, and no state that it goes to")
    return BareRow(line, id, **fields, finished=finished)
