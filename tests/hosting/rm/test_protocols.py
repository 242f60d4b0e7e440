"""What the recordings from Hadoop, in tests/conformance, don't reach."""

import io

import attrs
import pytest

from tests.hosting.rm.rig import SMALL, Master, Rig, ask
from yarnsm import app
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm.hosting import (
    AccessDeniedError,
    Caller,
    InvalidResourceRequestError,
    LimitError,
    ResourceProfiles,
    Secrets,
    StoppedError,
    YarnError,
)

OPPORTUNISTIC = r.ExecutionType.OPPORTUNISTIC
Update = r.ContainerUpdateType


def test_a_refused_allocate_changes_only_liveness_and_progress():
    rig = Rig(master_expiry=1000)
    node, master = rig.node(), rig.master()
    [task] = master.run(node)
    rig.clock.advance(900)
    with pytest.raises(InvalidResourceRequestError) as caught:
        master.allocate(ask(), ask(size=SMALL * 99, priority=2), release=[task.id], progress=0.5)
    assert caught.value.hadoop_name.endswith(".InvalidResourceRequestException")
    rig.clock.advance(900)
    node.beat([task])
    report = rig.rm.report(master.app_id)
    assert (report.state, report.progress, report.usage.num_used_containers) == ("RUNNING", 0.5, 1)


def test_an_unused_increase_is_rolled_back_and_a_used_one_stays():
    rig = Rig(allocation_expiry=1000)
    node, master = rig.node(), rig.master()
    tasks = master.run(node, 2)
    master.allocate(
        update_requests=[
            p.UpdateContainerRequest(task.id, 0, Update.INCREASE_RESOURCE, SMALL * 2)
            for task in tasks
        ]
    )
    node.beat(tasks)
    used, unused = (each.container for each in master.allocate().updated_containers)
    node.beat(tasks, status={"increased_containers": [used]})
    rig.clock.advance(1001)
    [decrease] = node.beat(tasks).containers_to_decrease
    assert (decrease.id, decrease.resource, node.entity.used) == (unused.id, SMALL, SMALL * 3)


def test_a_bad_update_is_answered_with_its_reason():
    rig = Rig()
    master = rig.master()
    [task] = master.run(rig.node())
    absent = r.ContainerId.of(master.id, 99)
    response = master.allocate(
        update_requests=[
            p.UpdateContainerRequest(absent, 0, Update.INCREASE_RESOURCE, SMALL * 2),
            p.UpdateContainerRequest(task.id, 5, Update.INCREASE_RESOURCE, SMALL * 2),
            p.UpdateContainerRequest(task.id, 0, Update.DECREASE_RESOURCE, SMALL * 2),
        ]
    )
    assert [error.reason for error in response.update_errors] == [
        "INVALID_CONTAINER_ID",
        "INCORRECT_CONTAINER_VERSION_ERROR",
        "RESOURCE_OUTSIDE_ALLOWED_RANGE",
    ]


def test_an_opportunistic_container_takes_no_room_until_it_is_promoted():
    rig = Rig(opportunistic_containers=True)
    node, master = rig.node(), rig.master()
    master.allocate(ask(execution_type_request=r.ExecutionTypeRequest(OPPORTUNISTIC)))
    assert node.beat().container_queuing_limit.max_queue_length == 15
    [task] = master.take()
    node.beat([task])
    assert (task.execution_type, node.entity.used) == (OPPORTUNISTIC, r.Resource())
    promotion = p.UpdateContainerRequest(task.id, 0, Update.PROMOTE_EXECUTION_TYPE)
    master.allocate(update_requests=[promotion])
    node.beat([task])
    [updated] = master.allocate().updated_containers
    assert (updated.container.execution_type, node.entity.used) == ("GUARANTEED", SMALL)


def test_distributed_scheduling_reports_what_was_placed_elsewhere():
    rig = Rig()
    node, rm = rig.node(), rig.rm
    attempt_id = rm.report(rm.submit("job", unmanaged_am=True)).current_application_attempt_id
    offer = rm.master.register_for_distributed_scheduling(
        p.RegisterApplicationMasterRequest(), attempt_id
    )
    assert [each.node_id for each in offer.nodes_for_scheduling] == [node.id]
    placed = r.Container(
        r.ContainerId(attempt_id, offer.container_id_start + 500),
        node.id,
        SMALL,
        execution_type=OPPORTUNISTIC,
    )

    def allocate(container):
        request = p.DistributedSchedulingAllocateRequest(p.AllocateRequest(0), [container])
        return rm.master.allocate_for_distributed_scheduling(request, attempt_id)

    with pytest.raises(InvalidResourceRequestError, match="not an opportunistic container"):
        allocate(attrs.evolve(placed, execution_type=None))
    allocate(placed)
    node.beat([placed])
    assert rm.engine.containers[placed.id].state == "RUNNING"


def test_a_collector_reaches_the_master_and_the_applications_other_nodes():
    rig = Rig()
    home, other, master = rig.node("a"), rig.node("b"), rig.master()
    tasks = master.run(other)
    home.beat(registering_collectors=[r.AppCollectorData(master.app_id, "a:9000")])
    assert master.allocate().collector_info.collector_addr == "a:9000"
    assert [each.app_collector_addr for each in other.beat(tasks).app_collectors] == ["a:9000"]


def test_keys_and_credentials_are_sent_only_to_a_node_that_lacks_them():
    key, credentials = p.MasterKey(7, b"key"), {r.ApplicationId(1, 1): b"ticket"}

    class Ours(Secrets):
        def node_key(self):
            return key

        def credentials(self, node_id):
            return credentials

    node = Rig(secrets=Ours()).node()
    first = node.beat()
    assert (first.nm_token_master_key, first.system_credentials_for_apps) == (key, credentials)
    second = node.beat(
        last_known_nm_token_master_key=key, token_sequence_no=first.token_sequence_no
    )
    assert (second.nm_token_master_key, second.system_credentials_for_apps) == (None, {})


def test_the_maximum_profile_follows_the_settings():
    rig = Rig(profiles=ResourceProfiles({"default": SMALL}), maximum_memory=4096)
    assert rig.master().registered.resource_profiles["maximum"] == r.Resource(4096, 4)


def test_a_group_may_view_and_only_an_administrator_may_decommission():
    rm = Rig(acls=True, admin_acl="yarn").rm
    spec = r.ContainerLaunchContext(application_acls={r.ApplicationAccessType.VIEW_APP: " ops"})
    app_id = rm.submit("job", Caller("alice"), am_container_spec=spec)
    member = Caller("bob", ["ops"])
    assert rm.report(app_id, member).current_application_attempt_id.attempt_id == 1
    assert rm.report(app_id, Caller("bob")).current_application_attempt_id.attempt_id == -1
    with pytest.raises(AccessDeniedError):
        rm.client.force_kill_application(p.KillApplicationRequest(app_id), member)
    with pytest.raises(AccessDeniedError):
        rm.client.decommission("a", Caller("alice"))


def test_a_launcher_that_raises_fails_the_attempt_and_is_told_to_stop_a_killed_master():
    calls = []

    class Flaky:
        def launch(self, container, context, user):
            calls.append(f"launch for {user}")
            if len(calls) == 1:
                raise ConnectionRefusedError

        def stop(self, container):
            calls.append("stop")

    rig = Rig(launcher=Flaky())
    node, app_id = rig.node(), rig.rm.submit("job", Caller("alice"))
    node.beat()
    node.beat()
    assert Master(rig.rm, app_id).id.attempt_id == 2
    rig.rm.client.force_kill_application(p.KillApplicationRequest(app_id))
    assert calls == ["launch for alice", "launch for alice", "stop"]


@pytest.mark.parametrize(
    ("field", "call"),
    [
        ("application_name", lambda rig: rig.rm.submit("x" * 4097)),
        ("applicationTags", lambda rig: rig.rm.submit("x", application_tags=list("abcdefghijk"))),
        ("ask", lambda rig: rig.master().allocate(*[ask()] * 100_001)),
        ("host", lambda rig: rig.node("x" * 4097)),
        (
            "diagnostics",
            lambda rig: rig.rm.client.force_kill_application(
                p.KillApplicationRequest(rig.rm.submit("x"), "x" * (2**20 + 1))
            ),
        ),
    ],
)
def test_what_is_past_a_limit_is_refused_by_name(field, call):
    with pytest.raises(LimitError, match=field):
        call(Rig())


@pytest.mark.parametrize(
    ("message", "slip"),
    [
        ("max_app_attempts: expected int", lambda m, n: m.rm.submit("x", max_app_attempts="3")),
        ("caller.user: expected str", lambda m, n: m.rm.submit("x", Caller(None))),
        ("see ApplicationId.parse", lambda m, n: m.rm.report(str(m.app_id))),
        (r"ask\[1\].priority", lambda m, n: m.allocate(ask(), ask(priority="2"))),
        ("capability.memory", lambda m, n: m.allocate(ask(size=r.Resource(4096 / 2, 1)))),
        ("node_labels", lambda m, n: n.beat(node_labels=["gpu"])),
        ("from_proto", lambda m, n: m.rm.master.allocate(p.AllocateRequest().to_proto(), m.id)),
        ("diagnostics", lambda m, n: m.rm.send(app.Kill(m.app_id, OSError()))),
        (
            "one of NEW, ",
            lambda m, n: m.rm.client.get_applications(
                p.GetApplicationsRequest(application_states=["running"])
            ),
        ),
    ],
)
def test_a_value_of_the_wrong_type_is_refused_by_name_and_changes_nothing(message, slip):
    log = io.StringIO()
    rig = Rig(log=log)
    master, node = rig.master(), rig.node()
    before = log.getvalue()
    with pytest.raises(r.RecordError, match=message):
        slip(master, node)
    assert log.getvalue() == before


def test_a_host_with_a_port_is_not_taken_for_one_that_is_absent():
    with pytest.raises(YarnError, match="no port"):
        Rig().rm.client.decommission("a:8041")


def test_a_closed_resource_manager_refuses_calls():
    with Rig().rm as rm:
        app_id = rm.submit("job")
    with pytest.raises(StoppedError):
        rm.report(app_id)
