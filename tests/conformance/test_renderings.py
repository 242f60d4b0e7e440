"""From Hadoop's report, we make what Hadoop's REST API and `yarn` command made of it."""

import json

import pytest

from tests.conformance import recordings
from tests.conformance.player import parse_reply
from tests.conformance.scenarios.renderings import SCENARIO
from tests.conformance.steps.ids import CLUSTER
from yarnsm import records
from yarnsm.reports import to_rest, to_text

RUN = recordings.load("renderings")["renderings"]

BEYOND_A_REPORT = {
    records.ApplicationReport: {
        "elapsedTime",
        "amContainerLogs",
        "amHostHttpAddress",
        "masterNodeId",
        "preemptedResourceMB",
        "preemptedResourceVCores",
        "numNonAMContainerPreempted",
        "numAMContainerPreempted",
        "resourceRequests",
        "resourceInfo",
    },
    records.ApplicationAttemptReport: {
        "nodeHttpAddress",
        "nodeId",
        "logsLink",
        "blacklistedNodes",
        "nodesBlacklistedBySystem",
        "exportPorts",
    },
    records.ContainerReport: {"elapsedTime"},
    records.NodeReport: {
        "version",
        "numRunningOpportContainers",
        "usedMemoryOpportGB",
        "usedVirtualCoresOpport",
        "numQueuedContainers",
        "allocationTags",
    },
}
"""The REST keys that can't be told from the report alone."""


def steps_of(verb):
    steps = enumerate(RUN.scenario.steps)
    return [pytest.param(i, id=f"{i}-{step.args[0]}") for i, step in steps if step.verb == verb]


def reports_around(index):
    """The reports just before and after. A live application's resource-seconds may move on."""
    return [
        report_at(neighbour, RUN.scenario.steps[index].args[0])
        for neighbour in (index - 1, index + 1)
    ]


def report_at(index, subject):
    [(_, message)] = parse_reply(RUN.scenario.steps[index].call(), RUN.answers[index]).ListFields()
    if RUN.scenario.steps[index].verb == "list_nodes":
        [message] = (node for node in message if node.nodeId.host in subject)
    return getattr(records, message.DESCRIPTOR.name.removesuffix("Proto")).from_proto(message)


def unwrap(body):
    match body:
        case {"app": inner} | {"node": inner} | {"container": inner}:
            return inner
        case {"appAttempts": {"appAttempt": [inner] | inner}}:
            return inner
    return body


def test_the_recording_is_of_this_scenario():
    assert RUN.scenario == SCENARIO


@pytest.mark.parametrize("index", steps_of("yarn"))
def test_text_is_what_the_yarn_command_prints(index):
    printed = RUN.answers[index].text.rstrip("\n")
    before, after = (to_text(report).rstrip("\n") for report in reports_around(index))
    assert printed == (after if after == printed else before)


@pytest.mark.parametrize("index", steps_of("rest"))
def test_json_is_what_the_rest_api_sends(index):
    reports = reports_around(index)
    sent = unwrap(json.loads(RUN.answers[index].text))
    before, after = map(to_rest, reports)
    for key in BEYOND_A_REPORT[type(reports[0])] - before.keys():
        sent.pop(key, None)
    if "clusterId" in sent:  # the time at which the daemon started
        sent["clusterId"] = CLUSTER
    assert sent == (after if after == sent else before)
