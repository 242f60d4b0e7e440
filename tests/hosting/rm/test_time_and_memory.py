import gc
import threading

import pytest

from tests.hosting.rm.rig import Master, Rig
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm.hosting import MemoryStore
from yarnsm.lifecycles.inputs import YarnEntity

LIFETIME = r.ApplicationTimeoutType.LIFETIME
DAY = 86_400_000


def test_a_step_of_the_wall_clock_expires_nothing():
    rig = Rig()
    node, master = rig.node(), rig.master()
    for step in (30 * DAY, -60 * DAY):
        rig.clock.jump(step)
        assert node.beat().node_action == "NORMAL"
        assert rig.rm.report(master.app_id).state == "RUNNING"


def test_tick_fires_what_is_due_at_its_own_time_and_says_when_to_come_back():
    threads = threading.active_count()
    rig = Rig(node_expiry=5000)
    started, node = rig.clock.now(), rig.node()
    rig.clock.advance(2000)
    assert rig.rm.tick() == 3.0
    rig.clock.advance(DAY)
    assert rig.rm.tick() is None
    assert (node.entity.state, node.entity.entered_at) == ("LOST", started + 5000)
    assert threading.active_count() == threads


def test_a_deadline_survives_a_restart():
    store = MemoryStore()
    before = Rig(store=store)
    app_id = before.rm.submit("job", application_timeouts={LIFETIME: 100})
    before.clock.advance(60_000)
    before.rm.close()
    after = Rig(store=store, clock=before.clock)
    after.clock.advance(39_999)
    assert after.rm.report(app_id).state == "ACCEPTED"
    after.clock.advance(1)
    assert after.rm.wait(app_id, timeout=10) == "KILLED"


def test_metrics_count_states_and_the_time_in_them():
    rig = Rig()
    app_id = rig.rm.submit("job", unmanaged_am=True)
    rig.rm.submit("other")
    rig.clock.advance(250)
    Master(rig.rm, app_id)
    metrics = rig.rm.metrics()
    assert (metrics.current["app", "ACCEPTED"], metrics.entered["app", "ACCEPTED"]) == (1, 2)
    assert metrics.milliseconds["app", "ACCEPTED"] == 250


def live_entities():
    gc.collect()
    return sum(isinstance(each, YarnEntity) for each in gc.get_objects())


@pytest.mark.usefixtures("frozen_heap")
def test_an_evicted_application_leaves_nothing_behind():
    store = MemoryStore()
    rig = Rig(store=store, max_completed_applications=2, log_aggregation=True)
    node = rig.node()

    def run_one():
        master = rig.master(application_timeouts={LIFETIME: 999})
        done, killed = master.run(node, 2)
        node.beat([killed], done=[done])
        master.finish()
        node.beat(done=[killed])
        node.beat()
        return master.app_id

    for _ in range(3):
        run_one()
    settled = live_entities()
    *_, last_but_one, last = (run_one() for _ in range(20))
    assert live_entities() == settled
    assert list(rig.rm.engine.apps) == [last_but_one, last]
    assert (node.entity.used, node.entity.seen_running) == (r.Resource(), {})
    assert {id.application_id for id in node.entity.seen_completed} <= {last_but_one, last}

    rig.rm.tracker.unregister_node_manager(p.UnRegisterNodeManagerRequest(node.id))
    rig.clock.advance(600_000)  # the two that are left stop waiting for their logs
    assert rig.rm.tick() is None
    rig.rm.close()
    assert [each.id for each in store.open().applications] == [last_but_one, last]
