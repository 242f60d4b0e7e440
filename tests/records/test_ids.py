import pickle
import subprocess
import sys
from itertools import pairwise

import pytest

from yarnsm.records import (
    ApplicationAttemptId,
    ApplicationId,
    ContainerId,
    ExitStatus,
    NodeId,
    RecordError,
    ReservationId,
)
from yarnsm.records.checks import check


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (ApplicationId, "application_1588267263836_0001"),
        (ApplicationId, "application_0_123456"),
        (ApplicationAttemptId, "appattempt_1588267263836_0001_000002"),
        (ApplicationAttemptId, "appattempt_1588267263836_0001_-000001"),
        (ContainerId, "container_1588267263836_0001_01_000001"),
        (ContainerId, "container_e07_1588267263836_0001_02_000003"),
        (ContainerId, "container_e123_1588267263836_10000_100_1234567"),
        (NodeId, "worker-1.example.org:8041"),
        (ReservationId, "reservation_1588267263836_0009"),
    ],
)
def test_ids_print_as_they_parse(kind, text):
    parsed = kind.parse(text)
    assert str(parsed) == text
    assert {pickle.loads(pickle.dumps(parsed)), kind.from_bytes(parsed.to_bytes())} == {parsed}


def test_the_epoch_lies_above_forty_bits():
    parsed = ContainerId.parse("container_e03_1_0001_01_000005")
    assert (parsed.id, parsed.epoch, parsed.sequence) == ((3 << 40) + 5, 3, 5)
    assert str(ContainerId.parse("container_e0_1_1_1_1")) == "container_1_0001_01_000001"


def test_ids_sort_by_number_not_by_text():
    ordered = [
        "9_9999_01_000002",
        "9_9999_01_1000000",
        "e01_9_9999_01_000001",
        "9_9999_02_000001",
        "9_10000_01_000001",
        "10_0001_01_000001",
    ]
    ids = [ContainerId.parse(f"container_{text}") for text in ordered]
    assert all(earlier < later for earlier, later in pairwise(ids))


@pytest.mark.parametrize(
    ("kind", "text", "complaint"),
    [
        (ApplicationId, "job_1_0001", "expected the form application_"),
        (ApplicationId, "application_1_0001_2", "expected the form"),
        (ApplicationId, "application_1_4294967296", "number is too large"),
        (ContainerId, "container_1_0001_01", "expected the form container_"),
        (ContainerId, "container_e9999999_1_0001_01_000001", "epoch is too large"),
        (NodeId, "worker", "host:8041"),
    ],
)
def test_a_malformed_id_says_what_is_wrong(kind, text, complaint):
    with pytest.raises(
        RecordError, match=f"'{text}' is not a valid {kind.__name__}: .*{complaint}"
    ):
        kind.parse(text)


def test_exit_statuses_have_names_and_meanings():
    assert ExitStatus(-103).name == "KILLED_EXCEEDED_VMEM"
    assert "physical memory" in ExitStatus.describe(-104)
    assert ExitStatus.describe(3) == "its process exited with code 3"


def test_looking_an_id_up_runs_no_python_code():
    id, called = ContainerId.parse("container_1_0001_01_000001"), []
    table = {id: "found"}
    sys.setprofile(lambda frame, event, _: event == "call" and called.append(frame.f_code.co_name))
    try:
        found = table[id]
    finally:
        sys.setprofile(None)
    assert (found, called) == ("found", [])


def test_an_id_from_another_process_is_the_same_key():
    code = "import pickle, yarnsm.records as r; print(pickle.dumps(r.NodeId('a', 1)).hex())"
    sent = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert pickle.loads(bytes.fromhex(sent.stdout)) in {NodeId("a", 1)}


def test_ids_of_two_kinds_are_neither_equal_nor_in_order():
    assert ApplicationId(1, 1) not in (ReservationId(1, 1), (1, 1), "application_1_0001")
    assert ApplicationId(1, 2) >= ApplicationId(1, 2) > ApplicationId(1, 1)
    with pytest.raises(TypeError):
        sorted([ApplicationId(1, 1), ReservationId(1, 2)])


def test_a_field_that_has_no_hash_is_named_by_the_check():
    with pytest.raises(RecordError, match=r"NodeId\.host"):
        check(NodeId(["a"], 1), NodeId)
