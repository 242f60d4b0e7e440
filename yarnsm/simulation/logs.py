"""The event logs of a run's engines, as one file."""

from __future__ import annotations

from collections.abc import Iterator


class EventLogBuffer:
    """Keeps each engine's log until the run is over, so that each is written in one piece."""

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted
        self._parts: list[_EngineLog] = []

    def new_part(self) -> _EngineLog | None:
        if not self._wanted:
            return None
        self._parts.append(_EngineLog())
        return self._parts[-1]

    def close(self) -> None:
        for part in self._parts:
            part.open = False

    def lines(self) -> Iterator[str]:
        for part in self._parts:
            if len(part.lines) > 1:  # more than a header
                yield from part.lines


class _EngineLog:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.open = True

    def write(self, text: str, /) -> None:
        if self.open:
            self.lines.append(text)
