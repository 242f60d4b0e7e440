"""A fair scheduler: each container goes to the waiting user who holds the least memory."""

from collections import Counter

from yarnsm import ResourceManager, protocol
from yarnsm.hosting import Caller, RejectedError, Scheduler
from yarnsm.records import NodeId, NodeStatus, Resource


class FairShare(Scheduler):
    def admit(self, app, queue):
        if app.user == "root":
            raise RejectedError("root may not submit applications")

    def schedule(self, node, cluster):
        held = Counter()
        for app in cluster.apps.values():
            held[app.user] += sum(c.allocation.resource.memory for c in app.containers.values())
        while fitting := [ask for ask in cluster.asks() if ask.fits(node)]:
            neediest = min(fitting, key=lambda ask: held[ask.app.user])
            held[neediest.app.user] += neediest.resource.memory
            cluster.allocate(neediest, node)


if __name__ == "__main__":
    with ResourceManager(scheduler=FairShare()) as rm:
        users = ["alice"] * 4 + ["bob"] * 2 + ["root"]
        submitted = [rm.submit("job", Caller(user)) for user in users]

        worker = NodeId("worker1", 8041)  # with room for four masters
        rm.tracker.register_node_manager(
            protocol.RegisterNodeManagerRequest(worker, Resource(4096, 4))
        )
        rm.tracker.node_heartbeat(protocol.NodeHeartbeatRequest(NodeStatus(worker)))

        for report in map(rm.report, submitted):
            memory = max(report.usage.used_resources.memory, 0)
            print(f"{report.user:6}{report.state:9}{memory:5} MB  {report.diagnostics}")
