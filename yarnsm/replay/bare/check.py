"""A bare event log, checked in one pass.

Which machine and view a log speaks of shows only in its names, and perhaps only late. So every
plausible reading is followed at once, those that fall far behind are dropped, and the best counts.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from yarnsm.errors import YarnsmError
from yarnsm.releases import MACHINES
from yarnsm.replay._sources import Pipe, RefusedError, Source, UnreadableError
from yarnsm.replay.bare.clock import Clock
from yarnsm.replay.bare.readings import Reading, readings_of
from yarnsm.replay.bare.rows import BadRow, Row, RowReader
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.options import Options
from yarnsm.replay.result import Application, Finding
from yarnsm.replay.rules import either

_HOPELESS_LAG = 1000
_YARN_IDS = {
    re.compile(r"application_\d+_\d+"): ("app", "nm-app"),
    re.compile(r"appattempt_\d+_\d+_\d+"): ("attempt",),
    re.compile(r"container_(?:e\d+_)?\d+_\d+_\d+_\d+"): ("container", "nm-container"),
}
_ADDRESS = re.compile(r"[\w.-]+:\d+")
_ANY_MACHINE = tuple(MACHINES)


class _Contest:
    """The readings of the rows that may belong to some one of these machines."""

    def __init__(self, machines: tuple[str, ...], file: str, ledger: Ledger) -> None:
        options = ledger.options
        self._machines = machines
        self._chosen_view = options.view
        self._readings = [r for machine in machines for r in readings_of(machine, file, options)]
        self._rows = 0
        self._all_addresses = True
        if not self._readings:
            raise RefusedError(f"{either(machines)} has no {options.view} view")

    def take(self, row: Row) -> None:
        for reading in self._readings:
            reading.take(row)
        self._all_addresses = self._all_addresses and bool(_ADDRESS.fullmatch(row.id))
        self._rows += 1
        if self._rows % _HOPELESS_LAG == 0:
            limit = min(map(_cost, self._eligible())) + _HOPELESS_LAG
            self._readings = [reading for reading in self._readings if _cost(reading) < limit]

    def winner(self) -> Reading:
        readings = self._eligible()
        fewest = min(readings, key=lambda reading: reading.strange_names)
        fitting = {r.machine for r in readings if r.strange_names == fewest.strange_names}
        if self._machines is _ANY_MACHINE and 2 * fewest.strange_names > fewest.names:
            raise RefusedError(
                "its states and events are not those of any machine; name one with --machine"
            )
        if fitting == {"container", "nm-container"} and fewest.view != "internal":
            fitting = {"nm-container"}  # the C_* states are the NodeManager's
        if "node" in fitting and self._all_addresses:
            fitting = {"node"}
        if self._machines is _ANY_MACHINE and len(fitting) > 1:
            raise RefusedError(f"its rows fit {either(fitting)}; say which with --machine")
        return min((r for r in readings if r.machine in fitting), key=_cost)

    def _eligible(self) -> list[Reading]:
        # Events are the same in every view, and a public view asks less of them.
        return [
            reading
            for reading in self._readings
            if reading.view == "internal" or reading.names_states or self._chosen_view
        ]


def _cost(reading: Reading) -> int:
    return len(reading.findings) + 2 * reading.strange_names


def check_bare_log(source: Source, read_rows: RowReader, ledger: Ledger) -> None:
    contests: dict[tuple[str, ...], _Contest] = {}
    problem, winners, line = None, [], 0
    try:
        try:
            for row in _timed(
                read_rows(source.blocks(), _own_names(ledger.options)), source.name, ledger
            ):
                line = row.line
                if contest := _enter(row, contests, source.name, ledger):
                    _announce(contest, source, ledger)
        except RefusedError:
            raise
        except UnreadableError as error:
            problem = error
        winners = [contest.winner() for contest in contests.values()]
    except RefusedError as error:
        problem = error
    _commit(winners, ledger)
    labels = list(dict.fromkeys(reading.label for reading in winners))
    ledger.close(source, labels, "it has no row that can be checked", problem, line + 1)


def _timed(rows: Iterable[Row | BadRow], file: str, ledger: Ledger) -> Iterator[Row | BadRow]:
    """The same rows, with each time in a known form or none. The first loss is noted."""
    clock, noted = Clock(), False
    for row in rows:
        if isinstance(row, BadRow) or not row.stamp or (time := clock.read(row.stamp)) == row.stamp:
            yield row
            continue
        if time is None and not noted:
            noted = True
            message = (
                f"the time {row.stamp[:40]!r} is unknown or ambiguous, so rows like this one are "
                "checked without theirs; write it as 2024-03-13 10:00:00"
            )
            ledger.findings.append(
                Finding(kind="unread-time", file=file, line=row.line, message=message)
            )
        yield row._replace(stamp=time)


def _enter(
    row: Row | BadRow, contests: dict[tuple[str, ...], _Contest], file: str, ledger: Ledger
) -> _Contest | None:
    if isinstance(row, Row):
        try:
            machines = _machines(row, ledger.options)
        except YarnsmError as error:
            row = BadRow(row.line, str(error))
        else:
            if machines not in contests:
                contests[machines] = _Contest(machines, file, ledger)
            contests[machines].take(row)
            return contests[machines]
    ledger.pass_line("unread-row", file, row.line, f"this row was not checked: {row.reason}")
    return None


def _own_names(options: Options) -> set[str]:
    """A user's state may be called "none", which elsewhere means an empty cell."""
    tables = [options.charts[machine].table for machine in options.own_machines]
    return {name.lower() for table in tables for name in (*table.states, *table.events)}


def _machines(row: Row, options: Options) -> tuple[str, ...]:
    if row.machine is not None:
        # Beside a chart of one's own, a column called "machine" may well name a host.
        with suppress(*[YarnsmError] * (options.machine in options.own_machines)):
            return (options.machine_named(row.machine),)
    if options.machine is not None:
        return (options.machine,)
    if options.own_machines:
        return options.own_machines
    return next((found for id, found in _YARN_IDS.items() if id.fullmatch(row.id)), _ANY_MACHINE)


def _announce(contest: _Contest, source: Source, ledger: Ledger) -> None:
    if isinstance(source, Pipe) and ledger.options.on_finding:
        try:
            ledger.announce(*contest.winner().findings[-1:])
        except RefusedError:
            return  # later rows may yet tell the machine


def _commit(readings: Iterable[Reading], ledger: Ledger) -> None:
    for reading in readings:
        ledger.findings += reading.findings
        machine = reading.machine
        ledger.transitions[machine] = ledger.transitions.get(machine, 0) + reading.transitions
        for (before, event, after), count in reading.arcs.items():
            ledger.arcs[reading.machine, either(before), event, either(after)] += count
        if machine not in MACHINES:
            ledger.tables[machine] = reading.table
            ledger.entities |= {id: Application(id, s, None) for id, s in reading.last_states()}
        for id, state in reading.last_states() if machine == "app" else ():
            ledger.applications.settle(id, state)
        for id, history in reading.histories:
            ledger.begin(reading.machine, id, history)
        steps = [history.steps for _, history in reading.histories]
        if listener := ledger.options.on_transition:
            for step in sorted(chain.from_iterable(steps)):
                listener(step)
