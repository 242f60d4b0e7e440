"""Helpers for text: escaping what is unsafe to show or encode, and wording durations."""

import re
from typing import Any

_UNPRINTABLE = re.compile(
    "["
    "\x00-\x1f\x7f-\x9f\u2028\u2029"  # controls, and ends of lines
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # changes of direction
    "\u200b\u2060-\u2064\ufeff\ufff9-\ufffb"  # invisible; but some scripts need the two joiners
    "\ud800-\udfff\ufffe\uffff"  # not characters, so UTF-8 or XML has no place for them
    "]"
)


def printable(text: str, keep: str = "") -> str:
    """Escape the characters that could control a terminal, except those in `keep`."""
    return _UNPRINTABLE.sub(lambda c: c[0] if c[0] in keep else ascii(c[0])[1:-1], text)


def encodable(text: str) -> str:
    """Escape lone surrogates, which Python makes of bytes that are not UTF-8."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def all_encodable(value: Any) -> Any:
    """Escape lone surrogates in a string, or throughout nested lists, tuples and dicts."""
    if isinstance(value, str):
        return encodable(value)
    if type(value) in (list, tuple):
        return type(value)(map(all_encodable, value))
    if isinstance(value, dict):
        return {all_encodable(key): all_encodable(item) for key, item in value.items()}
    return value


def in_words(seconds: float) -> str:
    """Return a length of time, to about two figures."""
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    for size, unit, part, small in ((86400, "d", 3600, "h"), (3600, "h", 60, "min")):
        whole, rest = divmod(round(seconds / part) * part, size)
        if seconds >= size - 1:
            return f"{whole} {unit} {rest // part} {small}" if rest else f"{whole} {unit}"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if rest else f"{minutes} min"
