"""Run an event log again through the real guards and actions, and say where it differs."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from yarnsm._version import __version__
from yarnsm.engine.engine import Engine
from yarnsm.engine.eventlog import (
    EventLogError,
    Header,
    RecordedInput,
    RecordedStep,
    fingerprint,
)
from yarnsm.lifecycles import CHARTS
from yarnsm.machine import Chart


class Rerun:
    """Reruns one engine's part of an event log, from one header to the next.

    `feed` each input and step in order, then call `unrecorded`.
    """

    def __init__(self, header: Header, charts: Iterable[Chart[Any, Any]] = ()) -> None:
        given = {c.name: c for c in charts if c.name in CHARTS or c.name in header.derived}
        for name in header.derived:
            if name not in given:
                chart = f"a derived {name} chart" if name in CHARTS else f"a chart named {name}"
                raise EventLogError(
                    f"this log was written with {chart}; name it with --chart module:name"
                )
        running = {**CHARTS, **given}
        self.same_engine = header.engine == __version__
        """If not, a difference may only mean that the engine has changed since."""
        self.other_charts = [
            n for n, c in running.items() if header.charts.get(n) != fingerprint(c)
        ]
        """The machines whose chart is not the one that wrote the log."""
        self.engine = Engine(header.settings, charts=given.values(), on_invalid="record")
        self.engine.on_step(lambda entity, step: self._taken.append(RecordedStep.of(step)))
        self._taken: deque[RecordedStep] = deque()
        self._dequeued = 0
        self._failure: str | None = None
        self._astray = False

    def feed(self, entry: RecordedInput | RecordedStep) -> str | None:
        """Rerun one line, and return how it differs from what the engine does, if it does.

        Only the first difference after each input is told, since the rest follow from it.
        """
        if isinstance(entry, RecordedInput):
            return self._give(entry)
        while not self._taken and self.engine.queued:
            self._step()
        taken = self._taken.popleft() if self._taken else None
        if taken == entry or self._astray:
            return None
        self._astray = True
        if taken is None:
            return f"the log has {entry}, but the engine {self._failure or 'takes no such step'}"
        if taken._replace(time=entry.time) == entry:
            return f"the log has {entry} at {entry.time}, but its input came at {taken.time}"
        return f"the log has {entry}, but the engine takes {taken}"

    def unrecorded(self) -> list[RecordedStep]:
        """Return the steps that follow from the last input but are missing from the log's end."""
        while self.engine.queued:
            self._step()
        return [] if self._astray else list(self._taken)

    def _give(self, entry: RecordedInput) -> str | None:
        while self.engine.queued and (entry.after is None or self._dequeued < entry.after):
            self._step()
        missed = None if self._astray or not self._taken else self._taken[0]
        self._taken.clear()
        self._dequeued, self._failure, self._astray = 0, None, False
        self._try(
            lambda: self.engine.send(entry.load(self.engine.charts), entry.time, settle=False)
        )
        if self._failure:
            self._astray = True
            return f"given {entry.machine} {entry.name}, the engine {self._failure}"
        return missed and f"before this line the engine takes {missed}, which the log lacks"

    def _step(self) -> None:
        self._dequeued += 1
        self._try(self.engine.step)

    def _try(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:  # a log can hold anything, and a derived chart can do anything
            self._failure = f"fails: {error}"
