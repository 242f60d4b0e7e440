"""A host's event log. If it can't be written the host goes on, and says so through `logging`."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from yarnsm.engine.eventlog import HEADER_START, Writable, continuation
from yarnsm.hosting.hadoop_log import escape, log

LogTarget = str | os.PathLike[str] | Writable

_MOST_UNWRITTEN = 100_000
"""Lines held while the log can't be written. Past this they are dropped, and the log says so."""


class AppendedFile:
    """A file that gets whole lines, and is not kept open, so that it can be rotated."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._left: os.stat_result | None = None
        self.append("")

    def append(self, text: str, heading: Callable[[], str] = str) -> None:
        """Write all of the text or none. If the file has been replaced, `heading()` comes first."""
        with open(self.path, "a+b", buffering=0, opener=open_private) as file:
            found, left = os.fstat(file.fileno()), self._left
            if left and (not os.path.samestat(found, left) or found.st_size < left.st_size):
                text, left = heading() + text, None
            if found.st_size and not (left and found.st_size == left.st_size):
                file.seek(-1, os.SEEK_END)
                text = "\n" * (file.read(1) != b"\n") + text  # a writer died in mid-line
            data = memoryview(text.encode())
            try:
                while data:
                    data = data[file.write(data) :]
            except OSError:
                with suppress(OSError):
                    file.truncate(found.st_size)
                raise
            self._left = os.fstat(file.fileno())


class EventLog:
    """Buffers lines until `flush`, so that a crash cuts at most one call.

    One engine may follow another on it.
    """

    def __init__(self, target: LogTarget) -> None:
        self._sink = AppendedFile(target) if isinstance(target, str | os.PathLike) else target
        if not (isinstance(self._sink, AppendedFile) or hasattr(self._sink, "write")):
            raise TypeError(f"log must be a path or a text stream, not a {type(target).__name__}")
        self._lines: list[str] = []
        self.write = self._lines.append
        self._header = self._last = ""
        self._earlier_gap = ""
        """The heading that says that an earlier engine's last lines were lost."""
        self._entries = 0
        self._lost_some = self._failing = False

    def size(self) -> int:
        """Return how much has been written, by anyone, or 0 if a stream can't tell."""
        with suppress(OSError, AttributeError):
            if isinstance(self._sink, AppendedFile):
                return self._sink.path.stat().st_size
            return int(self._sink.tell())  # type: ignore[attr-defined]
        return 0

    def flush(self) -> None:
        """Write what is held, or keep it for the next time."""
        if not (self._lines or self._lost_some):
            return
        try:
            self._write()
        except OSError as error:
            if not self._failing:
                log.error("The event log can't be written for now: %s", escape(str(error)))
            self._failing = True
            # A stream may have taken any part of them, so they can't be offered again.
            if len(self._lines) > _MOST_UNWRITTEN or not isinstance(self._sink, AppendedFile):
                if not self._lost_some:
                    log.error("Lines of the event log are being lost.")
                self._forget_lines(lost=True)
        else:
            self._failing = False
            self._forget_lines(lost=False)

    def _write(self) -> None:
        lines = self._lines
        if self._lost_some:
            lines = ["\n", self._earlier_gap, self._heading(), *lines]
        if isinstance(self._sink, AppendedFile):
            self._sink.append("".join(lines), str if self._lost_some else self._heading)
        else:
            for line in lines:
                self._sink.write(line)

    def _heading(self) -> str:
        return continuation(self._header, self._entries, self._last)

    def _forget_lines(self, *, lost: bool) -> None:
        for line in self._lines:
            if line.startswith(HEADER_START):
                if self._entries and self._lost_some:
                    self._earlier_gap = self._heading()
                self._header, self._entries = line, 0
            else:
                self._entries += 1
                self._last, self._lost_some = line, lost
        self._lost_some = lost
        if not lost:
            self._earlier_gap = ""
        self._lines.clear()


def open_log(target: LogTarget | None) -> EventLog | None:
    return None if target is None else EventLog(target)


def open_private(path: str, flags: int) -> int:
    """Open a file for `open`, creating it for its owner alone: submissions can hold secrets."""
    return os.open(path, flags | os.O_CREAT, 0o600)
