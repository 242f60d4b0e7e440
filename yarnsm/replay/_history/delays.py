"""Where the time goes between submitting an application and running its containers."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from math import ceil

from yarnsm.replay._check.lives import Life
from yarnsm.replay._records import Transition
from yarnsm.replay._times import seconds_between
from yarnsm.replay.result import Delay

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


_MEASURED = frozenset(machine for machine, _, _ in STAGES)


class Delays:
    """How often each stage took each time. Logs have milliseconds, so percentiles are exact."""

    def __init__(self) -> None:
        self._counts = {stage: Counter[float]() for stage, _ in STAGES.values()}

    def measure(self, lives: Iterable[Life]) -> None:
        for steps in (life.steps for life in lives if life.steps[0][3] in _MEASURED):
            entered: dict[str, Transition] = {}
            for step in steps:
                _, _, stamp, machine, _, source, target, _ = step
                stage, first_state = STAGES.get((machine, source, target), ("", ""))
                # An attempt that is recovered as LAUNCHED is not being launched.
                if (start := entered.get(first_state)) and start[5:7] != ("NEW", "LAUNCHED"):
                    self._note(stage, seconds_between(start.stamp, stamp))
                entered[target] = step

    def merge(self, other: Delays) -> None:
        for stage, counts in other._counts.items():
            self._counts[stage].update(counts)

    def results(self) -> Iterator[Delay]:
        for stage, counts in self._counts.items():
            if seconds := sorted(counts):
                up_to = list(accumulate(counts[each] for each in seconds))
                ranks = (ceil(up_to[-1] * percent / 100) for percent in (50, 90, 99, 100))
                yield Delay(
                    stage, up_to[-1], *(seconds[bisect_left(up_to, rank)] for rank in ranks)
                )

    def _note(self, stage: str, seconds: float | None) -> None:
        if seconds is not None:
            self._counts[stage][max(seconds, 0.0)] += 1
