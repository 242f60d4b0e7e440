"""A node that sends the very same status objects is treated as one that makes them anew."""

import random

import pytest
from attrs import evolve

from tests.hosting.rm.rig import Rig, ask
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm.server.rpc.heartbeats import HeartbeatReader


def answers(seed, *, anew):
    choose, rig = random.Random(seed), Rig()
    node, masters = rig.node(size=r.Resource(65_536, 64)), [rig.master() for _ in range(3)]
    listed, said, response_id = [], [], 0
    rig.rm.engine.on_step(lambda entity, step: said.append(str(step)))
    for _ in range(80):
        master, move = choose.choice(masters), choose.random()
        if move < 0.25 and not rig.rm.engine.apps[master.app_id].completing:
            granted = master.allocate(ask(1)).allocated_containers
            listed += [r.ContainerStatus(each.id, r.ContainerState.C_RUNNING) for each in granted]
        elif move < 0.3 and listed:
            listed.pop(choose.randrange(len(listed)))
        elif move < 0.35 and listed:
            listed.append(evolve(listed.pop(0), state=r.ContainerState.C_COMPLETE, exit_status=0))
        elif move < 0.37:
            rig.rm.client.force_kill_application(p.KillApplicationRequest(master.app_id))
        statuses = [evolve(each) for each in listed] if anew else listed
        request = p.NodeHeartbeatRequest(r.NodeStatus(node.id, response_id, statuses))
        said.append(response := rig.rm.tracker.node_heartbeat(request))
        response_id = response.response_id
        listed = [
            e for e in listed if e.container_id not in response.containers_to_be_removed_from_nm
        ]
    return said


@pytest.mark.parametrize("seed", range(25))
def test_the_answers_and_steps_are_the_same(seed):
    assert answers(seed, anew=False) == answers(seed, anew=True)


def test_a_status_whose_id_is_no_id_is_refused_by_name():
    rig = Rig()
    status = r.NodeStatus(rig.node().id, 0, [r.ContainerStatus([], r.ContainerState.C_RUNNING)])
    with pytest.raises(r.RecordError, match="container_id: expected ContainerId"):
        rig.rm.tracker.node_heartbeat(p.NodeHeartbeatRequest(status))


def test_the_server_reads_a_status_once_and_sees_it_change():
    attempt = r.ApplicationAttemptId(r.ApplicationId(1, 1), 1)
    a, b = (
        r.ContainerStatus(r.ContainerId(attempt, n), r.ContainerState.C_RUNNING) for n in (1, 2)
    )
    ended, reader, read = evolve(b, state=r.ContainerState.C_COMPLETE), HeartbeatReader(), []
    for statuses in [a, b], [a, ended], []:
        sent = p.NodeHeartbeatRequest(
            r.NodeStatus(r.NodeId("a", 1), 0, statuses), token_sequence_no=2
        )
        read.append(reader.read(sent.to_bytes()))
        assert read[-1] == sent
    assert read[0].node_status.containers_statuses[0] is read[1].node_status.containers_statuses[0]
    with pytest.raises(r.RecordError, match="NodeHeartbeatRequest"):
        reader.read(b"\x0a\x7f")
