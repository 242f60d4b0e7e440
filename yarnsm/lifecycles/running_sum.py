"""Sums of resources that change far more often than they are read."""

from __future__ import annotations

from typing import TypeVar

from yarnsm.records.resources import NOTHING, Resource, standard

C = TypeVar("C", bound=type)


class RunningSum:
    """Keeps memory and cores as integers, and makes a Resource only when asked."""

    __slots__ = ("_custom", "_memory", "_vcores")

    def __init__(self, start: Resource) -> None:
        self._memory, self._vcores = start.memory, start.vcores
        self._custom = Resource(0, 0, start.custom) if start.custom else NOTHING

    def add(self, size: Resource, times: int) -> None:
        """Add a size so many times; -1 takes it away."""
        self._memory += size.memory * times
        self._vcores += size.vcores * times
        if size.custom:
            self._custom += Resource(0, 0, size.custom) * times

    def total(self) -> Resource:
        if self._custom is NOTHING:
            return standard(self._memory, self._vcores)
        return Resource(self._memory, self._vcores, self._custom.custom)

    def left_of(self, limit: Resource) -> Resource:
        """Return the limit less the total."""
        if self._custom is NOTHING and not limit.custom:
            return standard(limit.memory - self._memory, limit.vcores - self._vcores)
        return limit - self.total()


def sums_used(cls: C) -> C:
    """Hold an attrs class's field `used` as the RunningSum `_used`. It reads as a Resource."""
    slot = vars(cls)["used"]
    as_resource = property(
        lambda self: self._used.total(), lambda self, used: slot.__set__(self, RunningSum(used))
    )
    for name, descriptor in ("_used", slot), ("used", as_resource):
        setattr(cls, name, descriptor)
    return cls
