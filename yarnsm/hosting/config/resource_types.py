"""The kinds of resource that a cluster has, from a resource-types.xml."""

from __future__ import annotations

import re
from typing import Self

from attrs import frozen

from yarnsm.hosting.config.files import Configuration, PathLike
from yarnsm.lifecycles.settings import Settings
from yarnsm.records import (
    RecordError,
    Resource,
    ResourceInformation,
    ResourceType,
    ResourceTypeInfo,
)
from yarnsm.records.resources import MEMORY, VCORES, unit_size

_KEY = "yarn.resource-types"
_LABEL = r"[A-Za-z0-9](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_NAME = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*/)?[A-Za-z][A-Za-z0-9_.-]*")
_BUILT_IN = ("memory", MEMORY, VCORES)
_WITHOUT_UNITS = ("yarn.io/gpu", "yarn.io/fpga")
_UNLIMITED = 2**63 - 1


@frozen
class ResourceTypes:
    """The smallest and largest container, which between them name every type and its units."""

    minimum: Resource
    maximum: Resource

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Return the types and limits in these settings' minimum and maximum allocation."""
        return cls(settings.minimum_allocation, settings.maximum_allocation)

    @classmethod
    def load(cls, *paths: PathLike, settings: Settings | None = None) -> Self:
        """Read the types and their limits from files such as resource-types.xml.

        Limits that the files don't give for memory and cores come from `settings`.
        """
        configuration, base = Configuration(*paths), cls.of(settings or Settings())
        units = _units(configuration)

        def bound(which: str, standard: Resource, custom: int) -> Resource:
            def amount(name: str, default: int) -> int:
                given = configuration.get_int(key := f"{_KEY}.{name}.{which}-allocation")
                if given is None or given == -1:
                    return default
                if not (least := int(name in _BUILT_IN)) <= given <= _UNLIMITED:
                    raise configuration.error(key, f"must be from {least} to {_UNLIMITED}")
                return given

            entries = [ResourceInformation(n, amount(n, custom), unit) for n, unit in units.items()]
            return Resource(
                amount(MEMORY, standard.memory), amount(VCORES, standard.vcores), entries
            )

        types = cls(bound("minimum", base.minimum, 0), bound("maximum", base.maximum, _UNLIMITED))
        for least, most in zip(types.minimum.entries, types.maximum.entries, strict=True):
            if least.value > most.value:
                key = f"{_KEY}.{least.name}.maximum-allocation"
                if configuration.get(key) is None:
                    key = f"{_KEY}.{least.name}.minimum-allocation"
                problem = f"leaves the minimum, {least.value}, above the maximum, {most.value}"
                raise configuration.error(key, problem)
        return types

    def describe(self) -> list[ResourceTypeInfo]:
        """Return each type's name and units."""
        entries = self.maximum.entries
        return [
            ResourceTypeInfo(entry.name, entry.units, ResourceType.COUNTABLE) for entry in entries
        ]


def _units(configuration: Configuration) -> dict[str, str]:
    found = {}
    for name in configuration.get_list(_KEY):
        if name in _BUILT_IN:
            raise configuration.error(_KEY, f"redefines {name!r}, which is built in")
        if name in found:
            raise configuration.error(_KEY, f"names {name!r} twice")
        if len(name) > 300 or not _NAME.fullmatch(name):
            raise configuration.error(_KEY, f"has {name[:100]!r}, which is not a resource name")
        if configuration.get(kind_key := f"{_KEY}.{name}.type") not in (None, "COUNTABLE"):
            raise configuration.error(kind_key, "must be COUNTABLE")
        key = f"{_KEY}.{name}.units"
        found[name] = configuration.get(key) or ""
        if found[name] and name in _WITHOUT_UNITS:
            raise configuration.error(key, f"must be empty: {name} is counted in whole devices")
        try:
            unit_size(found[name])
        except RecordError as error:
            raise configuration.error(key, f"has an {error}") from None
    return found
