"""The entries of engines' event logs, and the order in which rotated files follow one another."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import yarnsm.jobs.calls  # noqa: F401  # an input is known to a log once its class is defined
from yarnsm.engine.eventlog import Header, RecordedInput, RecordedStep, is_header, read_line
from yarnsm.errors import YarnsmError
from yarnsm.replay._parse.engine.lines import engine_lines
from yarnsm.replay._sources import RefusedFileError, Source, UnreadableError

Entry = Header | RecordedInput | RecordedStep
Position = tuple[int, int]
"""How many entries an engine has written, and the time of the last."""

_CONTINUES_OR_NOT = re.compile(rb'"continues"\s*:\s*\[\s*(\d{1,18})\s*,\s*(\d{1,18})|"time"\s*:')


def entries(source: Source) -> Iterator[tuple[int, str, Entry | str]]:
    """Yield each line's number, its text, and its entry or why it can't be read."""
    for line, text in engine_lines(source):
        try:
            yield line, text, read_line(text)
        except (YarnsmError, TypeError, ValueError) as error:  # Settings checks its own fields
            if is_header(text) and text.endswith("}"):
                raise RefusedFileError(f"line {line}: {error}") from error
            yield line, text, str(error)


def continued_from(source: Source) -> tuple[int, ...]:
    """Return the time and the count of entries at which a rotation began this file, if one did."""
    with suppress(UnreadableError):
        if (found := _CONTINUES_OR_NOT.search(next(source.heads(), b""))) and found[1]:
            return int(found[2]), int(found[1])
    return ()


def in_order(sources: Iterable[Source]) -> list[Source]:
    """Return the files so that each comes after the one that it continues, as far as they tell."""
    return sorted(sources, key=continued_from)
