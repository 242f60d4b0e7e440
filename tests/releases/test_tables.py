import json
from pathlib import Path

import pytest

from yarnsm import releases
from yarnsm.errors import YarnsmError

RECORDED = Path(__file__).parents[1] / "hadoop" / "recorded" / "tables"


def assert_packed(folder):
    files = sorted(folder.glob("*.json"))
    assert files
    for dump in (json.loads(file.read_text()) for file in files):
        for release in dump["releases"]:
            assert release in releases.releases()
            for machine, hadoop_name in releases.MACHINES.items():
                ours, theirs = releases.table(machine, release), dump["machines"][hadoop_name]
                assert ours.initial == theirs["initial"]
                assert set(ours.states) == set(theirs["states"])
                assert set(ours.events) == set(theirs["events"])
                arcs = {(a["from"], a["event"], to) for a in theirs["arcs"] for to in a["to"]}
                assert ours.triples == arcs


def test_new_releases_equal_the_dumps():
    assert_packed(RECORDED)


def test_old_releases_equal_the_reference_tables(shared):
    assert_packed(shared / "hadoop" / "tables")


@pytest.mark.parametrize(
    ("version", "nearest"),
    [
        ("3.3.6", "3.3.6"),
        ("2.7.3-amzn-6", "2.7.3"),
        ("3.1.1.3.1.4.0-315", "3.1.1"),
        ("2.10.9", "2.10.2"),
        ("3.4", "3.4.0"),
        ("0.23.11", "2.2.0"),
        ("4.0.0", "3.5.0"),
    ],
)
def test_nearest_release(version, nearest):
    assert releases.nearest_release(version) == nearest


def test_no_version_means_every_release_at_once():
    assert {"REMOVING", "FINAL_SAVING"} <= set(releases.table("app").states)


def test_hadoop_class_names_name_machines():
    assert releases.machine_named("org.apache.RMAppAttemptImpl") == "attempt"
    assert releases.machine_named("ContainerImpl") == releases.machine_named("NM_CONTAINER")


def test_bad_names_say_what_is_wanted():
    with pytest.raises(YarnsmError, match="nm-container"):
        releases.machine_named("job")
    with pytest.raises(YarnsmError, match=r"such as 3\.3\.6"):
        releases.nearest_release("latest")
