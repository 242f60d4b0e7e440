"""What has left is forgotten, however many new names come."""

import re

import pytest

from benchmarks.churn import SCHEDULERS, Churn, reachable
from tests.hosting.rm.rig import SMALL, Rig, ask
from tests.hosting.scheduling.rig import Site
from yarnsm import protocol as p
from yarnsm import records as r

Logs = r.LogAggregationStatus


def shut_down(rig, *nodes):
    for node in nodes:
        rig.rm.tracker.unregister_node_manager(p.UnRegisterNodeManagerRequest(node.id))


def hosts(rig):
    return "".join(sorted(id.host for id in rig.rm.engine.nodes))


def count(rig, name):
    return sum(type(each).__name__ == name for each in reachable(rig.rm))


@pytest.mark.parametrize("scheduler", SCHEDULERS)
def test_no_name_from_the_early_rounds_is_kept(scheduler):
    churn = Churn(scheduler, kept=3)
    churn.run(24)
    churn.verify()
    texts = (each for each in reachable(churn) if type(each) is str)
    names = "plain|labelled|label|added|user|booker|job|tag|type|queue"
    found = {match for text in texts for match in re.findall(rf"\b({names})(\d+)\b", text)}
    assert ("user", "24") in found
    assert {(name, n) for name, n in found if int(n) <= 8} == set()


def test_only_a_newcomer_has_the_first_departed_node_forgotten():
    rig = Rig(max_departed_nodes=1)
    master, (a, b, c, _) = rig.master(), map(rig.node, "abcd")
    master.allocate()
    shut_down(rig, b, a, c)
    assert rig.node("c").entity.rejoined
    assert hosts(rig) == "abcd"
    rig.node("e")
    assert hosts(rig) == "acde"
    assert [each.node_id.host for each in master.allocate().updated_nodes] == [*"ace"]
    assert not rig.node("b").entity.rejoined
    assert hosts(rig) == "abcde"


def test_a_forgotten_nodes_logs_still_time_out():
    rig = Rig(max_departed_nodes=0, log_aggregation=True)
    master, node = rig.master(), rig.node()
    master.run(node)
    shut_down(rig, node)
    rig.node("b")
    master.finish()
    rig.clock.advance(600_000)
    assert hosts(rig) == "b"
    assert rig.rm.report(master.app_id).log_aggregation_status == Logs.TIME_OUT


def test_a_reported_label_is_known_while_it_is_added_in_use_or_recent():
    rig = Rig(max_departed_nodes=1)
    rig.rm.client.add_node_labels([r.NodeLabel("added")])
    rig.node("stays", node_labels=[r.NodeLabel("used")])
    for name in "added", "used", "old":
        shut_down(rig, rig.node(name, node_labels=[r.NodeLabel(name)]))
    changing = rig.node(node_labels=[r.NodeLabel("recent")])
    changing.beat(node_labels=[r.NodeLabel("now")])
    known = rig.rm.client.get_cluster_node_labels().node_labels
    assert [each.name for each in known] == ["added", "used", "recent", "now"]


def test_the_chances_of_withdrawn_asks_are_dropped():
    site = Site({})
    master, node = site.master(), site.node()
    for id in range(100):
        master.allocate(ask(relax_locality=False, allocation_request_id=id))
        node.beat()
        master.allocate(ask(0, allocation_request_id=id))
    assert 0 < count(site, "Chances") < 40


def test_fifo_keeps_no_size_of_a_master_that_has_gone():
    rig = Rig(max_completed_applications=0, minimum_memory=1)
    for memory in range(1, 30):
        app_id = rig.rm.submit("job", resource=SMALL + r.Resource(memory))
        rig.rm.client.force_kill_application(p.KillApplicationRequest(app_id))
    sizes = (each.memory for each in reachable(rig.rm) if type(each) is r.Resource)
    assert not [memory for memory in sizes if 1024 < memory < 1050]
