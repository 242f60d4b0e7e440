"""Exact reports: an engine's event log is run again up to the moment, and the entity is asked."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta, timezone
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

from yarnsm import reports
from yarnsm.engine.eventlog import Header, RecordedInput, RecordedStep
from yarnsm.engine.rerun import Rerun
from yarnsm.errors import YarnsmError
from yarnsm.jobs.handles import job_report
from yarnsm.lifecycles.context import View
from yarnsm.machine import Chart
from yarnsm.replay._parse.engine.entries import entries, in_order
from yarnsm.replay._parse.engine.jobs import CALLS
from yarnsm.replay._sources import RefusedFileError, Source, UnreadableError
from yarnsm.replay.reporting.moment import milliseconds
from yarnsm.replay.reporting.query import Answer, Report, ReportQuery

_MOST_DOUBTS = 3


def from_engine_logs(query: ReportQuery, sources: Iterable[Source]) -> Answer | None:
    """Return the exact report, or None if no engine knew the entity."""
    parts = sorted(_parts(sources, query), key=lambda part: part.engine.now)
    machines = [machine for machine in query.machines if machine != "nm-app"]
    for machine in (*(reversed(machines) if query.status else machines), "app"):  # or a job's
        # Each restart has an engine of its own, and the last that knew the entity knows best.
        for part in reversed(parts):
            if (entity := part.seen.get(machine)) is not None:
                build = job_report if part.of_jobs and machine == "app" else partial(_build, query)
                return Answer(build(entity, part.view()), part.doubts)
    return None


def _build(query: ReportQuery, entity: Any, view: View) -> Report:
    match entity.machine:
        case "app":
            return reports.application_report(entity, view)
        case "attempt":
            return reports.attempt_report(entity)
        case "node":
            return reports.node_report(entity)
        case "container" if not query.status:
            return reports.container_report(entity)
    return reports.container_status(entity)


def _parts(sources: Iterable[Source], query: ReportQuery) -> list[_RerunUntil]:
    parts: list[_RerunUntil] = []
    for source in in_order(sources):
        part, line = None, 0
        try:
            for line, _, entry in entries(source):
                if isinstance(entry, Header) and entry.continues:
                    part = next((each for each in parts if each.position == entry.continues), None)
                    for earlier in () if part else parts:
                        earlier.doubt(f"{source.name}:{line}: lines before this one are missing")
                elif isinstance(entry, Header):
                    parts.append(part := _RerunUntil(entry, query))
                elif part and (problem := entry if isinstance(entry, str) else part.feed(entry)):
                    part.doubt(f"{source.name}:{line}: the report may not be exact: {problem}")
        except RefusedFileError as error:
            raise YarnsmError(f"{source.name}: {error}") from error
        except UnreadableError as error:
            if part:
                part.doubt(f"{source.name}:{line + 1}: the report may not be exact: {error}")
    return [part.finish() for part in parts]


class _RerunUntil:
    """What one engine wrote, run again as far as the moment."""

    def __init__(self, header: Header, query: ReportQuery) -> None:
        self._rerun = Rerun(header, [c for c in query.charts if isinstance(c, Chart)])
        self.engine = self._rerun.engine
        self.seen: dict[str, Any] = {}
        """The entity in each machine, kept since an engine forgets what ended long ago."""
        self.doubts: list[str] = []
        zone = timezone(timedelta(minutes=header.settings.utc_offset_minutes))
        self._until = milliseconds(query.at, zone)
        self._id: object = query.id
        self._job, self._machines = query.text, query.machines
        self._stopped = self.of_jobs = False
        self.position = 0, 0

    def feed(self, entry: RecordedInput | RecordedStep) -> str | None:
        self.position = self.position[0] + 1, entry.time
        if self._stopped:
            return None
        if isinstance(entry, RecordedInput):
            if self._until is not None and entry.time > self._until:
                if entry.after is None:  # else it overtook the queue, which was still waiting
                    self.finish()
                self._stopped = True
                return None
            if entry.data.get("job") == self._job:
                with suppress(YarnsmError):  # running it says what is wrong with it
                    self._id, self._machines = entry.load(self.engine.charts).id, ("app",)
            self.of_jobs |= (entry.machine, entry.name) in CALLS
        difference = self._rerun.feed(entry)
        self._look()
        return difference

    def finish(self) -> _RerunUntil:
        if not self._stopped:
            self._rerun.unrecorded()
            self._look()
        return self

    def doubt(self, message: str) -> None:
        if not self._stopped and len(self.doubts) < _MOST_DOUBTS:
            self.doubts.append(message)

    def view(self) -> View:
        """Return the engine as seen at the moment, up to which resource-seconds go on adding up."""
        engine = self.engine
        now = engine.now if self._until is None else self._until
        return cast(View, SimpleNamespace(**vars(engine), now=now))

    def _look(self) -> None:
        for machine in self._machines:
            if (entity := self.engine.entities[machine].get(self._id)) is not None:
                self.seen[machine] = entity
