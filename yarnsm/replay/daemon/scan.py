"""The map: from a chunk of a daemon log to its records.

Few lines matter, so the chunk is searched for needles and only the lines around them are parsed.
"""

from __future__ import annotations

from collections.abc import Sequence
from sys import intern
from typing import NamedTuple

from yarnsm.replay._sources.text import decode, squeeze_nuls, without_colour
from yarnsm.replay.daemon.forms import REACH, Form, form_of, needles
from yarnsm.replay.daemon.headers import RECORD_START, ZEROS, last_stamp
from yarnsm.replay.daemon.layout import Layout, restore
from yarnsm.replay.daemon.line import Line
from yarnsm.replay.daemon.messages import looks_like_transition
from yarnsm.replay.records import Record, Transition, Unread

_SAMPLE = 4096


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


def _scan_text(chunk: bytes, file: str, layout: Layout, details: bool) -> Batch:
    headed = layout.headed or RECORD_START.search(chunk, 0, _SAMPLE) is not None
    line = Line(chunk, file, headed, details, verbatim=not (layout.json or layout.width))
    packed: list[tuple[type[Record], int, tuple[object, ...]]] = []
    number, counted = 1, 0
    for start, end in needles(details).lines(chunk):
        number += chunk.count(b"\n", counted, start)
        counted = start
        text = decode(chunk[start:end]).removesuffix("\r")
        form = form_of(text[:REACH].encode().translate(ZEROS), headed, details)
        if form.move and chunk.startswith(b"\n", end):
            stamp, machine, id, source, target, event = form.move
            content = file, stamp and text[stamp], machine, intern(text[id]), source, target, event
            packed.append((Transition, number, content))
        else:
            line.number, line.start, line.end = number, start, end
            if record := _read(text, form, line):
                packed.append((type(record), number, record[1:]))
    newlines = number - 1 + chunk.count(b"\n", counted)
    return Batch(packed, newlines, last_stamp(chunk, len(chunk)))


def _read(text: str, form: Form, line: Line) -> Record | None:
    if form.message and (found := form.message.pattern.match(text, form.start)):
        line.headed, _, stamp, line.logger = form.header
        line.stamp = stamp and text[stamp]
        return form.message.build(found, line)
    if looks_like_transition(text):
        return Unread(line.number, line.file, None, form.objection)
    return None
