"""What is measured in a run. Tallies add up, over runs and over processes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

import attrs
from attrs import define, field


@define
class Tally:
    outcomes: Counter[str] = field(factory=Counter)
    faults: Counter[str] = field(factory=Counter)
    races: Counter[str] = field(factory=Counter)
    moves: Counter[tuple[Hashable, ...]] = field(factory=Counter)
    """By machine, source, event, target, and where a wait in the target will lead."""
    master_waits: list[int] = field(factory=list)
    task_waits: list[int] = field(factory=list)
    turnarounds: list[int] = field(factory=list)
    used: Counter[str] = field(factory=Counter)
    offered: Counter[str] = field(factory=Counter)
    """With `used`: each resource's amount, summed over the heartbeats with a job in the system."""

    def add(self, other: Tally) -> None:
        for name in attrs.fields_dict(Tally):
            total = getattr(self, name)
            total += getattr(other, name)
            setattr(self, name, total)
