"""A log's text as the values of a record. What doesn't fit is None, as if it were not there."""

from __future__ import annotations

import re
from enum import Enum
from typing import TypeVar

from yarnsm.records import Resource
from yarnsm.records.base import RecordError
from yarnsm.records.ids import Id

E = TypeVar("E", bound=Enum)
AnyId = TypeVar("AnyId", bound=Id)

_RESOURCE = re.compile(r"<memory:[^<>]*>")
_AMOUNT = re.compile(r"([\w./-]{1,200}): ?(\d{1,18}[A-Za-z]{0,2})(?=[,>])")


def integer(text: str | None, bits: int = 63) -> int | None:
    try:
        number = int(text or "")
    except ValueError:
        return None
    return number if abs(number) < 1 << bits else None


def member(kind: type[E], name: str | None) -> E | None:
    return kind.__members__.get(name or "")


def identifier(kind: type[AnyId], text: str | None) -> AnyId | None:
    try:
        return kind.parse(text or "")
    except RecordError:
        return None


def resource(text: str) -> Resource | None:
    """Return the first in the text, written as `<memory:1024, vCores:1, yarn.io/gpu: 2>`."""
    amounts = dict(_AMOUNT.findall(found[0])) if (found := _RESOURCE.search(text)) else {}
    memory, vcores = integer(amounts.pop("memory", None)), integer(amounts.pop("vCores", None), 31)
    try:
        return None if memory is None or vcores is None else Resource(memory, vcores, amounts)
    except RecordError:
        return None
