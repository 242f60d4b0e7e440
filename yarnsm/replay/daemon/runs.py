"""What the fold holds of one daemon, from one start to the next."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import define, field

from yarnsm.replay.records import History, Start, Uptime
from yarnsm.replay.rules import Rules


@define(eq=False)
class Run:
    start: Start | None
    version: str | None
    complete: bool
    """Whether every entity that it ever had should be in `histories`."""
    histories: dict[str, History] = field(factory=dict)
    twins: dict[str, list[History]] = field(factory=dict)
    """Where several NodeManagers' lines are mixed, the other lives of each application."""
    lanes: dict[str, Lane] = field(factory=dict)
    uptime: Uptime = field(factory=Uptime)

    def hear(self, stamp: str | None) -> None:
        if stamp and self.uptime.standby is None:
            self.uptime.last_heard = stamp

    def live(self) -> Iterator[History]:
        for history in self.histories.values():
            if (last := history.steps[-1]).target not in self.lanes[last.machine].resting:
                yield history


@define(eq=False)
class Lane:
    """What checking one machine's transitions needs, looked up once."""

    run: Run
    rules: Rules
    label: str
    resting: frozenset[str]
    """The states in which a history may end."""
