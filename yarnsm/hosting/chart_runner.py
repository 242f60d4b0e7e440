"""A host for a chart of one's own, which needs nothing of YARN."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, Generic, cast

from yarnsm.engine.inputs import Add, Remove
from yarnsm.hosting.arguments import check_input
from yarnsm.hosting.clock import Clock, SystemClock
from yarnsm.hosting.driver import Driver
from yarnsm.hosting.logfile import LogTarget, open_log
from yarnsm.hosting.waiting import Transitions
from yarnsm.lifecycles import CHARTS
from yarnsm.lifecycles.context import require
from yarnsm.lifecycles.inputs import Input, RefusedError
from yarnsm.machine import Chart, ChartError, Event, Outcome
from yarnsm.machine.choices import Choices
from yarnsm.machine.model import EntityT
from yarnsm.records import RecordError, plain


class _AddMade(Add):
    """An Add whose entity can be had beforehand, since an observer's input waits its turn."""

    def make(self, chart: Chart[EntityT, Any]) -> EntityT:
        if "entity" not in vars(self):
            vars(self)["entity"] = entity = super().make(chart)
            entity.state = chart.initial
            entity.public_state = chart.shows(chart.initial) or chart.initial
        return cast("EntityT", vars(self)["entity"])


_AddMade.name = Add.name  # in the log


class ChartRunner(Generic[EntityT]):
    """Runs one chart: its entities, their history and timers, and an event log at `log`.

    It starts no thread: timers fire during calls. Any thread may call it.
    """

    def __init__(
        self,
        chart: Chart[EntityT, Any],
        *,
        log: LogTarget | None = None,
        clock: Clock | None = None,
        history: int = 32,
    ) -> None:
        if not isinstance(chart, Chart):
            raise TypeError(f"a ChartRunner runs a yarnsm Chart, not a {type(chart).__name__}")
        if chart.name in CHARTS:
            raise ChartError(
                f"{chart.name} is one of YARN's machines; give a chart of your own another name, "
                "or run a derived one in a MemoryHost or a ResourceManager"
            )
        self._logged = log is not None
        for event in chart.events if self._logged else ():
            try:
                plain.check_loadable(event)
            except RecordError as error:
                raise ChartError(
                    f"chart {chart.name!r} can't be logged: {error.within(event.__name__)}"
                ) from None
        self.chart = chart
        self._driver = Driver(
            None,
            clock or SystemClock(),
            [chart],
            open_log(log),
            {},
            on_invalid="raise",
            history=history,
        )
        self.engine = self._driver.engine
        """For observers. Never send to it directly."""
        self.entities = cast("Mapping[Hashable, EntityT]", self.engine.entities[chart.name])
        """By id, in the order in which they were added."""

    def add(self, id: str | int, **fields: Any) -> EntityT:
        """Create an entity in the initial state. `fields` are JSON values for its class."""
        if type(id) not in (str, int):
            raise TypeError(f"an id is a str or an int, not a {type(id).__name__}")
        with self._driver.call():
            self._check(Add(self.chart.name, id, fields))
            entity = (add := _AddMade(self.chart.name, id, fields)).make(self.chart)
            self._driver.send(add)
            return entity

    def remove(self, id: str | int) -> None:
        """Forget an entity, so that its id may be used again."""
        with self._driver.call():
            self._send(Remove(self.chart.name, id))

    def send(self, event: Event[EntityT]) -> Outcome | None:
        """Send an event, and return whether it was handled or ignored. An invalid one raises."""
        check_input(event)
        with self._driver.call():
            return self._send(event)

    def would_take(self, id: str | int) -> Choices:
        """Return the events that would do something now, each with the state that would follow."""
        with self._driver.call():
            return self.engine.would_take(self[id])

    def tick(self) -> float | None:
        """Fire the timers that are due, and return the seconds until the next, if there is one."""
        with self._driver.call():
            return self._driver.seconds_until_due()

    def transitions(self) -> Transitions:
        """Return an async stream of every change of state from now on. Timers fire meanwhile."""
        return Transitions(self.engine, self.tick)

    def __getitem__(self, id: str | int) -> EntityT:
        """Return the entity with this id."""
        with self._driver.call():
            return require(self.entities, self.chart.name, id)

    def __contains__(self, id: object) -> bool:
        """Return whether an entity has this id."""
        return id in self.entities

    def _send(self, input: Input) -> Outcome | None:
        self._check(input)
        return self._driver.send(input)

    def _check(self, input: Input) -> None:
        if self._logged and type(input) in (Add, Remove, *self.chart.events):
            try:
                plain.check_round_trip(input)
            except RecordError as error:
                raise RefusedError(
                    f"the log can't hold this: {error.within(type(input).__name__)}"
                ) from None
