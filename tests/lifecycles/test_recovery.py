import pytest

from tests.lifecycles.story import path
from yarnsm import app, node
from yarnsm import records as r

APP = r.ApplicationId(1, 1)


def recover(host, ending, attempt_endings, first=1):
    context = r.ApplicationSubmissionContext(APP, max_app_attempts=2)
    stored = r.StoredApplication(APP, context, r.Submitter("alice"), 5, 5, state=ending)
    attempts = []
    for number, state in enumerate(attempt_endings, first):
        attempt_id = r.ApplicationAttemptId(APP, number)
        master = r.Container(r.ContainerId.of(attempt_id, 1), r.NodeId("a", 1), r.Resource(1024, 1))
        attempts.append(r.StoredAttempt(attempt_id, 6, master, state, diagnostics="why"))
    host.send(app.Create(APP, context, stored.submitter))
    host.send(app.Recover(APP, stored, attempts))
    return host.engine.apps[APP]


@pytest.mark.parametrize(
    ("ending", "stored", "app_path", "attempts"),
    [
        (None, [], "SUBMITTED ACCEPTED", "SCHEDULED"),
        (None, [None], "ACCEPTED", "LAUNCHED"),
        (None, [None, None], "ACCEPTED", "FAILED LAUNCHED"),
        (None, ["FAILED"], "ACCEPTED", "FAILED SCHEDULED"),
        (None, ["FAILED", "FAILED"], "ACCEPTED FINAL_SAVING FAILED", "FAILED FAILED"),
        (None, ["FINISHED"], "ACCEPTED FINAL_SAVING FINISHED", "FINISHED"),
        (None, ["KILLED"], "ACCEPTED FINAL_SAVING KILLED", "KILLED"),
        ("KILLED", [None], "KILLED", "KILLED"),
        ("FINISHED", ["FAILED", "FINISHED"], "FINISHED", "FAILED FINISHED"),
    ],
)
def test_what_was_stored_decides(host, ending, stored, app_path, attempts):
    job = recover(host, ending, stored)
    assert path(job) == app_path.split()
    assert [each.state for each in job.attempts.values()] == attempts.split()
    assert job.start_time == 5


def test_recovered_attempts_need_not_start_at_one(host):
    job = recover(host, None, ["FAILED"], first=7)
    assert [each.attempt_id for each in job.attempts] == [7, 8]
    assert next(iter(job.attempts.values())).diagnostics == "Attempt recovered after RM restartwhy"


def test_a_node_brings_back_the_containers_that_are_wanted(host):
    job = recover(host, None, [None])
    master, task = (r.ContainerId.of(job.current_attempt.id, n) for n in (1, 2))
    orphan = r.ContainerId.parse("container_1_0009_01_000001")
    size, running, complete = (
        r.Resource(1024, 1),
        *map(r.ContainerState, ("C_RUNNING", "C_COMPLETE")),
    )
    carried = [(master, running), (task, complete), (orphan, running)]
    host.send(node.Create(worker := r.NodeId("a", 1), r.Resource(8192, 8)))
    host.send(
        node.Started(worker, containers=[r.NMContainerStatus(*each, size) for each in carried])
    )
    containers = host.engine.containers
    assert {each.id: each.state for each in containers.values()} == {
        master: "RUNNING",
        task: "COMPLETED",
    }
    assert containers[master].is_master
    assert list(host.engine.nodes[worker].orders.clean_up_containers) == [orphan]
    assert host.engine.nodes[worker].used == size
