"""What a scheduler of one's own is given, and what its mistakes do."""

import pytest

from tests.hosting.rm.rig import BIG, SMALL, Master, Rig, ask
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm import wire
from yarnsm.hosting import Scheduler, SchedulerError


class Greedy(Scheduler):
    def schedule(self, node, cluster):
        for each in cluster.asks():
            while each.count:
                cluster.allocate(each, node)


def test_over_commitment_is_refused_and_what_fitted_is_kept():
    rig = Rig(scheduler=Greedy())
    node, master = rig.node(size=SMALL * 2), rig.master()
    master.allocate(ask(3))
    with pytest.raises(
        SchedulerError, match=r"over-committed a:8041.*<memory:0, vCores:0> is free"
    ):
        node.beat()
    assert node.entity.used == SMALL * 2
    response = master.allocate()
    assert len(response.allocated_containers) == 2
    assert response.enhanced_headroom.total_pending_count == 1


def test_a_heartbeat_whose_scheduler_raised_can_be_repeated():
    class Broken(Scheduler):
        def schedule(self, node, cluster):
            raise KeyError("oops")

    node = Rig(scheduler=Broken()).node()
    with pytest.raises(
        SchedulerError, match=r"Broken.schedule raised KeyError\('oops'\)"
    ) as caught:
        node.beat()
    assert isinstance(caught.value.__cause__, KeyError)
    assert node.beat().response_id == 1


def test_an_application_whose_admission_raised_fails_and_is_not_left_hanging():
    class Broken(Greedy):
        def admit(self, app, queue):
            raise ValueError("oops")

    rm = Rig(scheduler=Broken()).rm
    with pytest.raises(SchedulerError):
        rm.submit("job")
    [report] = rm.client.get_applications().applications
    assert report.state == "FAILED"
    assert "Broken.admit raised" in report.diagnostics


def test_queues_reservations_and_constraints_arrive_intact():
    seen = []

    class Watcher(Greedy):
        def admit(self, app, queue):
            seen.extend([queue, app.context.reservation_id])

        def review(self, ask):
            seen.extend([ask.tags, ask.placement_constraint])

    constraint = wire.PlacementConstraintProto()
    constraint.simpleConstraint.scope = "node"
    entry = wire.PlacementConstraintMapEntryProto(
        allocation_tags=["hbase"], placement_constraint=constraint
    )
    rm, reservation = Rig(scheduler=Watcher()).rm, r.ReservationId(1, 7)
    app_id = rm.submit("job", unmanaged_am=True, queue="Root.Übel", reservation_id=reservation)
    request = p.SchedulingRequest(p.ResourceSizing(1, SMALL), allocation_tags=["hbase"])
    Master(rm, app_id, placement_constraints=[entry]).allocate(scheduling_requests=[request])
    assert seen == ["Root.Übel", reservation, ("hbase",), constraint]


def test_preemption_warns_and_then_kills_and_the_room_comes_back_when_the_node_says():
    rig = Rig()
    node, master = rig.node(size=BIG), rig.master()
    strict, either = master.run(node, 2)
    with rig.rm.locked() as cluster:
        cluster.warn(cluster.containers[strict.id], strict=True)
        cluster.warn(cluster.containers[either.id])
    message = master.allocate().preempt
    assert [each.id for each in message.strict_contract.container] == [strict.id]
    assert [each.id for each in message.contract.container] == [either.id]

    with rig.rm.locked() as cluster:
        cluster.preempt(cluster.containers[strict.id])
    [status] = master.allocate().completed_container_statuses
    assert status.exit_status == r.ExitStatus.PREEMPTED
    assert node.beat([strict, either]).containers_to_cleanup == (strict.id,)
    assert node.entity.used == SMALL * 2
    node.beat([either], done=[strict])
    assert node.entity.used == SMALL


def test_nothing_fits_a_node_that_has_left():
    rig = Rig()
    node = rig.node()
    rig.master().allocate(ask())
    with rig.rm.locked() as cluster:
        [waiting] = cluster.asks()
        assert waiting.fits(node.entity)
        rig.rm.tracker.unregister_node_manager(p.UnRegisterNodeManagerRequest(node.id))
        assert not waiting.fits(node.entity)


def test_what_died_before_it_was_acquired_is_wanted_again():
    rig = Rig()
    lost, spare, master = rig.node("lost"), rig.node("spare"), rig.master()
    master.allocate(ask())
    lost.beat()
    rig.rm.tracker.unregister_node_manager(p.UnRegisterNodeManagerRequest(lost.id))
    spare.beat()
    assert [each.node_id for each in master.take()] == [spare.id]
