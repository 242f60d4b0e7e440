"""Hadoop's record classes read our bytes, and we read theirs."""

from collections.abc import Mapping

import attrs
import pytest

from tests.conformance import vectors
from yarnsm import records
from yarnsm.records.ids import Id

RECORDED = vectors.load()

GETTERS = {
    "ApplicationReport": {
        "state": "YarnApplicationState",
        "final_status": "FinalApplicationStatus",
        "usage": "ApplicationResourceUsageReport",
        "unmanaged_application": "UnmanagedApp",
        "app_timeouts": "ApplicationTimeouts",
    },
    "ApplicationResourceUsageReport": {
        "resource_seconds": "ResourceSecondsMap",
        "preempted_resource_seconds": "PreemptedResourceSecondsMap",
    },
    "ApplicationTimeout": {"application_timeout_type": "TimeoutType", "expire_time": "ExpiryTime"},
    "ApplicationAttemptReport": {"state": "YarnApplicationAttemptState"},
    "ContainerReport": {
        "state": "ContainerState",
        "exit_status": "ContainerExitStatus",
        "diagnostics": "DiagnosticsInfo",
        "resource": "AllocatedResource",
        "node_id": "AssignedNode",
    },
    "NMContainerStatus": {"resource": "AllocatedResource"},
    "NodeReport": {
        "state": "NodeState",
        "containers_utilization": "AggregatedContainersUtilization",
    },
    "ResourceUtilization": {"pmem": "PhysicalMemory", "vmem": "VirtualMemory"},
}
"""Java's name for a field, where it differs by more than letter case and underscores."""

pytestmark = pytest.mark.parametrize("name", vectors.VECTORS)


def test_hadoop_was_given_the_bytes_that_we_write_now(name):
    assert vectors.VECTORS[name].to_bytes().hex() == RECORDED[name]["given"]


def test_hadoops_getters_see_our_values(name):
    assert as_java_shows(vectors.VECTORS[name]) == comparable(RECORDED[name]["getters"])


def test_we_read_what_hadoops_setters_wrote(name):
    ours = vectors.VECTORS[name]
    theirs = type(ours).from_bytes(bytes.fromhex(RECORDED[name]["written"]))
    if isinstance(theirs, records.ApplicationReport):  # Java keeps tags in a hash set
        theirs = attrs.evolve(theirs, application_tags=sorted(theirs.application_tags))
    assert theirs == ours


def comparable(value):
    if isinstance(value, dict):
        return {key.lower(): comparable(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return sorted(map(comparable, value), key=repr)
    return value


def as_java_shows(value):
    match value:
        case records.ContainerState() | records.ContainerSubState():
            return value.name.partition("_")[2]
        case Id():
            return str(value)
        case bytes():
            return value.hex()
        case tuple():
            return comparable([as_java_shows(item) for item in value])
        case Mapping():
            return comparable({key: as_java_shows(item) for key, item in value.items()})
        case records.Resource():
            return {entry.name: f"{entry.value}{entry.units}" for entry in value.entries}
        case records.Record():
            return comparable(getters_of(value))
    return value


def getters_of(record):
    fields = attrs.asdict(record, recurse=False)
    del fields["unknown_fields"]
    if found := fields.pop("container_attributes", None):  # Java has a getter for each
        ips = tuple(found["IPS"].split(","))
        fields.update(host=found["HOST"], ips=ips, exposed_ports=found["PORTS"])
    renamed = GETTERS.get(type(record).__name__, {})
    return {
        renamed.get(name, name.replace("_", "")): as_java_shows(value)
        for name, value in fields.items()
    }
