"""The whole cluster: what is stuck, delays, and machines that disagree."""

from datetime import datetime
from pathlib import Path

import pytest

from tests.replay.logs import (
    APP,
    CONTAINER,
    banner,
    found,
    log,
    moves,
    running_app,
    said,
    summary,
)
from yarnsm._text import in_words
from yarnsm.replay import Delay, replay

ACCEPTED = moves("app", "NEW NEW_SAVING SUBMITTED ACCEPTED")
SUCCEEDS = moves("app", "RUNNING FINISHED") + summary("FINISHED", "SUCCEEDED")
ON_RM = moves("container", "NEW ALLOCATED ACQUIRED RUNNING")
ON_NM = moves("nm-container", "NEW LOCALIZING SCHEDULED RUNNING")
LATER = log(said("Nothing happens"), hour=11)


class TestStuck:
    def test_until_the_last_line_of_any_kind(self, check):
        lines = log(ACCEPTED, moves("attempt", "NEW SUBMITTED SCHEDULED")) + LATER
        (stuck,) = check(lines).stuck
        assert (stuck.id, stuck.state, stuck.line, stuck.seconds) == (APP, "ACCEPTED", 3, 3599.998)
        assert check(lines, stuck_after=3600).stuck == ()

    def test_running_is_not_stuck(self, check):
        assert check(log(running_app(), ON_RM, moves("node", "NEW RUNNING")) + LATER).stuck == ()

    @pytest.mark.parametrize(
        "pause",
        [
            log(banner(), hour=11),
            log(banner(daemon="NodeManager"), hour=11) + LATER,
            log(said("Transitioning to standby state")) + LATER,
        ],
    )
    def test_not_while_its_daemon_is_away(self, check, pause):
        assert check(log(ACCEPTED) + pause).stuck == ()

    def test_a_container(self, check):
        assert [entry.id for entry in check(log(ON_NM[:1]) + LATER).stuck] == [CONTAINER]


def test_delays_are_ranked(check):
    lines = []
    for n in range(1, 101):
        start, saved, end = (line.replace("_0001", f"_{n:04}") for line in log(ACCEPTED))
        lines += [start, saved, end.replace(",002", f",{n:03}")]
    assert check(lines).delays == (Delay("accepted", 100, 0.05, 0.09, 0.099, 0.1),)


def test_every_stage_is_measured(clean):
    counts = {delay.stage: delay.count for delay in clean.delays}
    assert list(counts.values()) == [3, 4, 4, 4, 3, 7]


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0.0123, "12 ms"), (59.99, "1 min"), (90, "1 min 30 s"), (3599.9, "1 h"), (90000, "1 d 1 h")],
)
def test_lengths_of_time(seconds, words):
    assert in_words(seconds) == words


class TestMachinesThatDisagree:
    def test_running_with_no_registered_attempt(self, check):
        scheduled = moves("attempt", "NEW SUBMITTED SCHEDULED")
        result = check(log(ACCEPTED, scheduled, moves("app", "ACCEPTED RUNNING")))
        assert found(result) == [(6, "attempt-mismatch")]

    def test_running_with_a_container_but_no_attempt_at_all(self, check):
        master = [line.replace("000002", "000001") for line in ON_RM]
        result = check(log(banner(), ACCEPTED, master, moves("app", "ACCEPTED RUNNING")))
        assert found(result) == [(12, "attempt-mismatch")]

    def test_finished_after_a_failed_attempt(self, check):
        failed = moves("attempt", "RUNNING FINAL_SAVING FAILED")
        assert found(check(log(running_app(), failed, SUCCEEDS))) == [(7, "attempt-mismatch")]

    def test_a_container_outlives_its_application(self, check):
        lines = log(running_app(), ON_RM, SUCCEEDS)
        assert found(check(lines)) == []
        assert found(check(lines + LATER)) == [(7, "outlived")]
        late_end = log(moves("container", "RUNNING KILLED"), hour=11)
        assert found(check(lines + late_end)) == [(10, "outlived")]

    def test_on_a_nodemanager_that_was_told(self, check):
        told = moves("nm-app", "RUNNING FINISHING_CONTAINERS_WAIT")
        assert found(check(log(ON_NM, told) + LATER)) == [(3, "outlived")]

    @pytest.mark.parametrize(("hour", "lasts", "kinds"), [(15, 0, []), (5, 1, ["outlived"])])
    def test_on_one_that_was_not_whatever_its_clock(self, hour, lasts, kinds):
        Path("rm").write_text("\n".join([*log(running_app(), SUCCEEDS), ""]))
        nm = log(ON_NM, hour=hour) + log(said("Nothing happens"), hour=hour + lasts)
        Path("nm").write_text("\n".join([*nm, ""]))
        assert [finding.kind for finding in replay("rm", "nm").findings] == kinds


def test_applications_are_described(clean):
    failed = clean.applications[1]
    assert (failed.user, failed.queue, failed.name) == ("alice", "root.default", "daily-report")
    assert failed.start_time == datetime(2026, 12, 25, 11, 57, 42, 168000)
    assert failed.finish_time == datetime(2026, 12, 25, 11, 57, 45, 541000)


def test_the_number_of_partitions_changes_nothing(shared, monkeypatch):
    whole = replay(shared / "logs", jobs=1)
    monkeypatch.setattr("yarnsm.replay._run.logs._PARTITION", 200_000)
    assert replay(shared / "logs", jobs=1) == whole
