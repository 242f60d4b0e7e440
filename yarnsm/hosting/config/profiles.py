"""Named sizes of container, from a resource-profiles.json."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from attrs import evolve, frozen

from yarnsm.hosting.config.files import Configuration, PathLike, read_text
from yarnsm.hosting.config.resource_types import ResourceTypes
from yarnsm.hosting.config.site import load_settings
from yarnsm.hosting.errors import FeatureNotEnabledError, UnknownProfileError
from yarnsm.lifecycles.settings import Settings, SettingsError
from yarnsm.records import RecordError, Resource, ResourceInformation
from yarnsm.records.resources import MEMORY, VCORES, parse_amount

_KEY = "yarn.resourcemanager.resource-profiles"


@frozen
class ResourceProfiles:
    """Named sizes of container. With no `profiles` the feature is off, as by default in Hadoop."""

    profiles: Mapping[str, Resource] | None = None
    types: ResourceTypes | None = None

    @classmethod
    def load(cls, path: PathLike, types: ResourceTypes | None = None) -> Self:
        """Read the profiles in a resource-profiles.json.

        `default` is required. `minimum` and `maximum` come from `types`, not from the file.
        """
        known = types or ResourceTypes.of(Settings())
        try:
            profiles = _profiles(_parse(read_text(Path(path))), known)
        except RecordError as error:
            raise SettingsError(f"{path}: {error}") from None
        return cls(profiles, types).within(known)

    @classmethod
    def from_site(cls, site: PathLike) -> Self:
        """Read the profiles that a yarn-site.xml asks for, from the files that lie beside it."""
        folder, configuration = Path(site).parent, Configuration(site)
        sources = [path for path in (Path(site), folder / "resource-types.xml") if path.exists()]
        types = ResourceTypes.load(*sources, settings=load_settings(site))
        if not configuration.get_bool(f"{_KEY}.enabled"):
            return cls(types=types)
        name = configuration.get(f"{_KEY}.source-file") or "resource-profiles.json"
        return cls.load(folder / name, types)

    def within(self, types: ResourceTypes) -> Self:
        """Return these profiles with the `minimum` and `maximum` of these types."""
        bounds = {"minimum": types.minimum, "maximum": types.maximum}
        return self if self.profiles is None else evolve(self, profiles={**self.profiles, **bounds})

    @property
    def enabled(self) -> bool:
        """Whether the feature is on."""
        return self.profiles is not None

    def all(self) -> Mapping[str, Resource]:
        """Return every profile by name, or raise FeatureNotEnabledError if the feature is off."""
        if self.profiles is None:
            raise FeatureNotEnabledError(f"Resource profile is not enabled; see {_KEY}.enabled")
        return self.profiles

    def get(self, name: str) -> Resource:
        """Return the profile with this name, or raise UnknownProfileError."""
        if name not in (profiles := self.all()):
            known = ", ".join(sorted(profiles))
            raise UnknownProfileError(f"Resource profile {name!r} not found; there are {known}")
        return profiles[name]

    def resolve(self, name: str = "default", overrides: Resource | None = None) -> Resource:
        """Return a profile, with each amount of `overrides` above zero in place of its own."""
        base, overrides = self.get(name), overrides or Resource()
        custom = {e.name: e for e in (*base.custom, *(e for e in overrides.custom if e.value > 0))}
        return Resource(
            overrides.memory if overrides.memory > 0 else base.memory,
            overrides.vcores if overrides.vcores > 0 else base.vcores,
            list(custom.values()),
        )


def _parse(text: str) -> object:
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except (json.JSONDecodeError, RecursionError) as error:
        raise RecordError(f"not valid JSON: {error}") from None


def _profiles(data: object, types: ResourceTypes) -> dict[str, Resource]:
    if not isinstance(data, dict):
        raise RecordError("expected one object, from profile names to their resources")
    for name in ("", "minimum", "maximum"):
        if name in data:
            why = "is computed from the allocation limits" if name else "needs a name"
            raise RecordError(f"profile {name!r} {why}, and must not be in this file")
    # As in Hadoop, an entry that is not an object is taken for a comment.
    profiles = {
        n: _profile(n, entry, types) for n, entry in data.items() if isinstance(entry, dict)
    }
    if "default" not in profiles:
        raise RecordError("profile 'default' is required")
    return profiles


def _profile(name: str, entry: dict[str, object], types: ResourceTypes) -> Resource:
    known = {info.name: info for info in types.maximum.entries}
    if missing := [resource for resource in (MEMORY, VCORES) if resource not in entry]:
        raise RecordError(f"must have {' and '.join(missing)}", f"profile {name!r}")
    amounts: dict[str, ResourceInformation] = {}
    for resource, amount in entry.items():
        place = f"profile {name!r}, {resource}"
        if resource not in known:
            raise RecordError(f"unknown resource type; there are {', '.join(known)}", place)
        try:
            value, units = parse_amount(str(amount))
        except RecordError as error:
            raise error.within(place) from None
        if not 0 <= value < (2**31 if resource == VCORES else 2**63):
            raise RecordError(f"{value} is negative, or too large for Hadoop", place)
        amounts[resource] = evolve(known[resource], value=value, units=units)
    # Hadoop drops a unit on these two without converting: "2Gi" of memory is 2 MB there.
    for resource in (MEMORY, VCORES):
        if amounts[resource].units not in ("", known[resource].units):
            value, units = amounts[resource].value, amounts[resource].units
            message = f"profile {name!r}: as in Hadoop, {value}{units} of {resource} means {value}"
            warnings.warn(message, stacklevel=1)
    return Resource(amounts[MEMORY].value, amounts[VCORES].value, list(amounts.values()))
