"""The caller's choices for one replay."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any

from attrs import evolve, field, frozen

from yarnsm import releases
from yarnsm.errors import YarnsmError
from yarnsm.machine import Chart
from yarnsm.machine.stock import StockChart, as_chart
from yarnsm.machine.views import VIEWS
from yarnsm.replay._records import Detail
from yarnsm.replay._selection import Selection
from yarnsm.replay.result import Finding

ANY_RELEASE = "any"
STUCK_AFTER = 600.0


AnyChart = Chart[Any, Any] | StockChart


def machine_of(chart: AnyChart) -> str:
    """Return the name under which a chart is replayed: its own, unless that is one of YARN's."""
    clashes = isinstance(chart, StockChart) and chart.name in releases.MACHINES
    return f"own-{chart.name}" if clashes else chart.name


def _by_machine(charts: Iterable[object] | Mapping[str, AnyChart]) -> Mapping[str, AnyChart]:
    found: dict[str, AnyChart] = {}
    for each in charts.values() if isinstance(charts, Mapping) else charts:  # as evolve gives
        if found.setdefault(machine_of(chart := as_chart(each)), chart) is not chart:
            raise YarnsmError(f"two charts were given for {chart.name}")
    return found


@frozen(kw_only=True)
class Options:
    hadoop: str | None = None
    machine: str | None = None
    view: str | None = None
    charts: Mapping[str, AnyChart] = field(default=(), converter=_by_machine)
    jobs: int | None = None
    stuck_after: float = STUCK_AFTER
    """The seconds after which a wait is a problem."""
    selection: Selection = field(factory=Selection)
    requested: Callable[[Detail], bool] | None = None
    """Picks the DEBUG events and the sizes that are read too. It must pickle."""
    on_finding: Callable[[Finding], None] | None = None
    """Hears each finding from a pipe as soon as it is known."""
    on_progress: Callable[[int, int], None] | None = None
    """Hears how many chunks of daemon logs have been read, and about how many there are."""

    def __attrs_post_init__(self) -> None:
        if self.machine is not None:
            object.__setattr__(self, "machine", self.machine_named(self.machine))
        if self.version is not None:
            releases.version_key(self.version)
        if self.view not in (None, *VIEWS):
            raise YarnsmError(f"no view is named {self.view!r}; use {', '.join(VIEWS)}")
        if self.jobs is not None and self.jobs < 1:
            raise YarnsmError(f"jobs must be 1 or more, not {self.jobs}")
        if not self.stuck_after >= 0:
            raise YarnsmError(f"stuck_after must be 0 or more seconds, not {self.stuck_after}")

    def for_workers(self) -> Options:
        """Return the same without the listeners, which stay in this process."""
        return evolve(self, on_finding=None, on_progress=None)

    def ending_at(self, end: datetime | None) -> Options:
        """Return the same, for logs that have been read and end at this time."""
        return evolve(self, selection=self.selection.ending_at(end))

    def machine_named(self, name: str) -> str:
        """Return one of the caller's own machines or of YARN's, in any letter case."""
        for machine in self.own_machines:
            if name.lower() in (machine.lower(), self.charts[machine].name.lower()):
                return machine
        try:
            return releases.machine_named(name)
        except YarnsmError:
            if not (own := ", ".join(self.own_machines)):
                raise
            raise YarnsmError(
                f"no machine is named {name!r}; to check it against {own}, give that as --machine"
            ) from None

    def derived(self, machine: str) -> Chart[Any, Any] | None:
        """Return the chart that stands in for one of YARN's, if one was given."""
        chart = self.charts.get(machine)
        return chart if isinstance(chart, Chart) else None

    @cached_property
    def own_machines(self) -> tuple[str, ...]:
        """The names of the charts that are not YARN's."""
        return tuple(name for name in self.charts if name not in releases.MACHINES)

    @property
    def version(self) -> str | None:
        """The one version that the caller named, if any."""
        return None if self.hadoop == ANY_RELEASE else self.hadoop
