"""The map: from a chunk of a daemon log to its records.

Few lines matter, so the chunk is searched for needles and only the lines around them are parsed.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from yarnsm.replay.daemon.details import DETAILS
from yarnsm.replay.daemon.headers import MAX_HEADER, RECORD_START, read_header
from yarnsm.replay.daemon.layout import Layout, restore, without_colour
from yarnsm.replay.daemon.line import Line, Message
from yarnsm.replay.daemon.messages import LOOKS_LIKE_TRANSITION, MESSAGES, OUTCOME
from yarnsm.replay.records import Record, Unread
from yarnsm.replay.sources.text import decode, squeeze_nuls

_LINE_BREAK = re.compile(rb"[\n\0]")
_SAMPLE = 4096


class Batch(NamedTuple):
    records: list[Record]
    """Their lines count from the start of the chunk."""
    newlines: int


def scan(chunk: bytes, file: str, layout: Layout, details: bool = False) -> Batch:
    chunk = without_colour(squeeze_nuls(chunk))
    if not (layout.json or layout.width):
        return _scan_text(chunk, file, layout, details)
    text, numbers = restore(chunk, layout)
    records = _scan_text(text, file, layout, details).records
    return Batch([moved(r, numbers[r.line - 1]) for r in records], chunk.count(b"\n"))


def moved(record: Record, line: int) -> Record:
    return tuple.__new__(type(record), (line, *record[1:]))  # a quicker _replace


@cache
def _by_needle(details: bool) -> Mapping[bytes, Sequence[Message]]:
    found = defaultdict(list)
    for message in (*MESSAGES, *(DETAILS if details else [OUTCOME])):
        found[message.needle].append(message)
    return found


def _scan_text(chunk: bytes, file: str, layout: Layout, details: bool) -> Batch:
    headed = layout.headed or RECORD_START.search(chunk, 0, _SAMPLE) is not None
    candidates: dict[tuple[int, int], list[Message]] = defaultdict(list)
    for needle, messages in _by_needle(details).items():
        for span in _lines_with(needle, chunk):
            candidates[span] += messages
    records, number, counted = [], 1, 0
    for span in sorted(candidates):
        start, end = span
        number += chunk.count(b"\n", counted, start)
        counted = start
        line = Line(
            chunk, start, end, number, file, None, None, False, chunk[end : end + 1] == b"\n"
        )
        if record := _read(line, candidates[span], headed):
            records.append(record)
    return Batch(records, number - 1 + chunk.count(b"\n", counted))


def _lines_with(needle: bytes, chunk: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each line that has the needle. A NUL breaks a line too."""
    end, has_nuls = 0, b"\0" in chunk
    while (hit := chunk.find(needle, end)) >= 0:
        start = chunk.rfind(b"\n", end, hit) + 1
        if has_nuls:
            start = max(start, chunk.rfind(b"\0", end, hit) + 1)
            end = found.start() if (found := _LINE_BREAK.search(chunk, hit)) else len(chunk)
        elif (end := chunk.find(b"\n", hit)) < 0:
            end = len(chunk)
        yield start, end


def _read(line: Line, messages: list[Message], file_is_headed: bool) -> Record | None:
    text = decode(line.chunk[line.start : line.end]).removesuffix("\r")
    reason = "its wording is not Hadoop's, or it is cut short"
    # A message that starts further in is a quotation; looking no further bounds the cost.
    reach = len(text) if len(text) <= 2 * MAX_HEADER else 2 * MAX_HEADER
    for message in messages:
        if (found := message.pattern.search(text, 0, reach)) is None:
            continue
        header = read_header(text[: found.start()])
        if not header.complete:
            reason = "it is quoted inside another message"
        elif file_is_headed and not header.present and not message.continues:
            reason = "it has no header, in a file whose records have one"
        else:
            line.stamp = text[header.stamp] if header.stamp else None
            line.logger, line.headed = header.logger, header.present
            if reach < len(text):
                found = message.pattern.match(text, found.start()) or found
            return message.build(found, line)
    return (
        Unread(line.number, line.file, None, reason) if LOOKS_LIKE_TRANSITION.search(text) else None
    )
