"""The calls in the event log of `Jobs`, as steps under the user's ids and in plain words."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import define, field

from yarnsm.engine.eventlog import RecordedInput, RecordedStep
from yarnsm.errors import YarnsmError
from yarnsm.jobs import words
from yarnsm.jobs.calls import Call, EndRun, KillJob, RunOutcome, StartRun, SubmitJob
from yarnsm.jobs.entry import Entry
from yarnsm.jobs.facts import JobFacts
from yarnsm.lifecycles import CHARTS
from yarnsm.machine import Arc, Table
from yarnsm.records import ApplicationId
from yarnsm.releases import public_states
from yarnsm.replay._records import JOB, LONGEST_TEXT, Detail, Kind, Record, Transition
from yarnsm.replay._rules import Rules

CALLS = frozenset(("app", cls.name) for cls in (SubmitJob, StartRun, EndRun, KillJob))

_PUBLIC = public_states("app")


@define
class _LoggedJob:
    facts: JobFacts
    state: str = ""
    calls: set[tuple[int, Call]] = field(factory=set)
    """A restart logs a live job's calls again."""


class JobSteps:
    """Makes one step of each call. The application's own steps say which state it led to."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        """Each job's id, by that of its application."""
        self._jobs: dict[str, _LoggedJob] = {}
        self._pending: tuple[_LoggedJob, Call, Detail] | None = None
        self._source = ""

    def take_call(self, entry: RecordedInput, file: str, line: int, text: str) -> Iterator[Record]:
        yield from self.last_step()
        with suppress(YarnsmError):  # running the log again reports it
            call = entry.load(CHARTS)
            assert isinstance(call, Call)
            if (job := self._jobs.get(app_id := str(call.id))) is None:
                submission = call if isinstance(call, SubmitJob) else SubmitJob(call.id, call.job)
                job = self._jobs[app_id] = _LoggedJob(JobFacts(submission, entry.time))
                self.names[app_id] = call.job
            if (entry.time, call) not in job.calls:
                job.calls.add((entry.time, call))
                if not isinstance(call, SubmitJob):
                    call.note(job.facts, entry.time)
                place = line, file, str(entry.time)
                told = Detail(*place, Kind.JOB_CALL.value, call.job, {}, text[:LONGEST_TEXT])
                self._pending, self._source = (job, call, told), job.state

    def take_step(self, step: RecordedStep) -> None:
        if self._pending and step.machine == "app":
            job = self._pending[0]
            self._source = self._source or _PUBLIC.get(step.source) or ""
            job.state = _PUBLIC.get(step.target) or job.state

    def last_step(self) -> Iterator[Record]:
        """Yield the records of the last call, whose steps have all been read."""
        if self._pending and self._pending[0].state:
            job, call, told = self._pending
            label, said = _describe(call, job.facts)
            yield Transition(*told[:3], JOB, call.job, self._source, job.state, label)
            delays = job.facts.submission.backoff[: job.facts.failures][-1:]
            fields = {"said": said, "backoff": str(sum(delays)), "call": label}
            if diagnostics := words.why_ended(job.state, job.facts):
                fields["diagnostics"] = diagnostics
            if job.facts.runs:
                fields["run"] = f"run {job.facts.runs[-1].number} on {job.facts.runs[-1].host}"
            yield told._replace(fields=fields)
        self._pending = None


def job_rules(label: str) -> Rules:
    """Return a plain job's moves, found by taking each kind of call through the tables."""
    ids = ApplicationId(0, 0), JOB
    start, kills = StartRun(*ids, 1, "host"), [KillJob(*ids), KillJob(*ids, timed_out=True)]
    ends = [EndRun(*ids, 1, RunOutcome.EXITED, code) for code in (0, 1)]
    ends += [EndRun(*ids, 1, outcome) for outcome in (RunOutcome.LOST, RunOutcome.TIMED_OUT)]
    lives: list[list[Any]] = [[start, each] for each in (*ends, *kills)]
    lives += ([kill] for kill in kills)
    arcs: dict[Arc, None] = {}
    for calls in lives:
        for attempts in (2, 1):
            entry = Entry(0, [(0, SubmitJob(*ids, attempts))])
            arcs[Arc("NEW", "submit", str(entry.state))] = None
            for call in calls:
                source = str(entry.state)
                entry.take(0, call)
                arcs[Arc(source, _describe(call, entry.facts)[0], str(entry.state))] = None
    states = dict.fromkeys(state for arc in arcs for state in (arc.source, arc.target))
    table = Table(JOB, "NEW", (*states,), (*dict.fromkeys(arc.event for arc in arcs),), (*arcs,))
    return Rules(table, label, start=frozenset(["NEW"]))


def _describe(call: Call, facts: JobFacts) -> tuple[str, str]:
    """Return a call's label in a diagram, and its words in a timeline."""
    match call:
        case SubmitJob():
            return "submit", "submitted"
        case StartRun():
            return "start", f"run {call.run} started on {call.host}"
        case KillJob():
            return ("timeout", "timed out") if call.timed_out else ("kill", "killed")
    label = {0: "exit 0", None: f"run {call.outcome.replace('_', ' ')}"}.get(call.exit_code)
    return label or "other exit", f"run {call.run} {words.how_ended(call, facts)}"
