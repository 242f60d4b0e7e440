import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.hosting.rm.rig import Master, Rig
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm.hosting import SQLiteStore, StoppedError, SystemClock


@pytest.fixture
def _eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("_eager_switching")
def test_many_threads_run_whole_applications_at_once(tmp_path):
    rig = Rig(store=SQLiteStore(tmp_path / "state.db"))

    def work(name):
        node = rig.node(name, node_labels=[r.NodeLabel(name)])
        for _ in range(5):
            master = rig.master(name, node_label_expression=name)
            node.beat(done=master.run(node, 3))
            assert len(master.allocate().completed_container_statuses) == 3
            master.finish()

    with rig.rm as rm, ThreadPoolExecutor(8) as pool:
        list(pool.map(work, "abcdefgh"))
        metrics = rm.metrics()
    assert (metrics.entered["app", "FINISHED"], metrics.entered["container", "COMPLETED"]) == (
        40,
        120,
    )
    assert (metrics.invalid_events, rm.engine.totals.used) == ({}, r.Resource())
    with Rig(store=SQLiteStore(tmp_path / "state.db")).rm as again:
        assert again.metrics().current["app", "FINISHED"] == 40


def test_a_wait_ends_when_another_thread_brings_the_state_about():
    rm = Rig().rm
    app_id = rm.submit("job", unmanaged_am=True)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(rm.wait, app_id, "RUNNING", timeout=60)
        Master(rm, app_id)
        assert waiting.result() == "RUNNING"


def test_a_wait_ends_at_a_final_state_that_it_did_not_ask_for():
    rm = Rig().rm
    app_id = rm.submit("job")
    rm.client.force_kill_application(p.KillApplicationRequest(app_id))
    assert rm.wait(app_id, "RUNNING") == "KILLED"


def test_timers_fire_during_a_wait():
    rig = Rig(clock=SystemClock(), node_expiry=20)
    assert rig.rm.wait(rig.node().id, "LOST", timeout=60) == "LOST"


def test_a_wait_that_cant_end_well_says_why():
    rm = Rig().rm
    app_id = rm.submit("job")
    with pytest.raises(TimeoutError, match="is ACCEPTED"):
        rm.wait(app_id, "RUNNING", timeout=0.01)
    with pytest.raises(ValueError, match="no state RUNING"):
        rm.wait(app_id, "RUNING")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(rm.wait, app_id, timeout=60)
        rm.close()
        with pytest.raises(StoppedError):
            waiting.result()


def test_asyncio_waits_without_blocking_its_loop():
    rm = Rig().rm
    app_id = rm.submit("job", unmanaged_am=True)

    async def main():
        with pytest.raises(TimeoutError):
            await rm.wait_async(app_id, "RUNNING", timeout=0.01)
        cancelled, waiting = (
            asyncio.create_task(rm.wait_async(app_id, "RUNNING", timeout=60)) for _ in range(2)
        )
        await asyncio.sleep(0)
        cancelled.cancel()
        Master(rm, app_id)
        return await waiting

    assert asyncio.run(main()) == "RUNNING"


def test_an_observer_that_raises_loses_no_work():
    rig = Rig()
    rig.rm.engine.on_step(lambda entity, step: step.target == "SUBMITTED" and 1 / 0)
    with pytest.raises(ZeroDivisionError):
        rig.rm.submit("job")
    assert [each.state for each in rig.rm.engine.attempts.values()] == ["SCHEDULED"]
