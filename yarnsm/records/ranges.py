"""The ranges of numbers that fields can hold."""

from __future__ import annotations

from typing import NamedTuple

from attrs import evolve

from yarnsm.records.resources import Resource


class Range(NamedTuple):
    least: int
    most: int

    def clamp(self, number: int) -> int:
        """Limit a value to the range. A sum may overflow though each of its terms fits."""
        least, most = self
        return most if number > most else least if number < least else number


INT32 = Range(-(2**31), 2**31 - 1)
UINT32 = Range(0, 2**32 - 1)
INT64 = Range(-(2**63), 2**63 - 1)
FLOAT = Range(-(2**128 - 2**104), 2**128 - 2**104)
TIME = Range(-62_135_510_400_000, 253_402_214_399_999)
"""The milliseconds that a datetime can hold in any zone: the years 1 to 9999, less a day."""


def clamped(total: Resource) -> Resource:
    """Return the resource with each amount limited to what its message can hold."""
    memory, vcores = INT64.clamp(total.memory), INT32.clamp(total.vcores)
    if memory == total.memory and vcores == total.vcores and not total.custom:
        return total
    custom = [evolve(entry, value=INT64.clamp(entry.value)) for entry in total.custom]
    return evolve(total, memory=memory, vcores=vcores, custom=custom)
