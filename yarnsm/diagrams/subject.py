"""From what a caller asks for to the table that is drawn."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import evolve, frozen

from yarnsm import releases
from yarnsm.errors import YarnsmError
from yarnsm.lifecycles import CHARTS
from yarnsm.machine import Arc, Chart, Table

Drawable = str | Chart[Any, Any] | Table

VIEWS = ("internal", "public", "sub-state")


@frozen
class Subject:
    table: Table
    chart: Chart[Any, Any] | None
    """The table's chart or its nearest relative, which knows the public states."""
    release: str | None = None
    older: Subject | None = None
    """What to compare with."""

    @property
    def title(self) -> str:
        title = self.table.machine
        if title in releases.MACHINES:
            title += f" ({releases.MACHINES[title]})"
        if self.table.view != "internal":
            title += f", {self.table.view} view"
        if self.release:
            title += f" in Hadoop {self.release}"
        if self.older:
            title += f", compared with Hadoop {self.older.release}"
        return title

    def ends_after(self, arc: Arc) -> list[str]:
        """For an arc into a waiting state, where the chart says that the wait will end."""
        rows = self.chart.rows.get(arc.source, ()) if self.chart else ()
        return [
            row.then
            for row in rows
            if row.then and row.target == arc.target and arc.event in (e.name for e in row.events)
        ]

    def nest(self, state: str) -> tuple[str, ...]:
        """The public states to draw around a state, outermost first."""
        if self.chart is None or not self.chart.outer:
            return ()
        if self.table.view != "internal":
            return tuple(outer for inner, outer in self.chart.outer.items() if inner == state)
        # A release with states of its own, such as LOCALIZED, is older than the sub-states.
        known = {*self.table.states} <= {*self.chart.states}
        return self.public_names().get(state, ()) if known else ()

    def sub_states(self, state: str) -> list[str]:
        if self.chart is None or self.table.view != "public":
            return []
        return [inner for inner, outer in self.chart.outer.items() if outer == state]

    def public_names(self) -> Mapping[str, tuple[str, ...]]:
        """Each internal state's public state, then its sub-state if it has one."""
        if self.chart is None:
            return {}
        outer = self.chart.outer
        return {
            state: (outer[shown], shown) if outer else (shown,)
            for state, shown in self.chart.public.items()
            if shown is not None
        }


def select(
    drawable: Drawable, view: str = "internal", hadoop: str | None = None, diff: str | None = None
) -> Subject:
    if isinstance(drawable, str):
        subject = _machine(releases.machine_named(drawable), hadoop)
    elif hadoop is not None:
        raise YarnsmError("a Hadoop release goes with a machine's name, not a chart of your own")
    elif isinstance(drawable, Chart):
        subject = Subject(drawable.table, drawable)
    else:
        subject = Subject(drawable, CHARTS.get(drawable.machine))
    if view not in ("internal", subject.table.view):
        subject = _in_view(subject, view)
    if diff is None:
        return subject
    if subject.table.view != "internal":
        raise YarnsmError("releases can be compared in the internal view only")
    older = _machine(releases.machine_named(subject.table.machine), diff)
    return evolve(subject, older=older)


def _machine(machine: str, version: str | None) -> Subject:
    chart = CHARTS[machine]
    if version is None:
        return Subject(chart.table, chart)
    release = releases.nearest_release(version)
    table = releases.table(machine, release)
    # A release's table has no guards, so the chart stands in for it where they agree.
    agree = table.triples == chart.table.triples and {*table.events} == {*chart.table.events}
    return Subject(chart.table if agree else table, chart, release)


def _in_view(subject: Subject, view: str) -> Subject:
    chart, machine = subject.chart, subject.table.machine
    if chart is None or subject.table is not chart.table:
        what = f"{machine} in Hadoop {subject.release}" if subject.release else "a bare table"
        raise YarnsmError(f"{what} has only an internal view; the others come from today's chart")
    if view not in chart.views:
        raise YarnsmError(f"{machine} has no {view!r} view; use internal, {', '.join(chart.views)}")
    return Subject(chart.views[view], chart, subject.release)
