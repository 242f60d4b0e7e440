"""The objects in JSON Lines, or in an array on one line or many, each with its line."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

_BETWEEN = re.compile(r"[\s\[\],\0\ufeff]*")
_REMARKS = ("#", "//", "```")
_MOST_LINES = 10_000
_DECODER = json.JSONDecoder()


def is_remark(line: str) -> bool:
    """Return whether a person, or the page that the text was copied from, added the line."""
    return line.lstrip().startswith(_REMARKS)


def json_objects(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Yield each object with its line, or None for text that is not a whole object."""
    held: list[str] = []
    first = indent = 0
    for number, line in enumerate(lines, start=1):
        if held:
            held.append(line)
            if line[: indent + 1].lstrip() == "}" or len(held) > _MOST_LINES:
                yield from ((first, found) for found in _objects_in("".join(held)))
                held.clear()
        elif line.strip().lstrip("[") == "{":
            held, first, indent = [line], number, len(line) - len(line.lstrip())
        elif not is_remark(line):
            yield from ((number, found) for found in _objects_in(line))
    if held:
        yield first, None


def _objects_in(text: str) -> Iterator[dict[str, Any] | None]:
    position = 0
    while (gap := _BETWEEN.match(text, position)) and gap.end() < len(text):
        try:
            found, position = _DECODER.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            found = None
        if not isinstance(found, dict):
            yield None
            return
        yield found
