import csv

import pytest

from yarnsm.releases._races import RACES, known_race

MACHINES = {
    "RMApp": "app",
    "RMAppAttempt": "attempt",
    "RMContainer": "container",
    "RMNode": "node",
    "NMContainer": "nm-container",
    "NMApplication": "nm-app",
}


def test_the_races_are_those_of_hadoops_tracker(shared):
    with (shared / "hadoop" / "known-races.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert {
        (f"YARN-{race.number}", race.machine, state, event, race.fixed_in)
        for race in RACES
        for events, states in (pair.split("@") for pair in race.pairs.split())
        for event in events.split(",")
        for state in states.split(",")
    } == {
        (r["jira"], MACHINES[r["machine"]], r["state"], r["event"], r["fixed_in"].replace(",", ""))
        for r in rows
    }
    for row in rows:
        assert row["jira"] in known_race(MACHINES[row["machine"]], row["state"], row["event"], None)


@pytest.mark.parametrize(
    ("version", "fixed"),
    [
        ("2.8.3", False),
        ("2.8.4", True),
        ("2.9.0", False),
        ("3.0.0-cdh6.3.2", False),
        ("3.3.6", True),
    ],
)
def test_a_fix_reaches_only_later_releases_of_its_lines(version, fixed):
    assert ("not expected" in known_race("app", "KILLED", "START", version)) == fixed


def test_an_unknown_pair_has_no_lead():
    assert known_race("app", "RUNNING", "START", None) is None
