"""The shipped scheduler."""

import pytest

from tests.hosting.rm.rig import BIG, SMALL, Master, Rig, ask
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm import wire
from yarnsm.hosting import FifoScheduler, RejectedError


def hosts(containers):
    return [each.node_id.host for each in containers]


def test_earlier_applications_go_first_unless_a_later_one_has_priority():
    rig = Rig(max_priority=5)
    first, second, urgent = rig.master(), rig.master(), rig.master(priority=3)
    for master in (second, first, urgent):
        master.allocate(ask(2))
    rig.node(size=SMALL * 3).beat()
    assert [len(master.take()) for master in (urgent, first, second)] == [2, 1, 0]


def test_a_change_of_priority_reorders_the_line():
    rig = Rig(max_priority=5)
    first, second = rig.master(), rig.master()
    for master in (first, second):
        master.allocate(ask())
    request = p.UpdateApplicationPriorityRequest(second.app_id, 9)
    assert rig.rm.client.update_application_priority(request).application_priority == 5
    rig.node(size=SMALL).beat()
    assert (len(first.take()), len(second.take())) == (0, 1)


def test_every_resource_type_must_fit():
    rig = Rig()
    master, gpu = rig.master(), r.Resource(1024, 1, {"yarn.io/gpu": 1})
    master.allocate(ask(3, gpu))
    rig.node("plain").beat()
    rig.node("gpus", r.Resource(8192, 8, {"yarn.io/gpu": 2})).beat()
    assert hosts(master.take()) == ["gpus", "gpus"]


def test_an_ask_waits_for_its_host_and_then_settles_for_its_rack():
    rig = Rig(rack_of=lambda host: f"/{host[0]}")
    wanted, neighbour, stranger = map(rig.node, ["a1", "a2", "b1"])
    master = rig.master()
    master.allocate(ask(2, place="a1"), ask(2, place="/a"), ask(2))
    stranger.beat()
    neighbour.beat()
    assert master.take() == ()
    neighbour.beat()
    assert hosts(master.take()) == ["a2", "a2"]
    master.allocate(ask(place="a1"), ask(place="/a"), ask())
    stranger.beat()
    wanted.beat()
    assert hosts(master.take()) == ["a1"]


def test_strict_locality_never_settles():
    rig = Rig()
    wanted, other, master = rig.node("a"), rig.node("b"), rig.master()
    master.allocate(
        ask(place="a"), ask(place="/default-rack", relax_locality=False), ask(relax_locality=False)
    )
    for _ in range(10):
        other.beat()
    wanted.beat()
    assert hosts(master.take()) == ["a"]


def test_labels_partition_the_nodes():
    rig = Rig()
    labelled, plain = rig.node("ssd", node_labels=[r.NodeLabel("ssd")]), rig.node("plain")
    master = rig.master()
    master.allocate(ask(node_label_expression="ssd"), ask(priority=2))
    labelled.beat()
    plain.beat()
    assert [(c.priority, c.node_id.host) for c in master.take()] == [(1, "ssd"), (2, "plain")]


def test_a_blacklisted_host_is_passed_over_until_it_is_taken_off():
    rig = Rig()
    node, master = rig.node("a"), rig.master()
    master.allocate(ask(), blacklist_request=p.ResourceBlacklistRequest(["a"]))
    node.beat()
    off = p.ResourceBlacklistRequest(blacklist_removals=["a"])
    assert master.allocate(blacklist_request=off).allocated_containers == ()
    node.beat()
    assert hosts(master.take()) == ["a"]


def test_a_node_saves_up_so_that_small_asks_dont_starve_a_big_one():
    rig = Rig()
    node, big, small = rig.node(size=BIG), rig.master(), rig.master()
    running = small.run(node, 2)
    big.allocate(ask(size=BIG))
    small.allocate(ask(5))
    node.beat(running)
    assert rig.rm.report(big.app_id).usage.reserved_resources == BIG
    node.beat(done=running)
    assert (len(big.take()), small.take()) == (1, ())


def test_masters_leave_room_for_their_tasks_and_say_why_they_wait():
    rig = Rig()
    node = rig.node(size=BIG)
    *_, third = (rig.rm.submit("job") for _ in range(3))
    node.beat()
    assert node.entity.used == SMALL * 2
    assert "AM resource limit exceeded" in rig.rm.report(third).diagnostics


@pytest.mark.parametrize(
    ("context", "reason"),
    [
        ({"queue": "nowhere"}, "unknown queue: nowhere"),
        ({"reservation_id": r.ReservationId(1, 1)}, "no reservation system"),
    ],
)
def test_an_application_that_it_cant_honour_fails_with_the_reason(context, reason):
    rm = Rig().rm
    report = rm.report(rm.submit("job", **context))
    assert report.state == "FAILED"
    assert reason in report.diagnostics


def test_a_placement_constraint_is_refused():
    rig = Rig()
    node, master = rig.node(), rig.master()
    constrained = p.SchedulingRequest(
        p.ResourceSizing(1, SMALL), placement_constraint=wire.PlacementConstraintProto()
    )
    with pytest.raises(RejectedError, match="placement constraints"):
        master.allocate(ask(), scheduling_requests=[constrained])
    node.beat()
    assert master.take() == ()


def test_hadoops_full_name_for_the_default_queue_will_do():
    rm = Rig().rm
    assert rm.report(rm.submit("job", queue="root.default")).state == "ACCEPTED"


def test_a_queue_answers_to_the_end_of_its_name_and_takes_moves():
    rm = Rig(scheduler=FifoScheduler(["root.default", "root.etl"])).rm
    master = Master(rm, rm.submit("job", unmanaged_am=True))
    assert master.registered.queue == "root.default"
    move = rm.client.move_application_across_queues
    move(p.MoveApplicationAcrossQueuesRequest(master.app_id, "etl"))
    with pytest.raises(RejectedError):
        move(p.MoveApplicationAcrossQueuesRequest(master.app_id, "nowhere"))
    assert rm.report(master.app_id).queue == "root.etl"
