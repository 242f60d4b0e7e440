"""`logger.info` for the lines that a host writes by the thousand.

Making and formatting a record costs more than the transition that it tells of. So where a line
would reach just one plain stream or file handler, its layout is formatted once a millisecond, and
each message is written into that. Anything else, such as a filter, a subclass or a record factory,
gets an ordinary record.
"""

from __future__ import annotations

import re
from functools import lru_cache
from logging import (
    INFO,
    FileHandler,
    Formatter,
    Logger,
    LogRecord,
    StreamHandler,
    getLogRecordFactory,
)
from threading import get_ident
from time import time_ns
from typing import Any

_MARK = "\0message\0"
_MS = 1_000_000
_PLAIN_HANDLERS = FileHandler, StreamHandler
_CHANGES_WITH_EACH_LINE = re.compile("message|msg|taskName")


def info(logger: Logger, message: str) -> None:
    """Log a message at INFO, a level for which the logger must be enabled."""
    handler = _only_handler(logger)
    layout = handler and _layout(handler, handler.formatter, logger, get_ident(), time_ns() // _MS)
    if not layout:
        return logger.handle(_record(logger, message))
    with handler.lock:
        try:
            handler.stream.write(message.join(layout))
            handler.stream.flush()
        except Exception:
            handler.handleError(_record(logger, message))
    return None


def _only_handler(logger: Any) -> Any:
    """Return the handler that the line would reach, if there is just one and all is plain."""
    if logger.filters or type(logger) is not Logger or getLogRecordFactory() is not LogRecord:
        return None
    found: Any = None
    while logger:
        for handler in logger.handlers:
            if handler.level <= INFO:
                if found or type(handler) not in _PLAIN_HANDLERS or handler.filters:
                    return None
                found = handler
        logger = logger.propagate and logger.parent
    return found if found and found.stream else None


@lru_cache(maxsize=32)
def _layout(
    handler: Any, formatter: Formatter | None, logger: Logger, thread: int, millisecond: int
) -> list[str] | None:
    """Return a line's text before and after its message, or None if the message may alter it."""
    if formatter is not None:
        if type(formatter) is not Formatter:
            return None
        rest = (formatter._fmt or "").replace("%(message)s", "").replace("{message}", "")
        if _CHANGES_WITH_EACH_LINE.search(rest):
            return None
    try:
        line: str = handler.format(_record(logger, _MARK)) + handler.terminator
    except Exception:  # the handler reports it, in its own way
        return None
    return line.split(_MARK)


def _record(logger: Logger, message: str) -> LogRecord:
    # Not through logger.info, which walks the stack to find this same caller for every line.
    return logger.makeRecord(logger.name, INFO, __file__, 0, message, (), None)
