"""The lines of an engine's event log, even if a JSON tool has saved it another way.

This is apart from the engine, because importing that takes longer than checking most logs.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import chain

from yarnsm.replay._parse.json_objects import is_remark, json_objects
from yarnsm.replay._sources.source import SMALL_BLOCK, Source
from yarnsm.replay._sources.text import text_lines

_HEADER = re.compile(rb'^[ \t\0[]*+(?:\{.*)?"format" *: *"yarnsm-event-log"', re.MULTILINE)
_RESAVED = re.compile(r"\[\s*(?:\{|$)|\{$")
_PADDING = "\0\ufeff \t\r\n"


def has_engine_header(head: bytes) -> bool:
    return _HEADER.search(head, 0, SMALL_BLOCK) is not None


def engine_lines(source: Source) -> Iterator[tuple[int, str]]:
    """Yield the text of each entry, and the line on which it starts."""
    lines, begun = text_lines(source.blocks()), False
    for number, line in enumerate(lines, start=1):
        if not (text := line.strip(_PADDING)) or is_remark(text):
            continue
        if not begun and _RESAVED.match(text):
            for offset, entry in json_objects(chain([line], lines)):
                yield number + offset - 1, json.dumps(entry)
            return
        begun = True
        yield number, text
