import pytest

from tests.lifecycles.story import answer_held, path, running
from yarnsm import effects, nm_app, reports
from yarnsm import nm_container as nm
from yarnsm.records import (
    URL,
    ContainerLaunchContext,
    ContainerRetryContext,
    ContainerRetryPolicy,
    LocalResource,
)

JAR = LocalResource(URL(file="/job.jar"))


def launch(host, **context):
    return host.launch(running(host)[1], ContainerLaunchContext(["v1"], **context))


def retrying(host, codes=(), **limits):
    policy = ContainerRetryPolicy(
        "RETRY_ON_SPECIFIC_ERROR_CODES" if codes else "RETRY_ON_ALL_ERRORS"
    )
    return launch(host, container_retry_context=ContainerRetryContext(policy, codes, **limits))


def test_a_new_container_is_already_running_in_reports(host):
    host.hold.add(effects.Localize)
    process = launch(host, local_resources={"a": JAR, "b": JAR})
    host.send(host.held.pop().reply)
    status = reports.container_status(process)
    assert (process.state, status.state, status.container_sub_state) == (
        "LOCALIZING",
        "C_RUNNING",
        "CSS_SCHEDULED",
    )
    assert [request.link for request in process.awaiting] == ["a"]
    answer_held(host)
    host.send(nm.ContainerExitedWithSuccess(process.id))
    assert path(process) == ["LOCALIZING", "SCHEDULED", "RUNNING", "EXITED_WITH_SUCCESS", "DONE"]
    assert (reports.container_status(process).state, process.exit_status) == ("C_COMPLETE", 0)


def test_failed_localisation_leaves_no_exit_code(host):
    host.hold.add(effects.Localize)
    process = launch(host, local_resources={"a": JAR})
    host.send(nm.ResourceFailed(process.id, "a", "no such file"))
    assert (path(process)[-2:], process.exit_status) == (["LOCALIZATION_FAILED", "DONE"], -1000)
    assert process.diagnostics == "[2023-11-14 22:13:20.000]no such file\n"


def test_a_kills_reason_beats_the_signal_but_not_the_processs_own_exit(host):
    killed = launch(host)
    host.send(nm.KillContainer(killed.id, "too big", -104))
    host.hold.add(effects.StopProcess)
    racing = launch(host)
    host.send(nm.KillContainer(racing.id, "too big", -104))
    host.send(nm.ContainerExitedWithFailure(racing.id, 3))
    assert (killed.exit_status, racing.exit_status) == (-104, 3)


def test_a_retry_waits_at_least_a_second_and_stops_at_its_limit(host):
    process = retrying(host, max_retries=1, retry_interval=5)
    host.send(nm.ContainerExitedWithFailure(process.id, 1))
    host.advance(999)
    assert process.state == "RELAUNCHING"
    host.advance(1)
    host.send(nm.ContainerExitedWithFailure(process.id, 2))
    assert path(process)[-4:] == ["RELAUNCHING", "RUNNING", "EXITED_WITH_FAILURE", "DONE"]


@pytest.mark.parametrize(
    ("codes", "code", "again"),
    [((), 137, False), ((), 143, False), ((5,), 5, True), ((5,), 6, False)],
)
def test_which_codes_are_retried(host, codes, code, again):
    process = retrying(host, codes, max_retries=-1)
    host.send(nm.ContainerExitedWithFailure(process.id, code))
    assert (process.state == "RELAUNCHING") == again


@pytest.mark.parametrize(("gap", "ends"), [(5000, "DONE"), (5001, "RELAUNCHING")])
def test_only_restarts_inside_the_window_count(host, gap, ends):
    process = retrying(host, max_retries=1, failures_validity_interval=5000)
    host.send(nm.ContainerExitedWithFailure(process.id, 1))
    host.advance(gap)
    host.send(nm.ContainerExitedWithFailure(process.id, 1))
    assert process.state == ends


@pytest.mark.parametrize(
    ("auto_commit", "state", "command"), [(False, "RUNNING", "v1"), (True, "DONE", "v2")]
)
def test_a_failed_upgrade_rolls_back_unless_committed(host, auto_commit, state, command):
    process = launch(host)
    upgrade = ContainerLaunchContext(["v2"], local_resources={"v2": JAR})
    host.send(nm.ReinitializeContainer(process.id, upgrade, auto_commit))
    assert path(process)[-4:] == [
        "REINITIALIZING",
        "REINITIALIZING_AWAITING_KILL",
        "SCHEDULED",
        "RUNNING",
    ]
    host.send(nm.ContainerExitedWithFailure(process.id, 1))
    assert (process.state, process.current.launch_context.command) == (state, (command,))


def test_pause_and_resume(host):
    process = launch(host)
    host.send(nm.PauseContainer(process.id))
    assert process.public_state == "CSS_PAUSED"
    host.send(nm.ResumeContainer(process.id))
    assert path(process)[-4:] == ["PAUSING", "PAUSED", "RESUMING", "RUNNING"]


def test_diagnostics_keep_their_last_ten_thousand_chars(host):
    process = launch(host)
    host.send(nm.UpdateDiagnosticsMsg(process.id, "x" * 20_000 + "end"))
    assert process.diagnostics == "x" * 9996 + "end\n"


def test_a_finished_application_takes_its_containers_with_it(host):
    process = launch(host)
    on_node = host.engine.nm_apps[process.id.application_id]
    host.send(nm_app.FinishApplication(on_node.id))
    assert (process.state, process.exit_status) == ("DONE", -107)
    assert path(on_node)[-3:] == [
        "FINISHING_CONTAINERS_WAIT",
        "APPLICATION_RESOURCES_CLEANINGUP",
        "FINISHED",
    ]
