"""`logger.info` for the lines that a host writes by the thousand.

Making and formatting a record costs more than the transition that it tells of. So where a line
would reach just one plain stream or file handler, its layout is formatted once a millisecond, each
message is written into that, and the stream is flushed once, at the end of the host's call.
Anything else, such as a filter, a subclass or a record factory, gets an ordinary record.
"""

from __future__ import annotations

import re
from contextlib import suppress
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
from threading import Thread, current_thread
from time import time_ns
from typing import Any

_MARK = "\0message\0"
_PLAIN_HANDLERS = FileHandler, StreamHandler
_CHANGES_WITH_EACH_LINE = re.compile("message|msg|created|relativeCreated|taskName")
_DEFAULT_FORMATTER = Formatter()


class QuickLog:
    """Writes one host's lines at INFO. The host holds its lock meanwhile."""

    def __init__(self) -> None:
        self._logger: Logger | None = None
        self._millisecond = 0
        self._handler: Any = None
        self._layout: list[str] | None = None

    def info(self, logger: Logger, message: str) -> None:
        """Log a message. The logger must be enabled for INFO."""
        millisecond = time_ns() // 1_000_000
        if logger is not self._logger or millisecond != self._millisecond:
            self._look_at(logger, millisecond)
        if self._layout is None:
            return logger.handle(_record(logger, message))
        handler = self._handler
        with handler.lock:
            try:
                handler.stream.write(message.join(self._layout) + handler.terminator)
            except Exception:  # it has been closed, say; that is for the handler to deal with
                handler.emit(_record(logger, message))
        return None

    def flush(self) -> None:
        """Write out the lines so far. The next one sees any change in how logging is set up."""
        logger, handler, self._logger, self._handler = self._logger, self._handler, None, None
        if handler and logger:
            try:
                handler.flush()
            except Exception:
                handler.handleError(_record(logger, "the lines of one call"))

    def _look_at(self, logger: Logger, millisecond: int) -> None:
        handler = _only_handler(logger)
        if self._handler and handler is not self._handler:
            self.flush()
        self._logger, self._millisecond, self._handler = logger, millisecond, handler
        self._layout = handler and _layout(handler.formatter, logger, current_thread(), millisecond)


def _only_handler(logger: Any) -> Any:
    """Return the handler that a line would reach, if there is just one and all is plain."""
    if logger.filters or type(logger) is not Logger or getLogRecordFactory() is not LogRecord:
        return None
    if getattr(Logger.callHandlers, "__globals__", None) is not Logger.__init__.__globals__:
        return None  # an error tracker has patched it, to see every record
    found = None
    while logger:
        for handler in logger.handlers:
            if handler.level <= INFO:
                if found or type(handler) not in _PLAIN_HANDLERS or handler.filters:
                    return None
                found = handler
        logger = logger.propagate and logger.parent
    return found


@lru_cache(maxsize=8)
def _layout(
    formatter: Formatter | None, logger: Logger, thread: Thread, millisecond: int
) -> list[str] | None:
    """Return a line's text before and after its message, or None if that is not all it takes."""
    formatter = formatter or _DEFAULT_FORMATTER
    if record := _marked_record(formatter, logger, thread, millisecond // 1000):
        record.created, record.msecs = millisecond / 1000, millisecond % 1000
        with suppress(Exception):  # the handler will report it, in its own way
            return formatter.format(record).split(_MARK)
    return None


@lru_cache(maxsize=8)
def _marked_record(
    formatter: Formatter, logger: Logger, thread: Thread, second: int
) -> LogRecord | None:
    if type(formatter) is not Formatter:
        return None
    rest = (formatter._fmt or "").replace("%(message)s", "").replace("{message}", "")
    return None if _CHANGES_WITH_EACH_LINE.search(rest) else _record(logger, _MARK)


def _record(logger: Logger, message: str) -> LogRecord:
    # Not through logger.info, which walks the stack to find this same caller for every line.
    return logger.makeRecord(logger.name, INFO, __file__, 0, message, (), None)
