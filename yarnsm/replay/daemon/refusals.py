"""Hadoop's own records of invalid events, pieced together from their two or three lines."""

from __future__ import annotations

from collections.abc import Callable

from yarnsm.releases import MACHINES
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.races import known_race
from yarnsm.replay.records import Refusal
from yarnsm.replay.result import Finding
from yarnsm.replay.rules import Rules, release_rules
from yarnsm.replay.times import parse_time

_LONGEST_TRACE = 100
_LOGGERS = {
    "RMAppImpl": "app",
    "RMAppAttemptImpl": "attempt",
    "RMContainerImpl": "container",
    "RMNodeImpl": "node",
    "ContainerImpl": "nm-container",
    "ApplicationImpl": "nm-app",
    # Until 2.8 the NodeManager's machines logged under the names of their interfaces.
    "Container": "nm-container",
    "Application": "nm-app",
}
_ID_PREFIXES = {
    "app": "application_",
    "attempt": "appattempt_",
    "container": "container_",
    "nm-container": "container_",
    "nm-app": "application_",
}


class Refusals:
    """Reports a record at its first line, and improves the finding as its other lines come."""

    def __init__(
        self, ledger: Ledger, tables_of: Callable[[str], tuple[Rules, str | None]]
    ) -> None:
        self._ledger = ledger
        self._tables_of = tables_of
        self._open: Refusal | None = None
        self._index = 0

    def add(self, part: Refusal) -> str | None:
        """Take one line. Gives the machine that refused, if it is known."""
        findings = self._ledger.findings
        if self._open and _continues(self._open, part):
            told = [old or new for old, new in zip(self._open[4:], part[4:], strict=True)]
            self._open = Refusal._make([*self._open[:3], part.part, *told])
        else:
            self._open, self._index = part, len(findings)
        machines = _machines(self._open)
        findings[self._index : self._index + 1] = [self._finding(self._open, machines)]
        return machines[0] if machines else None

    def _finding(self, refusal: Refusal, machines: list[str]) -> Finding:
        file, line, state = refusal.file, refusal.line, refusal.state
        what = f"{refusal.event or 'an event'} as invalid" + (f" in {state}" if state else "")
        if not machines:
            owner = refusal.logger or "something"
            message = f"{owner} refused {what}, but is not known as one of the six machines"
            return Finding(kind="unread-line", file=file, line=line, message=message)
        id = refusal.id
        if id and refusal.machine is None and not id.startswith(_ID_PREFIXES.get(machines[0], " ")):
            id = None
        message = f"{id or 'unnamed ' + ' or '.join(machines)}: Hadoop refused {what}"
        if state and len(machines) == 1:
            rules, version = self._tables_of(machines[0])
            if state in rules.table.states and refusal.event not in rules.events(state):
                message += f"; {rules.accepted([state])}"
            if lead := known_race(machines[0], state, refusal.event, version):
                message += f"; {lead}"
        if len(machines) == 1:
            self._ledger.refusals[file, line] = refusal._replace(machine=machines[0], id=id)
        time = parse_time(refusal.stamp)
        return Finding(
            kind="invalid-event", id=id, file=file, line=line, message=message, time=time
        )


def _continues(record: Refusal, part: Refusal) -> bool:
    facts = zip(record[5:], part[5:], strict=True)
    return (
        record.file == part.file
        and record.part < part.part
        and part.line - record.line <= _LONGEST_TRACE
        and all(old == new or None in (old, new) for old, new in facts)
    )


def _machines(refusal: Refusal) -> list[str]:
    """Those that may have written it. MapReduce and the localiser use the same words."""
    if refusal.machine:
        return [refusal.machine]
    if refusal.logger:
        return [_LOGGERS[refusal.logger]] if refusal.logger in _LOGGERS else []
    tables = (release_rules(machine, None).table for machine in MACHINES)
    return [t.machine for t in tables if refusal.state in t.states and refusal.event in t.events]
