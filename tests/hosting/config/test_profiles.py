"""resource-types.xml and resource-profiles.json."""

import json

import pytest

from yarnsm.hosting import (
    FeatureNotEnabledError,
    ResourceProfiles,
    ResourceTypes,
    UnknownProfileError,
)
from yarnsm.lifecycles.settings import Settings, SettingsError
from yarnsm.records import Resource

TYPES = "yarn.resource-types"
PROFILES = "yarn.resourcemanager.resource-profiles"
DEFAULT = {"memory-mb": 2048, "vcores": 2}
FIVE = {"resource1": "G", "resource2": "m", "resource3": "G", "yarn.io/gpu": ""}


@pytest.fixture
def load(tmp_path, write):
    def load(profiles):
        text = profiles if isinstance(profiles, str) else json.dumps(profiles)
        (tmp_path / "profiles.json").write_text(text)
        types = ResourceTypes.load(write({TYPES: "disk,yarn.io/gpu", f"{TYPES}.disk.units": "Mi"}))
        return ResourceProfiles.load(tmp_path / "profiles.json", types)

    return load


@pytest.mark.parametrize(
    ("number", "units"),
    [
        (1, {}),
        (2, {"resource1": "G"}),
        (3, {"resource2": ""}),
        (4, {"resource1": "G", "resource2": "m", "yarn.io/gpu": ""}),
        (5, {**FIVE, "yarn.io/test-volume": "G"}),
        (6, {**FIVE, "yarn.io/test-volume": "G"}),
    ],
)
def test_hadoops_resource_types(shared, number, units):
    types = ResourceTypes.load(shared / f"config/resource-types/resource-types-{number}.xml")
    described = {each.name: each.units for each in types.describe()}
    assert described == {"memory-mb": "Mi", "vcores": "", **units}
    assert types.minimum == Resource(1024, 1)
    assert list(types.maximum.amounts().values()) == [8192, 4, *[2**63 - 1] * len(units)]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("1", "redefines 'memory-mb'"),
        ("2", "resource2.units has an unknown unit 'Az'"),
        ("3", "names 'resource1' twice"),
        ("4", "redefines 'memory'"),
        ("redefine-fpga-unit", "fpga.units must be empty"),
        ("redefine-gpu-unit", "gpu.units must be empty"),
    ],
)
def test_hadoops_bad_resource_types(shared, name, words):
    with pytest.raises(SettingsError, match=rf"error-{name}\.xml: .*{words}"):
        ResourceTypes.load(shared / f"config/resource-types/resource-types-error-{name}.xml")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        (TYPES, "1st"),
        (TYPES, "a b"),
        (f"{TYPES}.disk.type", "BOOLEAN"),
        (f"{TYPES}.disk.minimum-allocation", -5),
        (f"{TYPES}.disk.maximum-allocation", "4G"),
        (f"{TYPES}.vcores.minimum-allocation", 0),
        (f"{TYPES}.vcores.minimum-allocation", 5),
        (f"{TYPES}.memory-mb.maximum-allocation", 512),
    ],
)
def test_a_bad_resource_type_names_its_key(write, key, value):
    with pytest.raises(SettingsError, match=rf"yarn-site\.xml: {key} "):
        ResourceTypes.load(write({TYPES: "disk", key: value}))


def test_a_types_own_limit_comes_before_the_schedulers(write):
    limits = {"memory-mb.maximum": 2048, "vcores.maximum": -1, "disk.minimum": 1, "disk.maximum": 9}
    path = write({TYPES: "disk"}, {f"{TYPES}.{k}-allocation": v for k, v in limits.items()})
    assert ResourceTypes.load(path, settings=Settings(maximum_vcores=16)) == ResourceTypes(
        Resource(1024, 1, {"disk": 1}), Resource(2048, 16, {"disk": 9})
    )


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("sample-profiles-1", {}),
        ("sample-profiles-2", {"small": (1024, 1), "medium": (2048, 1), "large": (4096, 4)}),
        ("resource-profiles", {"http": (2048, 2)}),
    ],
)
def test_hadoops_profiles(shared, name, others):
    sizes = {"default": (2048, 2), "minimum": (1024, 1), "maximum": (8192, 4), **others}
    profiles = ResourceProfiles.load(shared / f"config/resource-profiles/{name}.json")
    assert profiles.all() == {name: Resource(*size) for name, size in sizes.items()}


@pytest.mark.parametrize(
    ("number", "words"), [(1, "not valid JSON.* line"), (2, "'minimum' is comp"), (3, "'maximum'")]
)
def test_hadoops_illegal_profiles(shared, number, words):
    with pytest.raises(SettingsError, match=rf"-{number}\.json: .*{words}"):
        ResourceProfiles.load(shared / f"config/resource-profiles/illegal-profiles-{number}.json")


@pytest.mark.parametrize(
    ("profiles", "words"),
    [
        ("", "not valid JSON"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
        ([DEFAULT], "expected one object"),
        ({"small": DEFAULT}, "'default' is required"),
        ({"default": DEFAULT, "": DEFAULT}, "needs a name"),
        ({"default": {"memory-mb": 1}}, "profile 'default'.*must have vcores"),
        ({"default": {**DEFAULT, "gpu": 1}}, "gpu.*unknown resource type.*yarn.io/gpu"),
        ({"default": {**DEFAULT, "disk": "4GB"}}, "disk.*unknown unit 'GB'"),
        ({"default": {**DEFAULT, "vcores": 1.5}}, "vcores.*not a whole number"),
        ({"default": {**DEFAULT, "vcores": True}}, "vcores.*not a whole number"),
        ({"default": {**DEFAULT, "vcores": -1}}, "vcores.*negative"),
        ({"default": {**DEFAULT, "vcores": 2**31}}, "vcores.*too large"),
        pytest.param(f'{{"default": {"9" * 5000}}}', "'default' is required", id="endless"),
    ],
)
def test_a_bad_profile_names_its_place(load, profiles, words):
    with pytest.raises(SettingsError, match=rf"profiles\.json: .*{words}"):
        load(profiles)


def test_what_is_not_an_object_is_a_comment(load):
    profiles = load({"_comment": ["free text"], "default": DEFAULT})
    assert sorted(profiles.all()) == ["default", "maximum", "minimum"]


def test_a_unit_on_memory_is_dropped_as_in_hadoop_but_not_in_silence(load):
    assert load({"default": {"memory-mb": "512Mi", "vcores": "2"}}).resolve() == Resource(512, 2)
    with pytest.warns(UserWarning, match="2Gi of memory-mb means 2"):
        assert load({"default": {**DEFAULT, "memory-mb": "2Gi"}}).resolve() == Resource(2, 2)


def test_only_an_override_above_zero_counts(load):
    profiles = load({"default": DEFAULT, "gpu": {**DEFAULT, "disk": "4Gi", "yarn.io/gpu": 1}})
    resolved = profiles.resolve("gpu", Resource(0, 3, {"disk": 0, "yarn.io/gpu": 2}))
    assert resolved == Resource(2048, 3, {"disk": "4096Mi", "yarn.io/gpu": 2})
    assert profiles.resolve(overrides=Resource(512, -1)) == Resource(512, 2)


def test_disabled_and_unknown_have_their_own_errors(load):
    with pytest.raises(UnknownProfileError, match="'huge' not found; there are default, max"):
        load({"default": DEFAULT}).get("huge")
    off = ResourceProfiles()
    for look_up in (off.all, off.resolve, lambda: off.get("huge")):
        with pytest.raises(FeatureNotEnabledError, match=f"{PROFILES}.enabled"):
            look_up()


def test_a_site_brings_the_files_beside_it(write, tmp_path):
    write({TYPES: "disk", f"{TYPES}.disk.maximum-allocation": 9}, name="resource-types.xml")
    site = {"yarn.scheduler.maximum-allocation-mb": 16384}
    off = ResourceProfiles.from_site(write(site))
    assert (off.enabled, off.types.maximum) == (False, Resource(16384, 4, {"disk": 9}))

    site[f"{PROFILES}.enabled"] = "true"
    with pytest.raises(SettingsError, match=r"resource-profiles\.json: No such file"):
        ResourceProfiles.from_site(write(site))
    (tmp_path / "sizes.json").write_text(json.dumps({"default": {**DEFAULT, "disk": 1}}))
    on = ResourceProfiles.from_site(write(site, {f"{PROFILES}.source-file": "sizes.json"}))
    assert (on.get("default").amount("disk"), on.get("maximum")) == (1, off.types.maximum)
