"""The map: from a chunk of a daemon log to its records.

Few lines matter, so the chunk is searched for needles and only the lines around them are parsed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from yarnsm.replay.daemon.details import BRIEF, THOROUGH
from yarnsm.replay.daemon.headers import MAX_HEADER, RECORD_START, last_stamp, read_header
from yarnsm.replay.daemon.layout import Layout, restore
from yarnsm.replay.daemon.line import Line, Message
from yarnsm.replay.daemon.messages import MESSAGES, looks_like_transition
from yarnsm.replay.records import Record, Unread
from yarnsm.replay.sources.text import decode, squeeze_nuls, without_colour

_SAMPLE = 4096
_REACH = 2 * MAX_HEADER  # a message that starts further into its line is a quotation


class Batch(NamedTuple):
    packed: Sequence[tuple[type[Record], int, tuple[object, ...]]]
    """Each record's class, its line in the chunk, and the rest: plain tuples pickle faster."""
    newlines: int
    last_stamp: str | None = None
    """The time of the chunk's last line, whatever that says."""

    def records(self, lines_before: int = 0) -> list[Record]:
        make = tuple.__new__
        return [make(kind, (lines_before + line, *rest)) for kind, line, rest in self.packed]


def scan(chunk: bytes, file: str, layout: Layout, details: bool = False) -> Batch:
    chunk = without_colour(squeeze_nuls(chunk))
    if not (layout.json or layout.width):
        return _scan_text(chunk, file, layout, details)
    text, numbers = restore(chunk, layout)
    batch = _scan_text(text, file, layout, details)
    packed = [(kind, numbers[n - 1], rest) for kind, n, rest in batch.packed]
    return Batch(packed, chunk.count(b"\n"), batch.last_stamp)


@cache
def _by_needle(details: bool) -> Mapping[bytes, Sequence[Message]]:
    found = defaultdict(list)
    for message in (*MESSAGES, *(THOROUGH if details else BRIEF)):
        found[message.needle].append(message)
    return found


def _scan_text(chunk: bytes, file: str, layout: Layout, details: bool) -> Batch:
    headed = layout.headed or RECORD_START.search(chunk, 0, _SAMPLE) is not None
    has_nuls = b"\0" in chunk
    candidates: dict[int, Sequence[Message]] = {}
    ends: dict[int, int] = {}
    for needle, messages in _by_needle(details).items():
        for start, end in _lines_with(needle, chunk, has_nuls):
            candidates[start] = [*candidates[start], *messages] if start in ends else messages
            ends[start] = end
    packed = []
    line = Line(chunk, file, headed, details, verbatim=not (layout.json or layout.width))
    for start in sorted(candidates):
        line.number += chunk.count(b"\n", line.start, start)
        line.start, line.end = start, ends[start]
        if record := _read(line, candidates[start]):
            packed.append((type(record), line.number, record[1:]))
    newlines = line.number - 1 + chunk.count(b"\n", line.start)
    return Batch(packed, newlines, last_stamp(chunk, len(chunk)))


def _lines_with(needle: bytes, chunk: bytes, has_nuls: bool) -> Iterator[tuple[int, int]]:
    """The start and end of each line that has the needle. A NUL breaks a line too."""
    end = newline = 0
    while (hit := chunk.find(needle, end)) >= 0:
        start = max(end, chunk.rfind(b"\n", end, hit) + 1)
        if newline <= hit and (newline := chunk.find(b"\n", hit)) < 0:
            newline = len(chunk)
        end = newline
        if has_nuls:
            start = max(start, chunk.rfind(b"\0", start, hit) + 1)
            end = newline if (nul := chunk.find(b"\0", hit, newline)) < 0 else nul
        yield start, end


def _read(line: Line, messages: Sequence[Message]) -> Record | None:
    text = decode(line.chunk[line.start : line.end]).removesuffix("\r")
    reason = "its wording is not Hadoop's, or it is cut short"
    for _, pattern, build, continues, anywhere in messages:
        if (found := pattern.search(text, 0, _REACH)) is None:
            continue
        present, complete, stamp, line.logger = read_header(text[: found.start()])
        if not (complete or anywhere):
            reason = "it is quoted inside another message"
        elif line.file_is_headed and not (present or continues or anywhere):
            reason = "it has no header, in a file whose records have one"
        else:
            line.stamp, line.headed = stamp and text[stamp], present
            if len(text) > _REACH:
                found = pattern.match(text, found.start()) or found
            return build(found, line)
    return Unread(line.number, line.file, None, reason) if looks_like_transition(text) else None
