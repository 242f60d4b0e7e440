"""Which machine and which view a bare log speaks of.

That shows only in its names, and perhaps only late. So every plausible reading is tracked at once,
those that fall far behind are dropped, and the best counts.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from yarnsm.machine import Chart, Table
from yarnsm.machine.stock import StockChart
from yarnsm.releases import MACHINES, table
from yarnsm.replay._check.lives import Span, Uptime
from yarnsm.replay._check.stock_rules import StockRules
from yarnsm.replay._check.tracker import Tracker
from yarnsm.replay._options import Options
from yarnsm.replay._parse.bare.columns import squash
from yarnsm.replay._parse.bare.rows import BareRow
from yarnsm.replay._records import Remark, Transition
from yarnsm.replay._rules import Rules, describe_release, either
from yarnsm.replay._sources import RefusedFileError
from yarnsm.replay.result import Finding

ANY_MACHINE = tuple(MACHINES)

_HOPELESS_LAG = 1000
_WIRE_PREFIXES = {"attempt": "APP_ATTEMPT_", "node": "NS_"}
_ADDRESS = re.compile(r"[\w.-]+:\d+")


class Reading:
    """The rows of a log, taken as those of one machine in one view."""

    def __init__(self, machine: str, rules: Rules, names: Mapping[str, object], file: str) -> None:
        self.machine, self.rules, self.view = machine, rules, rules.table.view
        self.findings = self.names = self.strange_names = 0
        self.names_states = False
        self._file = file
        self._states = {squash(name): name for name in names}
        self._events = {squash(event): event for event in rules.table.events}
        uptime = Uptime({machine: rules}, is_event_log=True)
        self._span = Span(range(0), uptime, uptime, repeats=False)
        self._trackers: dict[str, Tracker] = {}
        self.latest: list[Finding] = []

    @property
    def cost(self) -> int:
        return self.findings + 2 * self.strange_names

    def record(self, row: BareRow) -> Transition | Remark:
        """Return the row as a record, with each name that is known spelt as the table has it."""
        if not row.finished and self._is_cut_short(row):
            message = f"{row.id}: this row was not checked: it is cut short"
            return Remark(row.line, self._file, None, "unread-row", message, row.id)
        source, target, event = self._state(row.source), self._state(row.target), row.event
        if event and not (self.rules.start and self.rules.has_event(event)):
            event = self._events.get(_key(event), event)
        return Transition(
            row.line, self._file, row.stamp, self.machine, row.id, source, target, event
        )

    def try_row(self, row: BareRow) -> None:
        """Count how badly the row fits."""
        self.latest = []
        if isinstance(step := self.record(row), Remark):
            self.findings += 1
            return
        known = [bool(self.rules.named(name)) for name in (step.source, step.target) if name]
        self.names_states |= bool(known)
        known += [self.rules.has_event(step.event)] if step.event else []
        self.names += len(known)
        self.strange_names += known.count(False)
        tracker = self._trackers.get(row.id) or self._trackers.setdefault(row.id, Tracker(row.id))
        tracker.feed([step], lambda file, line: self._span)
        self.latest, tracker.findings = tracker.findings, []
        self.findings += len(self.latest)

    def _state(self, text: str | None) -> str:
        if text is None:
            return ""
        name = text if self.rules.start and self.rules.named(text) else None
        states = self.rules.named(name := name or self._states.get(_key(text), text))
        return min(states) if len(states) == 1 else name

    def _is_cut_short(self, row: BareRow) -> bool:
        target = None if self.rules.named(self._state(row.target)) else row.target
        return any(
            _key(text) not in known and any(name.startswith(_key(text)) for name in known)
            for text, known in ((target, self._states), (row.event, self._events))
            if text is not None
        )


class Readings:
    """The readings of the rows that may belong to some one of these machines."""

    def __init__(self, machines: tuple[str, ...], file: str, options: Options) -> None:
        self.rows: list[BareRow] = []
        self._machines, self._chosen_view = machines, options.view
        self._readings = [each for name in machines for each in _readings_of(name, file, options)]
        self._all_addresses = True
        if not self._readings:
            raise RefusedFileError(f"{either(machines)} has no {options.view} view")

    def take(self, row: BareRow) -> None:
        for reading in self._readings:
            reading.try_row(row)
        self._all_addresses = self._all_addresses and bool(_ADDRESS.fullmatch(row.id))
        self.rows.append(row)
        if len(self.rows) % _HOPELESS_LAG == 0:
            limit = min(each.cost for each in self._eligible()) + _HOPELESS_LAG
            self._readings = [reading for reading in self._readings if reading.cost < limit]

    def best(self) -> Reading:
        readings = self._eligible()
        fewest = min(readings, key=lambda reading: reading.strange_names)
        fitting = {r.machine for r in readings if r.strange_names == fewest.strange_names}
        if self._machines is ANY_MACHINE and 2 * fewest.strange_names > fewest.names:
            raise RefusedFileError(
                "its states and events are not those of any machine; name one with --machine"
            )
        if fitting == {"container", "nm-container"} and fewest.view != "internal":
            fitting = {"nm-container"}  # the C_* states are the NodeManager's
        if "node" in fitting and self._all_addresses:
            fitting = {"node"}
        if self._machines is ANY_MACHINE and len(fitting) > 1:
            raise RefusedFileError(f"its rows fit {either(fitting)}; say which with --machine")
        return min((r for r in readings if r.machine in fitting), key=lambda each: each.cost)

    def _eligible(self) -> list[Reading]:
        # Events are the same in every view, and a public view asks less of them.
        return [
            reading
            for reading in self._readings
            if reading.view == "internal" or reading.names_states or self._chosen_view
        ]


@lru_cache(4096)
def _key(text: str) -> str:
    """Return one key for RMAppState.NEW_SAVING, NewSaving and "new saving"."""
    return squash(text.rpartition(".")[2] or text)


def _readings_of(machine: str, file: str, options: Options) -> Iterator[Reading]:
    """Yield one for each view that the caller allows, the internal one first."""
    from yarnsm.lifecycles import CHARTS  # slow to import, and daemon logs don't need it

    own = options.charts.get(machine)
    if isinstance(own, StockChart):
        yield Reading(machine, StockRules(own), dict.fromkeys(own.table.states), file)
        return
    chart = own or CHARTS[machine]
    for view, arcs in {"internal": chart.table, **chart.views}.items():
        if options.view not in (None, view):
            continue
        label = f"{'your' if own else 'the'} {machine} chart, {view} view"
        if view == "internal" and options.hadoop and not own:
            arcs = table(machine, options.version)
            label += f", of {describe_release(options.version)}"
        names = _state_names(chart, arcs, options)
        start = frozenset([] if machine in CHARTS else [arcs.initial])
        rules = Rules(arcs, label, public=chart.public, names=names, start=start)
        yield Reading(machine, rules, names, file)


def _state_names(
    chart: Chart[Any, Any], table: Table, options: Options
) -> Mapping[str, frozenset[str]]:
    """Return the states that each name can mean."""
    names = {state: frozenset({state}) for state in table.states}
    if table.view == "internal":
        return names
    if prefix := _WIRE_PREFIXES.get(table.machine):
        return names | {prefix + name: states for name, states in names.items()}
    if options.view and chart.unreported:
        # Java's enums lack the C_ and CSS_. Unasked, those would pass for internal states.
        names |= {name.partition("_")[2]: states for name, states in names.items()}
    if table.view == "sub-state":
        for inner, outer in chart.outer.items():
            names[str(outer)] = names.get(str(outer), frozenset()) | {str(inner)}
        names[str(chart.unreported)] = frozenset({table.initial})
    return names
