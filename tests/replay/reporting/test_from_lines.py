import json
from importlib import resources
from pathlib import Path

import pytest

from tests.replay.logs import APP, ATTEMPT, CONTAINER, NODE, banner, log, moves, record, running_app
from yarnsm import YarnsmError
from yarnsm.records import ApplicationId, ApplicationReport, Resource
from yarnsm.replay.reporting import report

TEN_O_CLOCK = 1_709_287_200_000
"""When the made-up logs begin, if they are in UTC."""
HOUR = 3_600_000


def saved(*parts, name="log", hour=10):
    Path(name).write_text("".join(f"{line}\n" for line in log(*parts, hour=hour)))
    return name


def summary(**fields):
    text = ",".join(f"{name}={value}" for name, value in fields.items())
    return [record("RMAppManager$ApplicationSummary", f"appId={APP},name=job,{text}")]


def finished(start=TEN_O_CLOCK, **fields):
    ending = {"state": "FINISHED", "finalStatus": "SUCCEEDED", "startTime": start, **fields}
    return [
        *running_app(),
        *moves("container", "NEW ALLOCATED ACQUIRED RUNNING COMPLETED"),
        *moves("app", "RUNNING FINAL_SAVING FINISHING FINISHED"),
        *summary(user="ann", queue="etl", **ending),
    ]


def test_what_the_log_does_not_show_stays_unset():
    expected = ApplicationReport(ApplicationId.parse(APP), state="RUNNING")
    assert report(APP, saved(running_app())) == expected


def test_the_summary_gives_the_rest():
    lines = finished(
        memorySeconds=70,
        vcoreSeconds=6,
        resourceSeconds=r"70 MB-seconds\, 6 vcore-seconds\, 2 yarn.io/gpu-seconds",
        applicationTags=r"a\,b",
        diagnostics=r"x\=1\nbecause",
    )
    told = report(APP, saved(lines))
    assert (told.name, told.user, told.queue) == ("job", "ann", "etl")
    assert (told.final_status, told.start_time) == ("SUCCEEDED", TEN_O_CLOCK)
    assert (told.application_tags, told.diagnostics) == (("a", "b"), "x=1\nbecause")
    assert told.usage.resource_seconds == {"memory-mb": 70, "vcores": 6, "yarn.io/gpu": 2}
    assert told.usage.preempted_memory_seconds is None


def test_numbers_that_fit_no_field_are_left_out():
    told = report(APP, saved(finished(start=10**30, memorySeconds="lots", finalStatus="MAYBE")))
    assert (told.start_time, told.usage.memory_seconds, told.final_status) == (None, None, None)
    assert ApplicationReport.from_bytes(told.to_bytes()) == told


@pytest.mark.parametrize("ahead", [0, 5.5, -8])
def test_a_summary_shows_the_zone_of_the_lines_around_it(ahead):
    start = TEN_O_CLOCK - int(ahead * HOUR)
    told = report(CONTAINER, saved(finished(start - 40)))
    assert (told.creation_time, told.finish_time) == (start + 4, start + 7)


@pytest.mark.parametrize(
    "lines",
    [finished()[:-1], finished(TEN_O_CLOCK + 420_000), finished(finishTime=TEN_O_CLOCK + HOUR)],
    ids=["no summary", "no zone fits", "the clocks went back"],
)
def test_without_a_zone_there_are_no_times(lines):
    assert report(CONTAINER, saved(lines)).creation_time is None


def test_a_time_with_a_zone_needs_no_summary():
    Path("a.csv").write_text(f"time,id,from,to\n2024-03-01T12:00:00+02:00,{APP},NEW,NEW_SAVING\n")
    assert report(APP, "a.csv").start_time == TEN_O_CLOCK


@pytest.mark.parametrize("at", ["2024-03-01 10:00:00,008", TEN_O_CLOCK - HOUR + 8])
def test_at_a_moment_only_what_was_already_true(at):
    then = report(APP, saved(finished(TEN_O_CLOCK - HOUR, finishTime=1, memorySeconds=5)), at=at)
    assert (then.state, then.name, then.user) == ("RUNNING", "job", "ann")
    assert (then.final_status, then.finish_time, then.usage) == (None, None, None)


@pytest.mark.parametrize(
    ("at", "cause"),
    [
        ("2024-03-01 09:00", "did not exist yet"),
        ("2024-03-01T10:00Z", "don't show their time zone"),
    ],
)
def test_moments_that_cannot_be_answered(at, cause):
    with pytest.raises(YarnsmError, match=cause):
        report(APP, saved(running_app()), at=at)


def test_a_bare_log_with_its_own_ids():
    Path("a.csv").write_text("id,from,to\netl,ACCEPTED,RUNNING\netl,RUNNING,KILLING\n")
    assert report("etl", "a.csv") == ApplicationReport(state="RUNNING")
    with pytest.raises(YarnsmError, match=r"a\.csv:2 has no time"):
        report("etl", "a.csv", at="2024-03-01")
    Path("b.csv").write_text("id,from,to\nx,C_RUNNING,C_COMPLETE\n")
    assert report("x", "b.csv", status=True).state == "C_COMPLETE"


def test_the_current_attempt_and_its_public_state():
    lines = moves("attempt", "NEW SUBMITTED SCHEDULED FINAL_SAVING")
    assert str(report(APP, saved(running_app(), lines)).current_application_attempt_id) == ATTEMPT
    assert report(ATTEMPT, "log").state == "SCHEDULED"


def test_an_ending_outranks_a_standby_with_a_fast_clock():
    ended = saved(banner(host="a"), moves("attempt", "NEW FINAL_SAVING KILLED"), name="a")
    stale = saved(banner(host="b"), moves("attempt", "NEW SUBMITTED"), name="b", hour=11)
    assert report(ATTEMPT, ended, stale).state == "KILLED"


def test_a_node_that_returned():
    saved(moves("node", "NEW RUNNING LOST"), moves("node", "NEW RUNNING"))
    assert report(NODE, "log").state == "RUNNING"
    assert report(NODE, "log", at="2024-03-01 10:00:00,001").state == "LOST"


def test_a_nodes_registration_gives_its_size_and_address():
    text = (
        "NodeManager from node w(cmPort: 8041 httpPort: 8042) registered with capability: "
        f"<memory:8, vCores:2>, assigned nodeId {NODE}"
    )
    told = report(NODE, saved([record("Tracker", text)], moves("node", "NEW RUNNING")))
    assert (told.http_address, told.capability) == ("worker-1.example.com:8042", Resource(8, 2))


def exited(code):
    return [record("Executor", f"Exit code from container {CONTAINER} is : {code}", "WARN")]


@pytest.mark.parametrize(
    ("states", "lines", "state", "exit_status"),
    [
        ("NEW LOCALIZING LOCALIZED", [], "C_RUNNING", None),
        ("RUNNING EXITED_WITH_SUCCESS DONE", [], "C_COMPLETE", 0),
        ("RUNNING EXITED_WITH_FAILURE DONE", exited(13), "C_COMPLETE", 13),
        ("RUNNING KILLING CONTAINER_CLEANEDUP_AFTER_KILL DONE", exited(143), "C_COMPLETE", None),
    ],
)
def test_a_containers_status(states, lines, state, exit_status):
    told = report(CONTAINER, saved(lines, moves("nm-container", states)))
    assert (told.state, told.exit_status) == (state, exit_status)


def test_a_last_attempt_has_its_applications_reason():
    sample = resources.files("yarnsm") / "sample"
    first, last = (report(f"appattempt_1798199853633_0002_00000{n}", sample) for n in (1, 2))
    assert first.diagnostics is None
    assert last.diagnostics.startswith(f"AM Container for {last.application_attempt_id} exited")


def test_real_applications_end_as_their_summaries_say(shared):
    for folder, expected in json.loads((shared / "logs" / "expected.json").read_text()).items():
        one_of_each = {tuple(outcome): id for id, outcome in expected["outcomes"].items()}
        for outcome, id in one_of_each.items():
            told = report(id, shared / "logs" / folder)
            assert (told.state, told.final_status) == outcome
            assert told.start_time < told.finish_time
            assert ApplicationReport.from_bytes(told.to_bytes()) == told


def over_limit(kind):
    text = f"Container [pid=7,containerID={CONTAINER}] is running beyond {kind} memory limits."
    return [record("ContainersMonitorImpl", text, "WARN")]


STOPPED = [record("ContainerManagerImpl", f"Stopping container with container Id: {CONTAINER}")]


@pytest.mark.parametrize(
    ("version", "before", "after", "exit_status"),
    [
        ("2.8.5", over_limit("virtual"), STOPPED, -103),
        ("2.8.5", over_limit("physical") + STOPPED, [], -104),
        ("2.8.5", STOPPED, [], -105),
        ("2.8.5", [], STOPPED, None),
        ("2.2.0", over_limit("virtual"), [], None),
    ],
)
def test_a_kill_has_the_status_of_its_first_reason(version, before, after, exit_status):
    start = banner(version, "NodeManager") + moves("nm-container", "NEW LOCALIZED RUNNING")
    kill = moves("nm-container", "RUNNING KILLING")
    assert report(CONTAINER, saved(start, before, kill, after)).exit_status == exit_status


def test_what_the_resource_manager_ended_does_not_take_the_nodes_status():
    saved(
        moves("container", "RUNNING KILLED"), moves("nm-container", "RUNNING EXITED_WITH_SUCCESS")
    )
    assert report(CONTAINER, "log").exit_status is None
    assert report(CONTAINER, "log", status=True).exit_status == 0


def test_a_summary_line_is_enough():
    assert report(APP, saved(finished()[-1:])).state == "FINISHED"


def test_a_real_master_that_was_killed_for_memory(shared):
    folder = shared / "logs" / "2.10.0-memory-kills"
    master = report("appattempt_1588267263836_0001_000002", folder).am_container_id
    told = report(master, folder)
    assert (told.exit_status, str(told.node_id)) == (-103, "datanode2:42335")
    assert "beyond virtual memory limits" in told.diagnostics
    assert "tracking page" not in told.diagnostics


def test_a_containers_size_and_node():
    size = "<memory:2048, vCores:2, yarn.io/gpu: 1>"
    placed = f"Assigned container {CONTAINER} of capacity {size} on host {NODE}, which has 1"
    told = report(CONTAINER, saved(moves("container", "NEW ALLOCATED"), [record("Node", placed)]))
    assert (told.resource, str(told.node_id)) == (Resource(2048, 2, {"yarn.io/gpu": 1}), NODE)


def test_a_real_unhealthy_node(shared):
    told = report("H6:35619", shared / "logs" / "2.8.5-bad-disks")
    assert told.state == "UNHEALTHY"
    assert told.health_report.startswith("1/1 local-dirs are bad")
