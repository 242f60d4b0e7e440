"""Select the table to draw, from a caller's chart, view and release."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import evolve, frozen

from yarnsm import releases
from yarnsm.errors import YarnsmError
from yarnsm.lifecycles import CHARTS
from yarnsm.machine import Arc, Chart, Table
from yarnsm.machine.stock import StockChart, as_chart

Drawable = str | Chart[Any, Any] | StockChart | Table


@frozen
class Subject:
    table: Table
    chart: Chart[Any, Any] | None
    """The table's chart or its nearest relative, which knows the public states."""
    release: str | None = None
    older: Subject | None = None
    """What to compare with."""
    own: bool = False
    """Whether it is a user's lifecycle, and not one of YARN's or derived from one."""

    @property
    def title(self) -> str:
        title = self.table.machine
        if not self.own:
            title += f" ({releases.MACHINES[title]})"
        if self.table.view != "internal":
            title += f", {self.table.view} view"
        if self.release:
            title += f" in Hadoop {self.release}"
        if self.older:
            title += f", compared with Hadoop {self.older.release}"
        return title

    def ends_after(self, arc: Arc) -> list[str]:
        """Return the states that follow the wait, for an arc into a waiting state."""
        rows = self.chart.rows.get(arc.source, ()) if self.chart else ()
        return [
            row.then
            for row in rows
            if row.then and row.target == arc.target and arc.event in (e.name for e in row.events)
        ]

    def nest(self, state: str) -> tuple[str, ...]:
        """Return the public states to draw around a state, outermost first."""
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
        """Map each internal state to its public state, then its sub-state if it has one."""
        if self.chart is None:
            return {}
        outer = self.chart.outer
        return {
            state: (outer[shown], shown) if outer else (shown,)
            for state, shown in self.chart.public.items()
            if shown is not None
        }


def select(
    drawable: object, view: str = "internal", hadoop: str | None = None, diff: str | None = None
) -> Subject:
    if isinstance(drawable, str):
        subject = _machine(releases.machine_named(drawable), hadoop)
    elif hadoop is not None:
        raise YarnsmError("a Hadoop release goes with a machine's name, not a chart of your own")
    elif isinstance(drawable, Table):
        chart = _yarns_chart(drawable)
        subject = Subject(drawable, chart, own=chart is None)
    else:
        subject = _chart(as_chart(drawable))
    if view not in ("internal", subject.table.view):
        subject = _in_view(subject, view)
    if diff is None:
        return subject
    if subject.table.view != "internal":
        raise YarnsmError("releases can be compared in the internal view only")
    try:
        machine = releases.machine_named(subject.table.machine)
    except YarnsmError:
        raise YarnsmError(f"Hadoop has no {subject.table.machine!r} to compare with") from None
    return evolve(subject, older=_machine(machine, diff))


def _chart(chart: Chart[Any, Any] | StockChart) -> Subject:
    if isinstance(chart, StockChart):
        return Subject(chart.table, None, own=True)
    is_yarns = chart.name in CHARTS and type(chart.initial) is type(CHARTS[chart.name].initial)
    return Subject(chart.table, chart, own=not is_yarns)


def _yarns_chart(table: Table) -> Chart[Any, Any] | None:
    """Return YARN's chart for a table, or None. A user's chart may have the same name."""
    if (chart := CHARTS.get(table.machine)) is None:
        return None
    if table.details:  # as a derived chart's table has, for its timeouts
        return chart if {*chart.table.states} <= {*table.states} else None
    starts = {each.initial for each in (chart.table, *chart.views.values())}
    return chart if table.initial in starts else None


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
        if subject.own:
            raise YarnsmError(f"{machine} has only an internal view")
        what = f"{machine} in Hadoop {subject.release}" if subject.release else "a bare table"
        raise YarnsmError(f"{what} has only an internal view; the others come from today's chart")
    if view not in chart.views:
        raise YarnsmError(f"{machine} has no {view!r} view; use internal, {', '.join(chart.views)}")
    return evolve(subject, table=chart.views[view])
