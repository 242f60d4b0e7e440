"""The engine's own event log: checked against the tables, and run again."""

from __future__ import annotations

from collections.abc import Iterable

from yarnsm.engine.eventlog import EventLogError, Header, RecordedInput, RecordedStep
from yarnsm.engine.rerun import Rerun
from yarnsm.machine import Chart, Entity, Outcome, Step
from yarnsm.releases import MACHINES
from yarnsm.replay._sources import Pipe, RefusedError, Source, UnreadableError
from yarnsm.replay.bare.walk import UNKNOWN, walk
from yarnsm.replay.engine_details import details_at
from yarnsm.replay.engine_entries import Position, continued_from, entries, in_order
from yarnsm.replay.ids import owner_of
from yarnsm.replay.job_log import CALLS, JobLog
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.races import known_race
from yarnsm.replay.records import History, Refusal, Start, Transition, Uptime
from yarnsm.replay.result import SEVERITIES, Application, Finding, Severity
from yarnsm.replay.rules import Fault, Rules


def check_engine_logs(sources: Iterable[Source], ledger: Ledger) -> None:
    """Check event logs. A file that a rotation began takes up where the one before it ended."""
    ordered, jobs = in_order(sources), JobLog(ledger)
    rotated = any(map(continued_from, ordered))
    unfinished: list[_Part] = []
    for source in ordered:
        if part := _check_file(source, unfinished, jobs, ledger):
            unfinished.append(part)
        while unfinished and not rotated:
            unfinished.pop().finish()
    for part in unfinished:
        part.finish()
    jobs.finish()


def _check_file(
    source: Source, unfinished: list[_Part], jobs: JobLog, ledger: Ledger
) -> _Part | None:
    """Return the file's last part, which another file may continue."""
    used: dict[str, None] = {}
    part, problem, line = None, None, 0
    try:
        for line, text, entry in entries(source):
            if isinstance(entry, Header):
                earlier = next((p for p in unfinished if p.position == entry.continues), None)
                if part and entry.continues:
                    part.report_loss(line)
                if part:
                    part.finish()
                if part := earlier:
                    unfinished.remove(part)
                part = part or _Part(entry, jobs, ledger)
            elif part and not isinstance(entry, str):
                part.check(entry, source.name, line, text)
                used[part.label] = None
            else:
                reason = entry if isinstance(entry, str) else "it comes before the engine's header"
                message = f"this line was not checked: {reason}"
                ledger.pass_line("unread-row", source.name, line, message)
            if isinstance(source, Pipe):
                ledger.announce()
    except UnreadableError as error:
        problem = error
    ledger.close(source, list(used), "the engine that wrote it had no input", problem, line + 1)
    return part


class _Part:
    """What one engine wrote. Without its beginning it can't be run again, only checked."""

    def __init__(self, header: Header, jobs: JobLog, ledger: Ledger) -> None:
        charts = [chart for chart in ledger.options.charts.values() if isinstance(chart, Chart)]
        try:
            rerun = Rerun(header, charts)
        except (EventLogError, TypeError) as error:
            raise RefusedError(str(error)) from error
        self._rerun = None if header.continues else rerun
        self.position: Position = header.continues or (0, 0)
        self.label = "the engine's charts, guards and actions"
        if header.continues:
            self.label = "the engine's charts alone, as the start of its log is missing"
        elif not rerun.same_engine:
            self.label += f", though engine {header.engine} wrote the log"
        self._ledger, self._jobs, self._of_jobs = ledger, jobs, False
        self._rules = {name: Rules(chart.table) for name, chart in rerun.engine.charts.items()}
        self._histories: dict[tuple[str, str], History] = {}
        self._uptime = Uptime()
        self._entities: dict[tuple[str, str], Entity] = {}
        self._resumed: set[str] = set()
        rerun.engine.on_step(self._meet)
        self._file, self._line = "", 0
        self._faithful = True

    def check(self, entry: RecordedInput | RecordedStep, file: str, line: int, text: str) -> None:
        self._file, self._line = file, line
        self.position = self.position[0] + 1, entry.time
        self._uptime.last_heard = str(entry.time)
        if self._uptime.start is None:
            self._uptime.start = Start(line, file, str(entry.time), "engine", True)
        difference = self._rerun.feed(entry) if self._rerun else None
        self._faithful &= difference is None
        id = entry.id if isinstance(entry, RecordedStep) else None
        if isinstance(entry, RecordedInput):
            self._note_input(entry, text)
        elif (fault := self._follow(entry)) and (difference or not self._resumes(entry)):
            self._report(fault.kind, id, f"{self._name(entry.id)}: {fault.message}")
            if SEVERITIES[fault.kind] == "error":
                return
        if difference and self._rerun:
            if others := self._rerun.other_charts:
                difference += f" (the chart of {', '.join(others)} is not the one that wrote it)"
            severity: Severity = "error" if self._rerun.same_engine else "note"
            self._report("rerun-difference", id, difference, severity)

    def report_loss(self, line: int) -> None:
        self._line = line
        self._report("gap", None, "the engine could not write some lines before this one")

    def finish(self) -> None:
        for (machine, name), history in self._histories.items():
            if machine not in MACHINES:
                self._ledger.tables[machine] = self._rules[machine].table
                self._ledger.entities[name] = Application(name, history.state, None)
            elif history.steps and history.state not in self._rules[machine].table.final_states:
                self._ledger.cases.enter(name, history)
        if self._rerun is None:
            return
        if missing := self._rerun.unrecorded():
            message = f"the engine's part of the log ends before it takes {missing[0]}"
            self._report("gap", missing[0].id, message)
        elif self._faithful and not self._of_jobs:
            for id, app in self._rerun.engine.apps.items():
                self._ledger.applications.settle(
                    str(id), str(app.public_state), str(app.final_status)
                )

    def _meet(self, entity: Entity, step: Step) -> None:
        if not self._of_jobs:
            self._entities[entity.machine, str(step.id)] = entity

    def _note_input(self, entry: RecordedInput, text: str) -> None:
        if entry.name in CALLS and entry.machine == "app":
            self._of_jobs = True
            self._jobs.take_call(entry, self._file, self._line, text)
        elif entry.name == "resume" and isinstance(stored := entry.data.get("stored"), dict):
            self._resumed.add(str(stored.get("id")))

    def _resumes(self, step: RecordedStep) -> bool:
        """Tell whether a restart may have put the entity straight into a derived state."""
        rules = self._rules.get(step.machine)
        catching_up = rules is not None and step.source in (rules.table.initial, step.target)
        return step.id in self._resumed and catching_up and step.outcome != Outcome.INVALID

    def _follow(self, step: RecordedStep) -> Fault | None:
        if (rules := self._rules.get(step.machine)) is None:
            return Fault("illegal-transition", f"no machine is named {step.machine}")
        place = self._line, self._file, str(step.time)
        if step.outcome == Outcome.INVALID:
            message = f"{step.event} is invalid in {step.source}; {rules.accepted([step.source])}"
            if step.machine in MACHINES:
                if lead := known_race(step.machine, step.source, step.event, None):
                    message += f"; {lead}"
                self._ledger.refusals[self._file, self._line] = Refusal(
                    *place, 1, None, step.machine, step.id, step.source, step.event
                )
            return Fault("invalid-event", message)
        history = self._histories.get((step.machine, step.id))
        # Creation is an input and no step, so a second life shows only by where it starts.
        again = history and history.state != step.source == rules.table.initial
        if history is None or again:
            history = self._histories[step.machine, step.id] = History([], None, self._uptime)
        last = frozenset({history.state}) if history.state else UNKNOWN
        move = walk(rules, last, frozenset({step.source}), step.event, frozenset({step.target}))
        history.state = step.target if move.after or self._resumes(step) else None
        if step.source != step.target:
            names = step.machine, step.id, step.source, step.target, step.event
            self._enter(Transition(*place, *names), history)
        if self._of_jobs:
            self._jobs.take_step(step)
        return move.fault

    def _enter(self, step: Transition, history: History) -> None:
        if self._of_jobs:
            self._ledger.tally(step)
            return
        history.steps.append(step)
        if len(history.steps) == 1:
            self._ledger.begin(step.machine, step.id, history)
        self._ledger.count(history)
        if entity := self._entities.get((step.machine, step.id)):
            for detail in details_at(step, entity):
                self._ledger.note(detail)

    def _name(self, id: str) -> str:
        return self._jobs.name_of(owner_of(id)) or id

    def _report(
        self, kind: str, id: str | None, message: str, severity: Severity | None = None
    ) -> None:
        self._ledger.findings.append(
            Finding(
                kind=kind,
                severity=severity or SEVERITIES[kind],
                id=id and self._name(id),
                file=self._file,
                line=self._line,
                message=message,
            )
        )
