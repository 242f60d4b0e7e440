"""The rows of a log, taken as those of one machine in one view."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

from attrs import define

from yarnsm.machine import Chart, Table
from yarnsm.machine.stock import StockChart
from yarnsm.replay.applications import public_states
from yarnsm.replay.bare.columns import squash
from yarnsm.replay.bare.rows import Row
from yarnsm.replay.bare.walk import UNKNOWN, Move, States, walk
from yarnsm.replay.options import ANY_RELEASE, Options
from yarnsm.replay.records import History, Transition
from yarnsm.replay.result import Finding
from yarnsm.replay.rules import Fault, Rules, describe_release, either, release_rules
from yarnsm.replay.stock_rules import StockRules
from yarnsm.replay.times import is_before

_WIRE_PREFIXES = {"attempt": "APP_ATTEMPT_", "node": "NS_"}
_CACHED = 4096


@define
class _Entity:
    states: States = UNKNOWN
    shows: frozenset[str | None] = frozenset({None})
    stamp: str | None = None
    history: History | None = None


class Reading:
    def __init__(
        self,
        machine: str,
        rules: Rules,
        label: str,
        names: Mapping[str, States],
        file: str,
        options: Options,
    ) -> None:
        self.machine, self.table, self.label = machine, rules.table, label
        self.view = rules.table.view
        self.findings: list[Finding] = []
        self.histories: list[tuple[str, History]] = []
        self.transitions = 0
        self.arcs: Counter[tuple[States, str | None, States]] = Counter()
        self.names = self.strange_names = 0
        self.names_states = False
        self._rules = rules
        self._file = file
        self._keep = (lambda id: True) if options.on_transition else options.keep
        self._public = public_states(options.derived("app"))
        self._states = {squash(name): states for name, states in names.items()}
        self._events = {squash(event): event for event in rules.table.events}
        self._entities: dict[str, _Entity] = {}
        self._walk = lru_cache(_CACHED)(partial(walk, rules))

    def take(self, row: Row) -> None:
        if not row.finished and self._is_cut_short(row):
            self._report(row, Fault("unread-row", "this row was not checked: it is cut short"))
            return
        source, target = self._state(row.source), self._state(row.target)
        event = self._event(row.event)
        entity = self._entities.get(row.id)
        first = entity is None and bool(event and not source and self._rules.start)
        if entity is None or self._begins_again(entity.states, source, event, target):
            entity = self._entities[row.id] = _Entity(shows=entity.shows) if entity else _Entity()
        move = self._walk(self._rules.start if first else entity.states, source, event, target)
        if fault := move.fault:
            late = "; this row has the earlier time, so the rows may be out of order"
            late *= is_before(row.stamp, entity.stamp)
            start = "; if the log begins in mid-life, give it a 'from' column" * first
            self._report(row, fault._replace(message=fault.message + late + start))
        after = move.after or target
        if (source or move.before) and after and after != move.before:
            self.transitions += 1
            self.arcs[self._arc(move.before or source, event, after)] += 1
            self._record(entity, row, event, move._replace(after=after))
        if self.machine == "app":
            entity.shows = self._shown(after, self._shown(move.before, entity.shows))
        entity.states, entity.stamp = move.after, row.stamp

    def last_states(self) -> Iterator[tuple[str, str | None]]:
        """Yield each id and its state, or an application's public one, if only one is possible."""
        for id, entity in self._entities.items():
            states = entity.shows if self.machine == "app" else entity.states
            yield id, next(iter(states)) if len(states) == 1 else None

    def _arc(
        self, before: States, event: str | None, after: States
    ) -> tuple[States, str | None, States]:
        """In a user's machine any guard may refuse. Count the one move that a row may have made."""
        if self._rules.start and len(before) + len(after) > 2:
            moves = [(s, t) for s in before for t in self._rules.targets([s], event) & after - {s}]
            if len(moves) == 1:
                return frozenset(moves[0][:1]), event, frozenset(moves[0][1:])
        return before, event, after

    def _state(self, text: str | None) -> States:
        if text is None:
            return UNKNOWN
        self.names += 1
        self.names_states = True
        if not (states := self._named(text)):
            self.strange_names += 1
            return frozenset({text})
        return states

    def _named(self, text: str) -> States:
        exactly = self._rules.named(text) if self._rules.start else UNKNOWN
        return exactly or self._states.get(_key(text), UNKNOWN)

    def _event(self, text: str | None) -> str | None:
        if text is None:
            return None
        self.names += 1
        if self._rules.start and self._rules.has_event(text):
            return text
        self.strange_names += _key(text) not in self._events
        return self._events.get(_key(text), text)

    def _is_cut_short(self, row: Row) -> bool:
        target = None if row.target is None or self._named(row.target) else row.target
        texts = [(target, set(self._states)), (row.event, set(self._events))]
        return any(
            _key(text) not in known and any(name.startswith(_key(text)) for name in known)
            for text, known in texts
            if text is not None
        )

    def _begins_again(
        self, last: States, source: States, event: str | None, target: States
    ) -> bool:
        """Recovery, a node's return and a withdrawn reservation each start a new life."""
        table = self._rules.table
        if self._rules.start:
            return False
        if event == "RECOVER":
            return True
        if self.machine == "container":
            ended = last == {"RESERVED"}
        else:
            ended = self.machine == "node" and last <= table.final_states
        if not ended or source:
            return ended and table.initial in source
        if target & last or (event and self._rules.targets(last, event)):
            return False
        beginnings = self._rules.targets([table.initial], event)
        return bool(target & (beginnings | {table.initial}) if target else beginnings)

    def _shown(self, states: States, before: frozenset[str | None]) -> frozenset[str | None]:
        shown: set[str | None] = set()
        for state in states:
            public = self._public.get(state)
            shown |= before if public is None and state in self._public else {public}
        return frozenset(shown) or before

    def _record(self, entity: _Entity, row: Row, event: str | None, move: Move) -> None:
        if self._keep is None or not self._keep(row.id):
            return
        if entity.history is None:
            entity.history = History([], None)
            self.histories.append((row.id, entity.history))
        source, target = either(move.before), either(move.after)
        entity.history.steps.append(
            Transition(row.line, self._file, row.stamp, self.machine, row.id, source, target, event)
        )
        entity.history.state = target if len(move.after) == 1 and not move.fault else None

    def _report(self, row: Row, fault: Fault) -> None:
        message = f"{row.id}: {fault.message}"
        self.findings.append(
            Finding(kind=fault.kind, id=row.id, file=self._file, line=row.line, message=message)
        )


@lru_cache(_CACHED)
def _key(text: str) -> str:
    """RMAppState.NEW_SAVING, NewSaving and "new saving" are one name."""
    return squash(text.rpartition(".")[2] or text)


def readings_of(machine: str, file: str, options: Options) -> Iterator[Reading]:
    """One for each view that the caller allows, the internal one first."""
    from yarnsm.lifecycles import CHARTS

    own = options.charts.get(machine)
    if isinstance(own, StockChart):
        names: Mapping[str, States] = dict.fromkeys(own.table.states, UNKNOWN)
        yield Reading(machine, StockRules(own), f"your {own.name} machine", names, file, options)
        return
    chart = own or CHARTS[machine]
    tables: dict[str, Table] = {"internal": chart.table, **chart.views}
    for view, table in tables.items():
        if options.view not in (None, view):
            continue
        rules = Rules(table, UNKNOWN if machine in CHARTS else frozenset([table.initial]))
        label = f"{'your' if own else 'the'} {machine} chart, {view} view"
        if view == "internal" and options.hadoop and not own:
            rules = release_rules(
                machine, None if options.hadoop == ANY_RELEASE else options.hadoop
            )
            label += f", of {describe_release(options.version)}"
        names = _state_names(chart, rules.table, options)
        yield Reading(machine, rules, label, names, file, options)


def _state_names(chart: Chart[Any, Any], table: Table, options: Options) -> Mapping[str, States]:
    """The states that each name can mean."""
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
            names[str(outer)] = names.get(str(outer), UNKNOWN) | {str(inner)}
        names[str(chart.unreported)] = frozenset({table.initial})
    return names
