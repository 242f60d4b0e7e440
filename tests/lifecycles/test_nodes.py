from tests.lifecycles.story import path, run_task, running
from yarnsm import app, node
from yarnsm.records import ContainerState, ContainerStatus, NodeHealthStatus, NodeStatus, Resource


def heartbeat(host, worker, *containers, healthy=True):
    statuses = [ContainerStatus(each.id, ContainerState.C_RUNNING) for each in containers]
    host.send(
        node.StatusUpdate(worker.id, NodeStatus(worker.id, 0, statuses, NodeHealthStatus(healthy)))
    )


def test_ill_health_kills_containers_without_blaming_the_application(host):
    job, master = running(host)
    heartbeat(host, master.node, master, healthy=False)
    assert master.finished_status.diagnostics == "Container released on a *lost* node"
    assert (job.counted_failures(host.now), job.node_updates) == (
        1,
        {master.node.id: "NODE_UNUSABLE"},
    )
    assert not next(iter(job.attempts.values())).counts_as_failure(host.now)
    heartbeat(host, master.node)
    assert path(master.node) == ["RUNNING", "UNHEALTHY", "RUNNING"]
    assert host.engine.totals.capacity == master.node.capability


def test_a_container_that_drops_out_of_heartbeats_is_aborted(host):
    job, master = running(host)
    task = run_task(host, job)
    heartbeat(host, master.node, master, task)
    heartbeat(host, master.node, master)
    assert (task.state, task.finished_status.exit_status) == ("COMPLETED", -100)


def test_a_silent_node_is_lost_and_returns_as_a_new_entity(host):
    first = host.add_node("a:1")
    host.advance(host.engine.settings.node_expiry - 1)
    heartbeat(host, first)
    host.advance(host.engine.settings.node_expiry - 1)
    assert first.state == "RUNNING"
    host.advance(1)
    second = host.add_node("a:1")
    assert (first.state, second.state, second.rejoined) == ("LOST", "RUNNING", True)


def test_a_draining_node_waits_for_its_applications_whatever_its_health(host):
    job, master = running(host)
    worker = master.node
    heartbeat(host, worker, master)
    host.send(node.GracefulDecommission(worker.id))
    heartbeat(host, worker, master, healthy=False)
    heartbeat(host, worker, master)
    assert (worker.state, worker.capability) == ("DECOMMISSIONING", Resource(1024, 1))
    host.send(app.Kill(job.id))
    heartbeat(host, worker)
    assert worker.state == "DECOMMISSIONED"


def test_recommissioning_restores_the_size_and_stops_the_timeout(host):
    _, master = running(host)
    worker = master.node
    host.send(node.GracefulDecommission(worker.id, timeout=1))
    heartbeat(host, worker, master)
    host.send(node.Recommission(worker.id))
    host.advance(1000)
    assert (worker.state, worker.capability) == ("RUNNING", Resource(8192, 8))
    host.send(node.GracefulDecommission(worker.id, timeout=1))
    host.advance(1000)
    assert (worker.state, master.state) == ("DECOMMISSIONED", "KILLED")


def test_a_node_that_reconnects_empty_has_lost_its_containers(host):
    job, master = running(host)
    host.send(node.Reconnected(master.node.id, Resource(4096, 4)))
    assert (master.state, job.state, host.engine.totals.capacity) == (
        "KILLED",
        "ACCEPTED",
        Resource(4096, 4),
    )
