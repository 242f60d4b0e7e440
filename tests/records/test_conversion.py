import functools
import json
from enum import Enum

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from yarnsm import protocol, records, wire
from yarnsm.records import (
    ApplicationId,
    ApplicationReport,
    ContainerId,
    ContainerLaunchContext,
    ContainerStatus,
    NodeId,
    Record,
    RecordError,
    Resource,
    proto,
)
from yarnsm.records.shapes import ListOf, MapOf, fields_of, is_message

EXPORTED = [getattr(module, name) for module in (records, protocol) for name in module.__all__]
RECORDS = [c for c in EXPORTED if isinstance(c, type) and issubclass(c, Record) and c is not Record]
NUMBERS = st.integers(0, 2**31 - 1)
LEAVES = {
    int: NUMBERS,
    bool: st.booleans(),
    float: st.sampled_from([0.0, 0.1, -2.5, 33.333332]),
    str: st.text(max_size=4),
    bytes: st.binary(max_size=4),
    NodeId: st.builds(NodeId, st.sampled_from(["a", "zoë.example"]), NUMBERS),
    Resource: st.builds(
        Resource, NUMBERS, NUMBERS, st.sampled_from([{}, {"yarn.io/gpu": 2, "disk": "7Gi"}])
    ),
    wire.PlacementConstraintProto: st.just(
        wire.PlacementConstraintProto(simpleConstraint={"scope": "node"})
    ),
    wire.PlacementConstraintMapEntryProto: st.just(
        wire.PlacementConstraintMapEntryProto(allocation_tags=["a"])
    ),
    wire.RejectedSchedulingRequestProto: st.just(
        wire.RejectedSchedulingRequestProto(reason=1, request={})
    ),
}


@functools.cache
def values(shape):
    if isinstance(shape, ListOf):
        return st.lists(values(shape.item), max_size=2)
    if isinstance(shape, MapOf):
        return st.dictionaries(values(shape.key), values(shape.value), max_size=2)
    if shape in LEAVES or is_message(shape):
        return LEAVES[shape]
    if issubclass(shape, Enum):
        return st.sampled_from(shape)
    fields = (f for f in fields_of(shape) if f.name not in ("unknown_fields", "child_queues"))
    return st.builds(
        shape,
        **{f.name: values(f.shape) | st.none() if f.optional else values(f.shape) for f in fields},
    )


@pytest.mark.parametrize("cls", RECORDS)
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_every_record_round_trips(cls, data):
    record = data.draw(values(cls))
    assert cls.from_bytes(record.to_bytes()) == record
    assert cls.from_dict(json.loads(json.dumps(record.to_dict()))) == record


@pytest.mark.parametrize(
    "name",
    [
        "ApplicationReport",
        "ApplicationAttemptReport",
        "ApplicationResourceUsageReport",
        "ContainerReport",
        "ContainerStatus",
        "NMContainerStatus",
        "NodeReport",
        "ApplicationSubmissionContext",
    ],
)
def test_a_report_has_every_field_of_its_message(name):
    cls = getattr(records, name)
    assert {field for _, field in proto.paired_fields(cls)} == set(
        proto.message_class(cls).DESCRIPTOR.fields
    )


def test_unset_is_not_the_default():
    assert not ContainerStatus().to_proto().HasField("exit_status")
    assert ContainerStatus.from_proto(wire.ContainerStatusProto()).exit_status is None
    assert (
        ContainerStatus.from_proto(wire.ContainerStatusProto(exit_status=-1000)).exit_status
        == -1000
    )
    node = NodeId("a", 1)
    for labels in (None, ()):
        request = protocol.RegisterNodeManagerRequest(node, Resource(), node_labels=labels)
        assert type(request).from_bytes(request.to_bytes()).node_labels == labels


def test_a_newer_hadoops_fields_and_enum_values_survive_at_any_depth():
    field_99, state_77 = b"\x9a\x06\x03new", b"\x40\x4d"
    message = ApplicationReport(ApplicationId(1, 2), "job").to_proto()
    message.applicationId.MergeFromString(field_99)
    message.MergeFromString(field_99 + state_77)
    report = ApplicationReport.from_proto(message)
    assert report.state is None
    assert report.to_proto() == message


def test_bytes_cut_anywhere_inside_a_field_name_it():
    data = ApplicationReport(ApplicationId(1, 2), "word count", diagnostics="x" * 50).to_bytes()
    with pytest.raises(RecordError, match=r"ApplicationReport\.diagnostics: cut short at byte 60"):
        ApplicationReport.from_bytes(data[:60])
    read = []
    for length in range(len(data)):
        try:
            read.append(ApplicationReport.from_bytes(data[:length]).name)
        except RecordError as error:
            assert "cut short" in str(error)  # noqa: PT017
    assert read == [None, None, "word count"]  # protobuf can't tell a cut between fields


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b'{"name": "json"}', "ApplicationReport.*byte 0"),
        (b"\x22\x02\xff\xfe", r"ApplicationReport\.name: the text is not UTF-8"),
        (
            b"\x0a\x00",
            r"ApplicationReport\.application_id\.cluster_timestamp: this field is required",
        ),
        (b"\x3a\x00", r"client_to_am_token\.identifier: this field is required"),
        (ContainerStatus(exit_status=1).to_bytes(), r"name: wrong type on the wire"),
    ],
)
def test_wrong_bytes_name_the_place(data, complaint):
    with pytest.raises(RecordError, match=complaint):
        ApplicationReport.from_bytes(data)


@given(st.binary(max_size=30))
def test_no_bytes_raise_anything_else(data):
    try:
        outcome = ApplicationReport.from_bytes(data)
    except RecordError as error:
        outcome = error
    assert "ApplicationReport" in f"{outcome!r}"


@pytest.mark.parametrize(
    ("record", "place"),
    [
        (ApplicationReport(rpc_port=2**40), "ApplicationReport.rpc_port"),
        (ApplicationReport(state="DONE"), "ApplicationReport.state"),
        (ContainerStatus(ApplicationId(1, 1)), "ContainerStatus.container_id"),
    ],
)
def test_a_value_that_the_wire_cannot_hold_names_its_field(record, place):
    with pytest.raises(RecordError, match=place):
        record.to_bytes()


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ({"exit_status": "1"}, "ContainerStatus.exit_status: expected int"),
        ({"state": "DONE"}, "one of C_NEW"),
        ({"colour": 1}, "colour: there is no such field"),
        ({"container_id": "x"}, f"container_id: 'x' is not a valid {ContainerId.__name__}"),
    ],
)
def test_a_bad_dict_names_its_field(data, complaint):
    with pytest.raises(RecordError, match=complaint):
        ContainerStatus.from_dict(data)


def test_a_record_does_not_share_the_collections_it_was_made_from():
    command, environment = ["a"], {"A": "1"}
    context = ContainerLaunchContext(command, environment)
    command.clear(), environment.clear()
    assert repr(context) == "ContainerLaunchContext(command=('a',), environment={'A': '1'})"
    with pytest.raises(RecordError, match="not the single string"):
        ContainerLaunchContext("echo hi")
