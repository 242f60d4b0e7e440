"""Whose histories the page keeps. It is decided at first sight, before anything has gone wrong."""

from __future__ import annotations

from attrs import define, field

from yarnsm.replay.ids import owner_of

MOST_TIMELINES = 12_000
"""A node takes a place too, since in a bare log an id doesn't show what it names."""
MOST_ATTEMPTS = 20
CONTAINER_ALLOWANCES = ((10_000, 200), (25_000, 10))
"""Until the page has so many containers, an application may have so many. Then only masters."""


@define
class Family:
    """What is kept of one application."""

    ids: dict[str, None] = field(factory=dict)
    attempts: int = 0
    masters: int = 0
    containers: int = 0
    whole: bool = True


class Selection:
    def __init__(self) -> None:
        self.families: dict[str, Family] = {}
        self._containers = 0

    def admits(self, id: str) -> bool:
        """The answer for one id never changes, since allowances only shrink."""
        owner = owner_of(id)
        if (family := self.families.get(owner)) is None:
            if len(self.families) >= MOST_TIMELINES:
                return False
            family = self.families[owner] = Family({owner: None})
        if id not in family.ids:
            if not self._take_room(id, family):
                family.whole = False
                return False
            family.ids[id] = None
        return True

    def _take_room(self, id: str, family: Family) -> bool:
        if id.startswith("appattempt_"):
            family.attempts += 1
            return family.attempts <= MOST_ATTEMPTS
        if id.endswith("_000001"):  # an attempt's first container is as a rule its master
            family.masters += 1
            return family.masters <= MOST_ATTEMPTS
        allowances = (each for total, each in CONTAINER_ALLOWANCES if self._containers < total)
        if family.containers >= next(allowances, 0):
            return False
        family.containers += 1
        self._containers += 1
        return True
