"""The map: from a chunk of a daemon log to its records.

Few lines matter, so the chunk is searched for needles and only the lines around them are parsed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from yarnsm.replay.daemon.details import BRIEF
from yarnsm.replay.daemon.headers import MAX_HEADER, RECORD_START, ZEROS, last_stamp, read_header
from yarnsm.replay.daemon.layout import Layout, restore
from yarnsm.replay.daemon.line import Line, Message
from yarnsm.replay.daemon.messages import MESSAGES, TRANSITION_NEEDLES, looks_like_transition
from yarnsm.replay.records import Record, Transition, Unread
from yarnsm.replay.sources.text import decode, squeeze_nuls, without_colour

_SAMPLE = 4096
_REACH = 2 * MAX_HEADER  # a message that starts further into its line is a quotation
_LONGEST_FORM = 500
_MOST_FORMS = 10_000

_Form = tuple[slice | None, str, slice, str, str, str | None]
"""Where a transition's time is, its machine, where its id is, its two states and its event."""

_forms: Mapping[bool, dict[bytes, _Form]] = {False: {}, True: {}}
"""With their digits levelled, a log's transitions have a few hundred shapes. Each is parsed once,
for files with headers and for files without. This changes no result."""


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
    chunk = without_colour(_without_runs_of_nuls(chunk))
    if not (layout.json or layout.width):
        return _scan_text(chunk, file, layout, details)
    text, numbers = restore(chunk, layout)
    batch = _scan_text(text, file, layout, details)
    packed = [(kind, numbers[n - 1], rest) for kind, n, rest in batch.packed]
    return Batch(packed, chunk.count(b"\n"), batch.last_stamp)


@cache
def _by_needle(details: bool) -> Mapping[bytes, Sequence[Message]]:
    found = defaultdict(list)
    for message in (*MESSAGES, *BRIEF, *(_further() if details else ())):
        found[message.needle].append(message)
    return found


def _further() -> Sequence[Message]:
    from yarnsm.replay.daemon.further import FURTHER  # a plain replay need not compile them

    return FURTHER


def _scan_text(chunk: bytes, file: str, layout: Layout, details: bool) -> Batch:
    headed = layout.headed or RECORD_START.search(chunk, 0, _SAMPLE) is not None
    line = Line(chunk, file, headed, details, verbatim=not (layout.json or layout.width))
    forms = _forms[headed]
    packed: list[tuple[type[Record], int, tuple[object, ...]]] = []
    number, counted = 1, 0
    for start, (end, messages) in sorted(_candidates(chunk, _by_needle(details)).items()):
        number += chunk.count(b"\n", counted, start)
        counted = start
        raw = chunk[start : end + 1]
        shape = raw.translate(ZEROS) if end - start < _LONGEST_FORM else b""
        if form := forms.get(shape):
            text, (stamp, machine, id, source, target, event) = raw.decode(), form
            content = file, stamp and text[stamp], machine, text[id], source, target, event
            packed.append((Transition, number, content))
            continue
        line.number, line.start, line.end = number, start, end
        if record := _read(line, messages):
            packed.append((type(record), number, record[1:]))
            if type(record) is Transition and shape.endswith(b"\n") and shape.isascii():
                _learn(forms, shape, record, line)
    newlines = number - 1 + chunk.count(b"\n", counted)
    return Batch(packed, newlines, last_stamp(chunk, len(chunk)))


def _candidates(
    chunk: bytes, needles: Mapping[bytes, Sequence[Message]]
) -> dict[int, tuple[int, Sequence[Message]]]:
    """For the start of each line that has a needle, its end and the messages that it may be."""
    find, rfind, has_nuls = chunk.find, chunk.rfind, b"\0" in chunk
    lines: dict[int, tuple[int, Sequence[Message]]] = {}
    for needle, messages in needles.items():
        end = newline = 0
        while (hit := find(needle, end)) >= 0:
            start = rfind(b"\n", end, hit) + 1 or end
            if newline <= hit and (newline := find(b"\n", hit)) < 0:
                newline = len(chunk)
            end = newline
            if has_nuls:  # a NUL breaks a line too
                start = rfind(b"\0", start, hit) + 1 or start
                end = newline if (nul := find(b"\0", hit, newline)) < 0 else nul
            lines[start] = end, [*lines[start][1], *messages] if start in lines else messages
    return lines


def _learn(forms: dict[bytes, _Form], shape: bytes, step: Transition, line: Line) -> None:
    if len(forms) >= _MOST_FORMS:
        forms.clear()
    names = step.source, step.target, step.event
    if line.found and not any(map(str.isdigit, "".join(filter(None, names)))):
        forms[shape] = line.stamp_at, step.machine, slice(*line.found.span(1)), *names


def _without_runs_of_nuls(chunk: bytes) -> bytes:
    if (first := chunk.find(b"\0")) < 0:
        return chunk
    last = chunk.rfind(b"\0") + 1
    return b"".join([chunk[:first], squeeze_nuls(chunk[first:last]), chunk[last:]])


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
            line.stamp_at, line.found = stamp, found
            return build(found, line)
    # The needles of transitions are searched for first, so any other line is spared the test.
    suspect = messages[0].needle in TRANSITION_NEEDLES and looks_like_transition(text)
    return Unread(line.number, line.file, None, reason) if suspect else None
