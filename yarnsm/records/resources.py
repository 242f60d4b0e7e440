"""Amounts of memory, cores and custom resources, with units and arithmetic."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from attrs import evolve, field, frozen

from yarnsm.records.base import EMPTY, Record, record
from yarnsm.records.enums import ResourceType
from yarnsm.records.errors import RecordError
from yarnsm.records.quick_init import replace_init

MEMORY = "memory-mb"
VCORES = "vcores"

_UNITS: dict[str, Fraction] = {
    **{unit: Fraction(1000) ** n for n, unit in enumerate([*"pnum", "", *"kMGTP"], start=-4)},
    **{f"{unit}i": Fraction(1024) ** n for n, unit in enumerate("KMGTP", start=1)},
}
_AMOUNT = re.compile(r"(-?[0-9]{1,19})\s*([A-Za-z]*)")


def convert(value: int, units: str, to: str) -> int:
    """Return `value` in other units, rounded toward zero."""
    return value if units == to else int(value * unit_size(units) / unit_size(to))


def unit_size(units: str) -> Fraction:
    try:
        return _UNITS[units]
    except KeyError:
        known = ", ".join(filter(None, _UNITS))
        raise RecordError(f"unknown unit {units!r}; the units are {known}") from None


def parse_amount(amount: int | str) -> tuple[int, str]:
    """Return the number and unit of 4, "4" or "4Gi"."""
    match = _AMOUNT.fullmatch(str(amount).strip())
    if match is None:
        raise RecordError(f"{amount!r} is not a whole number with an optional unit, such as 4Gi")
    unit_size(match[2])
    return int(match[1]), match[2]


@record
class ResourceInformation(Record):
    name: str = field(metadata={"wire": "key"})
    value: int = 0
    units: str = ""
    type: ResourceType = ResourceType.COUNTABLE
    tags: Sequence[str] = ()
    attributes: Mapping[str, str] = EMPTY


def _custom(
    given: Mapping[str, int | str] | Sequence[ResourceInformation],
) -> tuple[ResourceInformation, ...]:
    if not given:
        return ()
    if isinstance(given, Mapping):
        if MEMORY in given or VCORES in given:
            raise RecordError(f"{MEMORY} and {VCORES} are not custom resources")
        given = [ResourceInformation(name, *parse_amount(given[name])) for name in given]
    # Hadoop's messages list the two standard resources again among the custom ones.
    return tuple(sorted((r for r in given if r.name not in (MEMORY, VCORES)), key=lambda r: r.name))


@frozen(eq=False, repr=False, weakref_slot=False)
class Resource(Record):
    """Amounts of memory, cores and custom resources. What is left out is zero.

    For example, `Resource(2048, 2, {"yarn.io/gpu": 1, "disk": "10Gi"})`.
    """

    memory: int = 0
    """In MiB."""
    vcores: int = field(default=0, metadata={"wire": "virtual_cores"})
    custom: Sequence[ResourceInformation] = field(
        default=(), converter=_custom, metadata={"wire": "resource_value_map", "writes": "entries"}
    )

    @property
    def entries(self) -> tuple[ResourceInformation, ...]:
        """Every resource, the two standard ones first."""
        memory = ResourceInformation(MEMORY, self.memory, "Mi")
        return memory, ResourceInformation(VCORES, self.vcores), *self.custom

    def amounts(self) -> dict[str, int]:
        """Return each resource's value, in its own units."""
        amounts = {MEMORY: self.memory, VCORES: self.vcores}
        for entry in self.custom:
            amounts[entry.name] = entry.value
        return amounts

    def amount(self, name: str, units: str | None = None) -> int:
        """Return how much there is of one resource, in these units or else its own."""
        for entry in self.entries:
            if entry.name == (MEMORY if name == "memory" else name):
                return entry.value if units is None else convert(entry.value, entry.units, units)
        return 0

    def fits_in(self, other: Resource) -> bool:
        """Return whether `other` has at least as much of every resource."""
        if self.memory > other.memory or self.vcores > other.vcores:
            return False
        if not (self.custom or other.custom):
            return True
        return all(spare.value >= 0 for spare in (other - self).custom)

    def maximum(self, other: Resource) -> Resource:
        """Return the larger amount of each resource."""
        return self._combine(max, other)

    def minimum(self, other: Resource) -> Resource:
        """Return the smaller amount of each resource."""
        return self._combine(min, other)

    def __add__(self, other: Resource) -> Resource:
        if not (self.custom or other.custom):
            return standard(self.memory + other.memory, self.vcores + other.vcores)
        return self._combine(operator.add, other)

    def __radd__(self, other: Literal[0]) -> Resource:
        return self if other == 0 else NotImplemented  # which is where `sum` starts

    def __sub__(self, other: Resource) -> Resource:
        if not (self.custom or other.custom):
            return standard(self.memory - other.memory, self.vcores - other.vcores)
        return self._combine(operator.sub, other)

    def __mul__(self, factor: float) -> Resource:
        if not self.custom:
            return standard(int(self.memory * factor), int(self.vcores * factor))
        custom = [evolve(entry, value=int(entry.value * factor)) for entry in self.custom]
        return Resource(int(self.memory * factor), int(self.vcores * factor), custom)

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Resource):
            return NotImplemented
        return self is other or self._sizes() == other._sizes()

    def __hash__(self) -> int:
        return hash(self._sizes())

    def __str__(self) -> str:
        custom = "".join(f", {r.name}: {r.value}{r.units}" for r in self.custom if r.value)
        return f"<memory:{self.memory}, vCores:{self.vcores}{custom}>"

    def __repr__(self) -> str:
        custom = {r.name: f"{r.value}{r.units}" if r.units else r.value for r in self.custom}
        return f"Resource({self.memory}, {self.vcores}{f', {custom}' if custom else ''})"

    def _sizes(self) -> tuple[object, ...]:
        if not self.custom:
            return self.memory, self.vcores
        custom = ((r.name, r.value * unit_size(r.units)) for r in self.custom if r.value)
        return self.memory, self.vcores, *custom

    def _combine(self, combine: Callable[[int, int], int], other: Resource) -> Resource:
        memory, vcores = combine(self.memory, other.memory), combine(self.vcores, other.vcores)
        if not (self.custom or other.custom):
            return standard(memory, vcores)
        # Of two units for one resource the smaller is kept, so that little is lost to rounding.
        by_size = sorted([*self.custom, *other.custom], key=lambda r: -unit_size(r.units))
        custom = [
            evolve(r, value=combine(self.amount(name, r.units), other.amount(name, r.units)))
            for name, r in {r.name: r for r in by_size}.items()
        ]
        return Resource(memory, vcores, custom)


replace_init(Resource)
NOTHING = Resource()

# A cluster's sums keep coming back to a few sizes, and finding one is quicker than making it.
standard = lru_cache(maxsize=4096, typed=True)(Resource)


@record
class ResourceUtilization(Record):
    pmem: int | None = None
    vmem: int | None = None
    cpu: float | None = None
    custom_resources: Mapping[str, float] = EMPTY


@record
class ResourceTypeInfo(Record):
    name: str
    units: str | None = None
    type: ResourceType | None = None
