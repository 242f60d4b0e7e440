"""The event log of `Jobs`, told under the user's ids and in the words of a plain job."""

from __future__ import annotations

from contextlib import suppress

from attrs import define, field

from yarnsm._text import in_words
from yarnsm.engine.eventlog import RecordedInput, RecordedStep
from yarnsm.errors import YarnsmError
from yarnsm.jobs import words
from yarnsm.jobs.calls import Call, EndRun, KillJob, RunOutcome, StartRun, SubmitJob
from yarnsm.jobs.facts import JobFacts
from yarnsm.lifecycles import CHARTS, app
from yarnsm.machine import Arc, Table
from yarnsm.replay.applications import public_states
from yarnsm.replay.ledger import JOB, Ledger
from yarnsm.replay.records import History, Transition
from yarnsm.replay.result import Application, Cause, Evidence
from yarnsm.replay.times import parse_time

CALLS = frozenset(cls.name for cls in (SubmitJob, StartRun, EndRun, KillJob))

_LONGEST_TEXT = 300
_MOST_EVIDENCE = 5
_PUBLIC = public_states(app.CHART)
_FINAL_STATUSES = {"FINISHED": "SUCCEEDED", "FAILED": "FAILED", "KILLED": "KILLED"}


@define
class _Job:
    facts: JobFacts
    history: History
    state: str | None = None
    calls: set[tuple[int, Call]] = field(factory=set)
    """A restart logs a live job's calls again."""
    evidence: list[Evidence] = field(factory=list)


class JobLog:
    """Makes one step of each call. The application's own steps say which state it led to."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._jobs: dict[str, _Job] = {}
        self._pending: tuple[_Job, Call, int, Evidence, str | None] | None = None
        self._last_time = 0

    def name_of(self, application: str) -> str | None:
        job = self._jobs.get(application)
        return job.facts.submission.job if job else None

    def take_call(self, entry: RecordedInput, file: str, line: int, text: str) -> None:
        self._add_step()
        self._last_time = max(self._last_time, entry.time)
        with suppress(YarnsmError):  # running the log again reports it
            call = entry.load(CHARTS)
            assert isinstance(call, Call)
            job = self._jobs.get(str(call.id)) or self._add_job(call, entry.time)
            if (entry.time, call) not in job.calls:
                job.calls.add((entry.time, call))
                if not isinstance(call, SubmitJob):
                    call.note(job.facts, entry.time)
                evidence = Evidence(file, line, text[:_LONGEST_TEXT])
                self._pending = job, call, entry.time, evidence, job.state

    def take_step(self, step: RecordedStep) -> None:
        if self._pending and step.machine == "app":
            job, call, time, evidence, source = self._pending
            job.state = _PUBLIC.get(step.target) or job.state
            self._pending = job, call, time, evidence, source or _PUBLIC.get(step.source)

    def finish(self) -> None:
        """Enter each job, with its cause, and a table of the moves that jobs made."""
        self._add_step()
        for job in self._jobs.values():
            id, steps = job.facts.submission.job, job.history.steps
            status = _FINAL_STATUSES.get(job.state or "")
            self._ledger.entities[id] = Application(
                id,
                job.state,
                status,
                start_time=parse_time(steps[0].stamp) if steps[0].source == "NEW" else None,
                finish_time=parse_time(steps[-1].stamp) if status else None,
                cause=self._cause(job),
            )
        if arcs := [Arc(s, e or "", t) for m, s, e, t in self._ledger.arcs if m == JOB]:
            states = dict.fromkeys(state for arc in arcs for state in (arc.source, arc.target))
            events = dict.fromkeys(arc.event for arc in arcs)
            self._ledger.tables[JOB] = Table(JOB, arcs[0].source, (*states,), (*events,), (*arcs,))

    def _add_job(self, call: Call, time: int) -> _Job:
        submission = call if isinstance(call, SubmitJob) else SubmitJob(call.id, call.job)
        job = self._jobs[str(call.id)] = _Job(JobFacts(submission, time), History([], None))
        self._ledger.of_jobs = True
        self._ledger.begin(JOB, call.job, job.history)
        return job

    def _add_step(self) -> None:
        if not self._pending:
            return
        (job, call, time, evidence, source), self._pending = self._pending, None
        source, target = source or "unknown", job.state or "unknown"
        event, text = _describe(call, job.facts)
        step = Transition(
            evidence.line, evidence.file, str(time), JOB, call.job, source, target, text
        )
        job.history.steps.append(step)
        job.history.state = job.state
        if isinstance(call, KillJob) or (isinstance(call, EndRun) and call.uses_attempt):
            job.evidence = [*job.evidence, evidence][-_MOST_EVIDENCE:]
        self._ledger.arcs[JOB, source, event, target] += 1
        if listener := self._ledger.options.on_transition:
            listener(step)

    def _cause(self, job: _Job) -> Cause | None:
        facts, last = job.facts, job.history.steps[-1]
        if summary := words.why_ended(job.state or "", facts):
            kind, advice = _kind_and_advice(job.state == "KILLED", facts)
            return Cause(kind=kind, summary=summary, evidence=(*job.evidence,), advice=advice)
        waited = (self._last_time - int(last.stamp or 0)) / 1000
        delays = facts.submission.backoff[: facts.failures][-1:]
        if (
            job.state != "ACCEPTED"
            or waited - sum(delays) / 1000 <= self._ledger.options.stuck_after
        ):
            return None
        return Cause(
            kind="not-started",
            summary=f"The job had waited for at least {in_words(waited)}, and was not started.",
            advice="It is for the host to start a waiting job. See why it passed this one over.",
        )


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


def _kind_and_advice(killed: bool, facts: JobFacts) -> tuple[str, str]:
    if killed and facts.kill and facts.kill.timed_out:
        return "job-timeout", "See in its timeline where the time went, or raise its timeout."
    if killed:
        return "killed", "Its host called kill. Ask the host's own log who wanted that."
    last = facts.runs[-1] if facts.runs else None
    output = f"Read the output of run {last.number} on {last.host}." if last else "Read its output."
    if last and last.end and last.end.outcome is RunOutcome.TIMED_OUT:
        return "run-timeout", f"{output} If it only needs longer, raise its run_timeout."
    return "exit-code", output
