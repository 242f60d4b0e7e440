import json

import pytest

from tests.lifecycles.story import exits, run_task, running
from yarnsm import MemoryHost, Settings, app, container, reports
from yarnsm.records import ApplicationReport, ApplicationTimeoutType, Resource


@pytest.fixture
def host():
    return MemoryHost(Settings(web_address="rm:8088", utc_offset_minutes=60))


def test_a_running_applications_report(host):
    lifetime = {ApplicationTimeoutType.LIFETIME: 60}
    job, _ = running(host, application_tags=["B", "a"], application_timeouts=lifetime)
    report = reports.application_report(job, host.engine)
    assert (report.state, report.host, report.rpc_port) == ("RUNNING", "worker", 7077)
    assert report.tracking_url == f"http://rm:8088/proxy/{job.id}/"
    assert (report.original_tracking_url, report.application_tags) == (
        "http://worker/ui",
        ("B", "a"),
    )
    (timeout,) = report.app_timeouts.values()
    assert (timeout.expire_time, timeout.remaining_time) == ("2023-11-14T23:14:20.000+0100", 60)
    assert (report.usage.used_resources, report.usage.cluster_usage_percentage) == (
        Resource(1024, 1),
        12.5,
    )


def test_a_caller_without_access_gets_the_stub(host):
    job, _ = running(host, user="alice")
    stub = reports.application_report(job, host.engine, access=False)
    assert {stub.host, stub.diagnostics, stub.tracking_url, stub.original_tracking_url} == {"N/A"}
    assert (stub.user, stub.state, stub.current_application_attempt_id.attempt_id) == (
        "alice",
        "RUNNING",
        -1,
    )
    assert (stub.usage.num_used_containers, stub.usage.memory_seconds) == (-1, 0)
    assert "amContainerLogs" not in reports.to_rest(stub, host.engine)


def test_resource_seconds_are_cut_for_each_container_and_summed_over_attempts(host):
    job, master = running(host)
    first, second = run_task(host, job), run_task(host, job)
    host.advance(1500)
    exits(host, first, 0)
    host.send(container.Kill(second.id, container.PREEMPTED, -102))
    usage = reports.usage_report(job, host.engine)
    assert (usage.memory_seconds, usage.vcore_seconds) == (3 * 1536, 3)
    assert (usage.preempted_memory_seconds, usage.preempted_vcore_seconds) == (1536, 1)
    exits(host, master, -102)
    host.send(app.Kill(job.id))
    metrics = reports.application_metrics(job, host.engine)
    assert (metrics.preempted_masters, metrics.preempted_tasks, metrics.allocated_containers) == (
        1,
        1,
        3,
    )
    assert reports.usage_report(job, host.engine).vcore_seconds == 3


def test_a_live_container_has_exit_status_0_in_its_report_but_not_in_its_status(host):
    _, master = running(host)
    assert reports.container_report(master).exit_status == 0
    assert reports.container_status(master).exit_status == -1000
    assert reports.nm_container_status(host.launch(master)).container_exit_status == -1000


def test_every_report_has_a_rest_and_a_text_form(host):
    job, master = running(host)
    built = {
        job.id: reports.application_report(job, host.engine),
        job.current_attempt.id: reports.attempt_report(job.current_attempt),
        master.id: reports.container_report(master),
        master.node.id: reports.node_report(master.node),
    }
    for entity_id, report in built.items():
        assert f"-Id : {entity_id}\n" in reports.to_text(report)
        assert f'"{entity_id}"' in json.dumps(reports.to_rest(report, host.engine))
        assert "None" not in reports.to_text(type(report)()) + str(reports.to_rest(type(report)()))


def test_what_is_unset_is_not_made_up():
    assert "\tProgress : N/A\n" in reports.to_text(ApplicationReport())
    assert "progress" not in reports.to_rest(ApplicationReport())
