"""A job and a run, as a host sees them. Both stay up to date, and can be read after closing."""

from __future__ import annotations

import json
from types import SimpleNamespace
from typing import Any, cast

from attrs import evolve

from yarnsm import reports
from yarnsm.jobs import arguments
from yarnsm.jobs.calls import RunOutcome, SubmitJob
from yarnsm.jobs.entry import Entry
from yarnsm.jobs.facts import RunFacts
from yarnsm.jobs.registry import Registry
from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.context import View
from yarnsm.records import ApplicationReport, ContainerStatus, YarnApplicationState


class Job:
    """One submitted job. Times are milliseconds since 1970."""

    def __init__(self, entry: Entry, registry: Registry) -> None:
        self._entry, self._registry = entry, registry

    @property
    def id(self) -> str:
        """The id that it was submitted with."""
        return self._submission.job

    @property
    def state(self) -> YarnApplicationState:
        """ACCEPTED while it waits, RUNNING, FINISHED, FAILED or KILLED. It equals its name."""
        with self._registry.reading():
            return self._entry.state

    @property
    def ended(self) -> bool:
        """Whether it is FINISHED, FAILED or KILLED."""
        with self._registry.reading():
            return self._entry.ended

    @property
    def runs(self) -> list[Run]:
        """Every run so far, lost ones too, oldest first."""
        with self._registry.reading():
            return [Run(self, run.number) for run in self._entry.facts.runs]

    @property
    def metadata(self) -> Any:
        """A copy of what it was submitted with."""
        return json.loads(self._submission.metadata)

    @property
    def priority(self) -> int:
        """Of waiting jobs, those with a higher one come first."""
        return self._submission.priority

    @property
    def max_attempts(self) -> int:
        """How many runs may fail before the job does."""
        return self._submission.max_attempts

    def report(self) -> ApplicationReport:
        """Return its state, final status, times and, if it failed or was killed, the reason."""
        with self._registry.reading():
            app, engine = self._entry.entities()
            view = SimpleNamespace(**vars(engine.view), now=self._registry.now)
            return job_report(app, cast("View", view))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Job) and self._submission == other._submission

    def __hash__(self) -> int:
        return hash(self._submission.id)

    def __repr__(self) -> str:
        return f"<Job {self.id!r} {self._entry.state}>"

    @property
    def _submission(self) -> SubmitJob:
        return self._entry.facts.submission


def job_report(app: App, view: View) -> ApplicationReport:
    """Return the report of a job's application, which has no web page."""
    report = reports.application_report(app, view)
    return evolve(report, tracking_url="N/A", original_tracking_url="N/A")


class Run:
    """One try at a job, on one host. Times are milliseconds since 1970."""

    def __init__(self, job: Job, number: int) -> None:
        self.job = job
        """The job that it is a try at."""
        self.number = number
        """Its place among the job's runs, from 1."""

    @property
    def host(self) -> str:
        """Where `Jobs.start` said that it runs."""
        return self._facts.host

    @property
    def outcome(self) -> str | None:
        """None while it runs; then "exited", "lost", "timed_out" or "killed"."""
        return end.outcome.value if (end := self._facts.end) else None

    @property
    def exit_code(self) -> int | None:
        """What `finish` was given, if that is how it ended."""
        return end.exit_code if (end := self._facts.end) else None

    @property
    def start_time(self) -> int:
        """When `Jobs.start` was called."""
        return self._facts.start_time

    @property
    def finish_time(self) -> int | None:
        """When it ended, if it has."""
        return self._facts.finish_time

    def finish(self, exit_code: int, diagnostics: str = "") -> None:
        """Say that its process has exited. 0 finishes the job; any other code uses an attempt.

        If the run has ended already, this only takes it out of `Jobs.stopping`.
        """
        code = arguments.integer("exit_code", exit_code, -(2**31), 2**32 - 1)
        self._end(RunOutcome.EXITED, code, diagnostics)

    def lost(self, diagnostics: str = "") -> None:
        """Say that its process has gone with no exit code. That uses no attempt.

        If the run has ended already, this only takes it out of `Jobs.stopping`.
        """
        self._end(RunOutcome.LOST, None, diagnostics)

    def status(self) -> ContainerStatus:
        """Return its state, exit status and diagnostics."""
        with self.job._registry.reading():
            app, _ = self.job._entry.entities()
            return reports.container_status(app.run_containers[self.number - 1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and (self.job, self.number) == (other.job, other.number)

    def __hash__(self) -> int:
        return hash((self.job, self.number))

    def __repr__(self) -> str:
        return f"<Run {self.number} of {self.job.id!r} on {self.host}: {self.outcome or 'running'}>"

    @property
    def _facts(self) -> RunFacts:
        with self.job._registry.reading():
            return self.job._entry.facts.runs[self.number - 1]

    def _end(self, outcome: RunOutcome, exit_code: int | None, diagnostics: str) -> None:
        text = arguments.message("diagnostics", diagnostics)
        self.job._registry.end_run(self.job._entry, self.number, outcome, exit_code, text)
