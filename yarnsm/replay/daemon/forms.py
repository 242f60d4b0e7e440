"""Which message a line holds, and where.

With their digits levelled, millions of lines have a few thousand shapes, and no pattern tells one
digit from another. So the search is made once for each shape.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from yarnsm.replay.daemon.details import BRIEF
from yarnsm.replay.daemon.headers import MAX_HEADER, Header, read_header
from yarnsm.replay.daemon.line import Line, Message
from yarnsm.replay.daemon.messages import MESSAGES
from yarnsm.replay.daemon.needles import Needles
from yarnsm.replay.records import Transition

REACH = 2 * MAX_HEADER
"""A message that starts further into its line is a quotation."""

Move = tuple[slice | None, str, slice, str, str, str | None]
"""Where a transition's time is, its machine, where its id is, its two states and its event."""


class Form(NamedTuple):
    move: Move | None = None
    """Enough to make a transition without any pattern, if the line is one."""
    message: Message | None = None
    start: int = 0
    header: Header = Header(present=False, complete=False, stamp=None, logger=None)
    objection: str = "its wording is not Hadoop's, or it is cut short"
    """Why there is no message."""


@cache
def needles(thorough: bool) -> Needles:
    return Needles(map(str.encode, _by_needle(thorough)))


@lru_cache(maxsize=8192)
def form_of(shape: bytes, file_is_headed: bool, thorough: bool) -> Form:
    text, form = shape.decode(), Form()
    held = (messages for needle, messages in _by_needle(thorough).items() if needle in text)
    for message in (message for messages in held for message in messages):
        if (found := message.pattern.search(text)) is None:
            continue
        header = read_header(text[: found.start()])
        if not (header.complete or message.anywhere):
            form = Form(objection="it is quoted inside another message")
        elif file_is_headed and not (header.present or message.continues or message.anywhere):
            form = Form(objection="it has no header, in a file whose records have one")
        else:
            whole = len(text) < REACH
            return Form(
                _move(message, found, header) if whole else None, message, found.start(), header
            )
    return form


def _move(message: Message, found: re.Match[str], header: Header) -> Move | None:
    step = message.build(found, Line(b"\n", "", file_is_headed=False))
    if not isinstance(step, Transition) or "0" in f"{step.source}{step.target}{step.event}":
        return None
    return header.stamp, step.machine, slice(*found.span(1)), step.source, step.target, step.event


@cache
def _by_needle(thorough: bool) -> Mapping[str, Sequence[Message]]:
    messages = [*MESSAGES, *BRIEF]
    if thorough:
        from yarnsm.replay.daemon.further import FURTHER  # a plain replay need not compile them

        messages += FURTHER
    found = defaultdict(list)
    for message in messages:
        found[message.needle].append(message)
    return found
