"""The engine's own event log: checked against the tables, and run again."""

from __future__ import annotations

from collections.abc import Iterator

from yarnsm.engine.eventlog import (
    EventLogError,
    Header,
    RecordedInput,
    RecordedStep,
    is_header,
    read_line,
)
from yarnsm.engine.rerun import Rerun
from yarnsm.errors import YarnsmError
from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.machine import Outcome, Step
from yarnsm.replay.bare.walk import UNKNOWN, walk
from yarnsm.replay.engine_details import details_at
from yarnsm.replay.engine_lines import engine_lines
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.races import known_race
from yarnsm.replay.records import History, Refusal, Start, Transition, Uptime
from yarnsm.replay.result import SEVERITIES, Finding, Severity
from yarnsm.replay.rules import Fault, Rules
from yarnsm.replay.sources import Pipe, RefusedError, Source, UnreadableError


def check_engine_log(source: Source, ledger: Ledger) -> None:
    used: dict[str, None] = {}
    part, problem, line = None, None, 0
    try:
        for line, entry in _entries(source, ledger):
            if isinstance(entry, Header):
                if part:
                    part.finish()
                part = _Part(entry, source.name, ledger)
            elif part:
                part.check(entry, line)
                used[part.label] = None
            else:
                message = "this line was not checked: it comes before the engine's header"
                ledger.pass_line("unread-row", source.name, line, message)
            if isinstance(source, Pipe):
                ledger.announce()
    except UnreadableError as error:
        problem = error
    if part:
        part.finish()
    ledger.close(source, list(used), "the engine that wrote it had no input", problem, line + 1)


def _entries(
    source: Source, ledger: Ledger
) -> Iterator[tuple[int, Header | RecordedInput | RecordedStep]]:
    for line, text in engine_lines(source):
        try:
            entry = read_line(text)
        except (YarnsmError, TypeError, ValueError) as error:  # Settings checks its own fields
            if is_header(text) and text.endswith("}"):
                raise RefusedError(f"line {line}: {error}") from error
            ledger.pass_line("unread-row", source.name, line, f"this line was not checked: {error}")
        else:
            yield line, entry


class _Part:
    """What one engine wrote, from its header to the next."""

    def __init__(self, header: Header, file: str, ledger: Ledger) -> None:
        try:
            self._rerun = Rerun(header, ledger.options.charts.values())
        except (EventLogError, TypeError) as error:
            raise RefusedError(str(error)) from error
        self.label = "the engine's charts, guards and actions"
        if not self._rerun.same_engine:
            self.label += f", though engine {header.engine} wrote the log"
        self._file = file
        self._ledger = ledger
        self._rules = {name: Rules(c.table) for name, c in self._rerun.engine.charts.items()}
        self._histories: dict[tuple[str, str], History] = {}
        self._uptime = Uptime()
        self._entities: dict[tuple[str, str], YarnEntity] = {}
        self._rerun.engine.on_step(self._meet)
        self._line = 0
        self._faithful = True

    def check(self, entry: RecordedInput | RecordedStep, line: int) -> None:
        self._line = line
        self._uptime.last_heard = str(entry.time)
        if self._uptime.start is None:
            self._uptime.start = Start(line, self._file, str(entry.time), "engine", True)
        difference = self._rerun.feed(entry)
        self._faithful &= difference is None
        id = entry.id if isinstance(entry, RecordedStep) else None
        if isinstance(entry, RecordedStep) and (fault := self._follow(entry)):
            self._report(fault.kind, id, f"{id}: {fault.message}")
            if SEVERITIES[fault.kind] == "error":
                return
        if difference:
            if others := self._rerun.other_charts:
                difference += f" (the chart of {', '.join(others)} is not the one that wrote it)"
            severity: Severity = "error" if self._rerun.same_engine else "note"
            self._report("rerun-difference", id, difference, severity)

    def finish(self) -> None:
        for (machine, name), history in self._histories.items():
            if history.steps and history.state not in self._rules[machine].table.final_states:
                self._ledger.cases.enter(name, history)
        if missing := self._rerun.unrecorded():
            message = f"the engine's part of the log ends before it takes {missing[0]}"
            self._report("gap", missing[0].id, message)
        elif self._faithful:
            for id, app in self._rerun.engine.apps.items():
                self._ledger.applications.settle(
                    str(id), str(app.public_state), str(app.final_status)
                )

    def _meet(self, entity: YarnEntity, step: Step) -> None:
        self._entities[entity.machine, str(step.id)] = entity

    def _follow(self, step: RecordedStep) -> Fault | None:
        if (rules := self._rules.get(step.machine)) is None:
            return Fault("illegal-transition", f"no machine is named {step.machine}")
        if step.outcome == Outcome.INVALID:
            message = f"{step.event} is invalid in {step.source}; {rules.accepted([step.source])}"
            if lead := known_race(step.machine, step.source, step.event, None):
                message += f"; {lead}"
            place = self._line, self._file, str(step.time)
            self._ledger.refusals[self._file, self._line] = Refusal(
                *place, 1, None, step.machine, step.id, step.source, step.event
            )
            return Fault("invalid-event", message)
        history = self._histories.get((step.machine, step.id))
        # Creation is an input and no step, so a second life shows only by where it starts.
        if history is None or (history.steps and step.source == rules.table.initial):
            history = self._histories[step.machine, step.id] = History([], None, self._uptime)
        last = frozenset({history.state}) if history.state else UNKNOWN
        move = walk(rules, last, frozenset({step.source}), step.event, frozenset({step.target}))
        history.state = step.target if move.after else None
        if step.source != step.target:
            place = self._line, self._file, str(step.time)
            history.steps.append(
                Transition(*place, step.machine, step.id, step.source, step.target, step.event)
            )
            if len(history.steps) == 1:
                self._ledger.begin(step.machine, step.id, history)
            self._ledger.count(history)
            if entity := self._entities.get((step.machine, step.id)):
                for detail in details_at(history.steps[-1], entity):
                    self._ledger.note(detail)
        return move.fault

    def _report(
        self, kind: str, id: str | None, message: str, severity: Severity | None = None
    ) -> None:
        self._ledger.findings.append(
            Finding(
                kind=kind,
                severity=severity or SEVERITIES[kind],
                id=id,
                file=self._file,
                line=self._line,
                message=message,
            )
        )
