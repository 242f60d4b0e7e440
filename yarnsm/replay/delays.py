"""Where the time goes between submitting an application and running its containers."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator, Sequence
from math import ceil
from sys import intern

from yarnsm.replay.ids import owner_of
from yarnsm.replay.records import Transition
from yarnsm.replay.result import Delay
from yarnsm.replay.times import seconds_between

STAGES = {
    # The step that ends a stage: its name, and the state that an entity enters at its start.
    ("app", "SUBMITTED", "ACCEPTED"): ("accepted", "NEW_SAVING"),
    ("attempt", "SCHEDULED", "ALLOCATED_SAVING"): ("am-allocated", "SUBMITTED"),
    ("attempt", "ALLOCATED", "LAUNCHED"): ("am-launched", "ALLOCATED_SAVING"),
    ("attempt", "LAUNCHED", "RUNNING"): ("am-registered", "LAUNCHED"),
    ("nm-container", "LOCALIZING", "LOCALIZED"): ("localisation", "LOCALIZING"),
    ("nm-container", "LOCALIZING", "SCHEDULED"): ("localisation", "LOCALIZING"),
    ("nm-container", "LOCALIZED", "RUNNING"): ("launch", "LOCALIZED"),
    ("nm-container", "SCHEDULED", "RUNNING"): ("launch", "SCHEDULED"),
}


class Delays:
    """Every measurement with its application, at 16 bytes each, so percentiles are exact."""

    def __init__(self) -> None:
        self.seconds = {stage: array("d") for stage, _ in STAGES.values()}
        self.owners: dict[str, list[str]] = {stage: [] for stage in self.seconds}

    def measure(self, steps: Sequence[Transition]) -> None:
        """Take the stage that the last of an entity's steps ends, if it ends one."""
        last = steps[-1]
        stage, first_state = STAGES.get((last.machine, last.source, last.target), ("", ""))
        for step in reversed(steps):
            if step.target == first_state:
                # An attempt that is recovered as LAUNCHED is not being launched.
                recovered = step.source == "NEW" and first_state == "LAUNCHED"
                if not recovered and (took := seconds_between(step.stamp, last.stamp)) is not None:
                    self.seconds[stage].append(max(took, 0))
                    self.owners[stage].append(intern(owner_of(last.id)))
                return

    def results(self, selected: Callable[[str], bool] | None = None) -> Iterator[Delay]:
        for stage, seconds in self.seconds.items():
            pairs = zip(seconds, self.owners[stage], strict=True)
            if ranked := sorted((s for s, id in pairs if selected(id)) if selected else seconds):
                at = (ranked[ceil(len(ranked) * rank / 100) - 1] for rank in (50, 90, 99, 100))
                yield Delay(stage, len(ranked), *at)
