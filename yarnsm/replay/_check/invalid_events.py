"""Hadoop's own records of invalid events, pieced together from their two or three lines."""

from __future__ import annotations

from collections.abc import Hashable

from yarnsm.releases import MACHINES
from yarnsm.releases._races import known_race
from yarnsm.replay._check.findings import finding
from yarnsm.replay._check.lives import Span
from yarnsm.replay._ids import machines_for, owner_of
from yarnsm.replay._records import InvalidEventLine
from yarnsm.replay._rules import release_rules
from yarnsm.replay.result import Finding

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


class InvalidEvents:
    """Reports a record at its first line, and improves the finding as its other lines come."""

    def __init__(self) -> None:
        self.findings: dict[tuple[str, int], Finding] = {}
        self.whole: dict[tuple[str, int], InvalidEventLine] = {}
        """By file and line, those of a known machine, with all that their lines tell."""
        self._by_owner: dict[str, list[InvalidEventLine]] | None = None
        self._open: InvalidEventLine | None = None
        self._seen: set[Hashable] = set()
        self._repeated = False

    def add(self, part: InvalidEventLine, span: Span) -> str | None:
        """Take one line, and return the machine that refused, if it is known."""
        if self._open and _continues(self._open, part):
            told = [old or new for old, new in zip(self._open[4:], part[4:], strict=True)]
            self._open = InvalidEventLine._make([*self._open[:3], part.part, *told])
        else:
            self._open, self._repeated = part, span.repeats and part[2:] in self._seen
            self._seen.add(part[2:])
        if self._repeated:
            return None
        machines = _machines(self._open)
        self.findings[self._open.file, self._open.line] = self._finding(self._open, machines, span)
        return machines[0] if machines else None

    def of(self, owner: str) -> list[InvalidEventLine]:
        """Return those of one application or node, and those that name no entity."""
        if self._by_owner is None:
            self._by_owner = {}
            for record in self.whole.values():
                self._by_owner.setdefault(owner_of(record.id or ""), []).append(record)
        return sorted([*self._by_owner.get(owner, ()), *self._by_owner.get("", ())])

    def _finding(self, record: InvalidEventLine, machines: list[str], span: Span) -> Finding:
        file, line, state = record.file, record.line, record.state
        what = f"{record.event or 'an event'} as invalid" + (f" in {state}" if state else "")
        if not machines:
            owner = record.logger or "something"
            message = f"{owner} refused {what}, but is not known as one of the six machines"
            return Finding(kind="unread-line", file=file, line=line, message=message)
        id = record.id
        if id and record.machine is None and machines[0] not in machines_for(id):
            id = None
        message = f"{id or 'unnamed ' + ' or '.join(machines)}: Hadoop refused {what}"
        if (uptime := span.uptime_of(machines[0])).is_engine:
            id = (uptime.jobs or {}).get(owner_of(id or ""), id)
            message = f"{id}: {record.event} is invalid in {state}"
        if state and len(machines) == 1:
            rules, version = uptime.rules(machines[0]), uptime.version
            if state in rules.table.states and record.event not in rules.events(state):
                message += f"; {rules.accepted([state])}"
            if lead := known_race(machines[0], state, record.event, version):
                message += f"; {lead}"
        if len(machines) == 1:
            self.whole[file, line] = record._replace(machine=machines[0], id=id)
        return finding("invalid-event", record, message, id)


def _continues(record: InvalidEventLine, part: InvalidEventLine) -> bool:
    facts = zip(record[5:], part[5:], strict=True)
    return (
        record.file == part.file
        and record.part < part.part
        and part.line - record.line <= _LONGEST_TRACE
        and all(old == new or None in (old, new) for old, new in facts)
    )


def _machines(record: InvalidEventLine) -> list[str]:
    """Return the machines that may have written it. MapReduce uses the same words."""
    if record.machine:
        return [record.machine]
    if record.logger:
        return [_LOGGERS[record.logger]] if record.logger in _LOGGERS else []
    tables = (release_rules(machine, None).table for machine in MACHINES)
    return [t.machine for t in tables if record.state in t.states and record.event in t.events]
