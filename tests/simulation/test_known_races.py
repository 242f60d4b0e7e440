"""Without the rows that a fix added to Hadoop's tables, the simulator finds the bug again."""

import csv

import pytest

from yarnsm import CHARTS
from yarnsm.simulation import simulate

pytestmark = pytest.mark.slow

# The rows that each fix added, and the faults to look with. All faults find them too, more slowly.
FIXES = {
    "YARN-63": ("node", "UNHEALTHY: DECOMMISSION EXPIRE REBOOTING", "node-unhealthy,decommission"),
    "YARN-75": ("container", "RUNNING: RELEASED", "none"),
    "YARN-212": ("nm-app", "INITING: APPLICATION_CONTAINER_FINISHED", "delay,preemption"),
    "YARN-295": ("attempt", "ALLOCATED: CONTAINER_FINISHED", "delay,preemption"),
    "YARN-345": ("nm-app", "FINISHING_CONTAINERS_WAIT: FINISH_APPLICATION", "delay,kill"),
    "YARN-820": ("nm-container", "DONE: RESOURCE_FAILED", "delay,preemption,localization-failure"),
    "YARN-933": ("attempt", "FINAL_SAVING: LAUNCHED LAUNCH_FAILED", "kill,slow-store"),
    "YARN-1416": ("attempt", "FINAL_SAVING: ATTEMPT_NEW_SAVED", "failed-attempt,slow-store"),
    "YARN-1816": ("app", "ACCEPTED: ATTEMPT_FINISHED", "rm-restart,store-failure"),
    "YARN-2416": ("attempt", "ALLOCATED: REGISTERED", "delay"),
    "YARN-2856": ("app", "ACCEPTED: ATTEMPT_KILLED", "rm-restart,slow-store,kill"),
    "YARN-6948": ("attempt", "FINAL_SAVING: ATTEMPT_ADDED", "failed-attempt,delay,slow-store"),
    "YARN-9194": ("attempt", "FAILED: REGISTERED LAUNCH_FAILED", "preemption,delay,loss"),
}
HADOOPS_NAMES = {
    "app": "RMApp",
    "attempt": "RMAppAttempt",
    "container": "RMContainer",
    "node": "RMNode",
    "nm-app": "NMApplication",
    "nm-container": "NMContainer",
}


def rows_of(jira):
    machine, rows, _ = FIXES[jira]
    state, events = rows.split(": ")
    return machine, state, events.split()


def chart_before(jira):
    machine, state, events = rows_of(jira)
    chart = CHARTS[machine]
    (source,) = (each for each in chart.states if each == state)
    return chart.derive(remove={source: [each for each in chart.events if each.name in events]})


@pytest.mark.parametrize("jira", FIXES)
def test_a_known_race_is_found_again_with_a_short_trace(jira):
    machine, state, events = rows_of(jira)
    failure = simulate(runs=500, faults=FIXES[jira][2], charts=[chart_before(jira)]).failure
    assert failure.invariant == "no event is invalid"
    assert failure.message.startswith(f"{machine} ")
    assert any(failure.message.endswith(f"{event} invalid in {state}") for event in events)
    assert any(f"invalid in {state}" in line for line in failure.trace)
    assert len(failure.trace) <= 16


def test_the_rows_are_those_of_hadoops_tracker(shared):
    with (shared / "hadoop" / "known-races.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        known = {(row["jira"], row["machine"], row["state"], row["event"]) for row in rows}
    for jira in FIXES:
        machine, state, events = rows_of(jira)
        assert {(jira, HADOOPS_NAMES[machine], state, event) for event in events} <= known
