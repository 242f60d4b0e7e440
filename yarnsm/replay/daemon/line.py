"""A line that may hold a message, and the way to describe a message."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from attrs import define

from yarnsm.replay.daemon.headers import MAX_HEADER, RECORD_START
from yarnsm.replay.records import Record
from yarnsm.replay.sources.text import decode
from yarnsm.replay.times import STAMP

MAX_RECORD = 1 << 20
_LOOK_BACK = 64 << 10


@define
class Line:
    """The place of a line in its chunk, for the few messages that need their neighbours."""

    chunk: bytes
    start: int
    end: int
    number: int
    file: str
    stamp: str | None
    logger: str | None
    headed: bool
    finished: bool
    """False if the file ends, or a crash struck, before its newline."""

    def text_before(self) -> str:
        return decode(self.chunk[max(0, self.start - _LOOK_BACK) : self.start])

    def record_so_far(self) -> str:
        """The earlier lines of the record that this line continues."""
        if self.headed:
            return ""
        lines = self.chunk[max(0, self.start - _LOOK_BACK) : self.start].split(b"\n")
        for index in reversed(range(len(lines))):
            if RECORD_START.search(lines[index], 0, MAX_HEADER):
                return decode(b"\n".join(lines[index:]))
        return ""

    def record_stamp(self) -> str | None:
        found = None if self.stamp else STAMP.search(self.record_so_far(), 0, MAX_HEADER)
        return found[0] if found else self.stamp

    def rest_of_record(self) -> str:
        """The lines that continue this one, each after its newline."""
        limit = self.end + MAX_RECORD
        found = RECORD_START.search(self.chunk, self.end, limit)
        end = self.chunk.rfind(b"\n", self.end, found.start()) if found else limit
        return decode(self.chunk[self.end : end]).replace("\r\n", "\n").rstrip("\n")


class Message(NamedTuple):
    needle: bytes
    """Text that every such line has. Each different needle costs one pass over the whole log."""
    pattern: re.Pattern[str]
    """The message from its first character."""
    build: Callable[[re.Match[str], Line], Record | None]
    continues: bool = False
    """Whether it is written on a later line of its record, with no header of its own."""
