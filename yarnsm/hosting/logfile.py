"""An event log on disk."""

from __future__ import annotations

import os
from pathlib import Path

from yarnsm.engine.eventlog import Writable

LogTarget = str | os.PathLike[str] | Writable


class LogFile:
    """Holds lines until `flush`, so that no file stays open and a crash cuts at most one call."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path).absolute()
        self._lines: list[str] = []
        self.write = self._lines.append
        with self._path.open("a+b") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read() != b"\n":  # the last writer died in mid-line
                    file.write(b"\n")

    def flush(self) -> None:
        if self._lines:
            with self._path.open("a", encoding="ascii", newline="\n") as file:
                file.write("".join(self._lines))
            self._lines.clear()


def open_log(target: LogTarget | None) -> Writable | None:
    return LogFile(target) if isinstance(target, str | os.PathLike) else target


def flush_log(log: Writable | None) -> None:
    if isinstance(log, LogFile):
        log.flush()
