"""Comparing and rounding resources, by memory alone or by the dominant resource."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import starmap
from math import ceil, inf, nan
from typing import Any

from attrs import evolve

from yarnsm._floats import float32
from yarnsm.records import Resource
from yarnsm.records.resources import NOTHING, standard


class Calculator:
    """Hadoop's DefaultResourceCalculator. It counts memory, and its results have one core."""

    def rank(self, amount: Resource, total: Resource) -> Any:
        """Return a key by which amounts compare, in a cluster of the size `total`."""
        return amount.memory

    def by_rank(self, total: Resource) -> Callable[[Resource], Any]:
        return partial(self.rank, total=total)

    def exceeds(self, one: Resource, other: Resource, total: Resource) -> bool:
        return one.memory > other.memory

    def smaller(self, one: Resource, other: Resource, total: Resource) -> Resource:
        return other if self.exceeds(one, other, total) else one

    def larger(self, one: Resource, other: Resource, total: Resource) -> Resource:
        return other if self.exceeds(other, one, total) else one

    def fits(self, size: Resource, room: Resource) -> bool:
        return size.memory <= room.memory

    def is_some(self, amount: Resource) -> bool:
        return amount.memory > 0

    def how_many(self, size: Resource, room: Resource) -> int:
        return min((has // needs for needs, has in self._pairs(size, room) if needs), default=0)

    def ratio(self, part: Resource, whole: Resource) -> float:
        """Return the largest share that `part` has of any resource."""
        return float32(_share(part.memory, whole.memory))

    def divide(self, one: Resource, other: Resource, total: Resource) -> float:
        """Return how many times larger `one` is, by rank."""
        return self.ratio(one, other)

    def scale_up(self, amount: Resource, by: float, step: Resource) -> Resource:
        return self.each(lambda n, unit: _up(self._whole(n * by), unit), amount, step)

    def scale_down(self, amount: Resource, by: float, step: Resource) -> Resource:
        return self.each(lambda n, unit: _down(int(n * by), unit), amount, step)

    def round_up(self, amount: Resource, step: Resource) -> Resource:
        return self.each(_up, amount, step)

    def round_down(self, amount: Resource, step: Resource) -> Resource:
        return self.each(_down, amount, step)

    def divide_up(self, amount: Resource, by: float) -> Resource:
        return self.each(lambda n, _: ceil(float32(n / by)) if by else 0, amount, NOTHING)

    def each(self, compute: Callable[[int, int], int], one: Resource, other: Resource) -> Resource:
        memory = compute(one.memory, other.memory)
        return standard(memory, 1 if memory > 0 else 0)

    def _pairs(self, one: Resource, other: Resource) -> list[tuple[int, int]]:
        return [(one.memory, other.memory)]

    def _whole(self, number: float) -> int:
        return int(number + 0.5)


class DominantCalculator(Calculator):
    """Hadoop's DominantResourceCalculator. An amount is as large as its largest share."""

    def rank(self, amount: Resource, total: Resource) -> Any:
        if total.custom or not (total.memory and total.vcores):
            shares = [part / whole for part, whole in self._pairs(amount, total) if whole]
            return tuple(sorted(shares or amount.amounts().values(), reverse=True))
        memory, vcores = amount.memory / total.memory, amount.vcores / total.vcores
        return (memory, vcores) if memory > vcores else (vcores, memory)

    def exceeds(self, one: Resource, other: Resource, total: Resource) -> bool:
        return bool(self.rank(one, total) > self.rank(other, total))

    def fits(self, size: Resource, room: Resource) -> bool:
        return size.fits_in(room)

    def is_some(self, amount: Resource) -> bool:
        return any(number > 0 for number in amount.amounts().values())

    def ratio(self, part: Resource, whole: Resource) -> float:
        return float32(max(starmap(_share, self._pairs(part, whole))))

    def divide(self, one: Resource, other: Resource, total: Resource) -> float:
        part, whole = self.rank(one, total)[0], self.rank(other, total)[0]
        return float32(part / whole) if whole else inf if part else nan

    def each(self, compute: Callable[[int, int], int], one: Resource, other: Resource) -> Resource:
        memory, vcores = compute(one.memory, other.memory), compute(one.vcores, other.vcores)
        if not one.custom:
            return standard(memory, vcores)
        custom = [
            evolve(r, value=compute(r.value, other.amount(r.name, r.units))) for r in one.custom
        ]
        return Resource(memory, vcores, custom)

    def _pairs(self, one: Resource, other: Resource) -> list[tuple[int, int]]:
        units = {each.name: each.units for each in (*one.custom, *other.custom)}
        custom = ((one.amount(*kind), other.amount(*kind)) for kind in units.items())
        return [(one.memory, other.memory), (one.vcores, other.vcores), *custom]

    def _whole(self, number: float) -> int:
        return ceil(float32(number))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else inf if part else 0.0


def _up(number: int, step: int) -> int:
    return -(-number // step) * step if step else number


def _down(number: int, step: int) -> int:
    """Round toward zero, as Java does."""
    if not step:
        return number
    return number // step * step if number >= 0 else _up(number, step)
