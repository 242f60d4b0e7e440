"""Validation of the arguments of `Jobs`, so that a mistake is refused at its own call."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from operator import index
from typing import Any

from yarnsm._text import encodable
from yarnsm.hosting.rm import limits
from yarnsm.jobs.errors import JobError
from yarnsm.lifecycles.diagnostics import tail

MOST_METADATA = 4 << 20
LONGEST_MESSAGE = 64 << 10


def name(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not the {type(value).__name__} {value!r:.60}")
    if not 0 < len(value) <= limits.NAME:
        raise JobError(f"{what} must have 1 to {limits.NAME:,} characters, not {len(value):,}")
    if encodable(value) != value:
        raise JobError(f"{what} {value!r:.60} has a lone surrogate, which UTF-8 can't hold")
    return str.__str__(value)


def host(value: object) -> str:
    if (text := name("host", value)) != text.strip() or not text.isprintable():
        raise JobError(f"host must be printable, with no space around it: {text!r:.60}")
    return text


def message(what: str, value: object) -> str:
    """Return the end of a process's diagnostics, which are cut short and never refused."""
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not a {type(value).__name__}")
    return tail(encodable(value), LONGEST_MESSAGE)


def integer(what: str, value: Any, least: int, most: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{what} must be an int, not the {type(value).__name__} {value!r:.60}")
    if not least <= (number := index(value)) <= most:
        raise JobError(f"{what} must be from {least:,} to {most:,}, not {number}")
    return int(number)


def milliseconds(what: str, seconds: object, *, least: int = 1) -> int:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise TypeError(f"{what} must be a number of seconds, not {seconds!r:.60}")
    if not (0 <= seconds <= limits.LIFETIME_SECONDS and math.ceil(seconds * 1000) >= least):
        low = "more than 0" if least else "0 or more"
        raise JobError(f"{what} must be {low} seconds, and at most 100 years, not {seconds}")
    return max(round(seconds * 1000), least)


def delays(seconds: float | Sequence[float]) -> tuple[int, ...]:
    each = seconds if isinstance(seconds, list | tuple) else [seconds]
    found = tuple(milliseconds("backoff", one, least=0) for one in each)
    return found if any(found) else ()


def as_json(metadata: object) -> str:
    if metadata is None:
        return "{}"
    try:
        text = json.dumps(metadata, separators=(",", ":"), allow_nan=False, default=_as_dict)
    except (TypeError, ValueError, RecursionError) as error:
        raise JobError(f"metadata must be JSON: {error}") from None
    if len(text) > MOST_METADATA:
        raise JobError(f"metadata is {len(text):,} bytes of JSON; the limit is {MOST_METADATA:,}")
    _require_text_keys(metadata)
    return text


def _as_dict(value: object) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"it holds a {type(value).__name__}")
    return dict(value)


def _require_text_keys(metadata: object) -> None:
    """Refuse keys that are not strings, which JSON would silently turn into strings."""
    values = [metadata]
    for value in values:
        if isinstance(value, Mapping):
            if strays := [key for key in value if not isinstance(key, str)]:
                raise JobError(f"metadata's keys must be str, and {strays[0]!r:.60} is not")
            values += value.values()
        elif isinstance(value, list | tuple):
            values += value
