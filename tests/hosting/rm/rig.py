"""A ResourceManager on a virtual clock, with nodes and masters that keep their response ids."""

from yarnsm import ResourceManager, Settings
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm.hosting import VirtualClock

SMALL, BIG = r.Resource(1024, 1), r.Resource(4096, 4)


def ask(count=1, size=SMALL, place=r.ANY, priority=1, **more):
    return r.ResourceRequest(priority, place, size, count, **more)


class Rig:
    def __init__(self, *, clock=None, **options):
        settings = {n: options.pop(n) for n in list(options) if hasattr(Settings, n)}
        self.clock = clock or VirtualClock()
        self.rm = ResourceManager(Settings(**settings), clock=self.clock, **options)

    def node(self, host="a", size=r.Resource(8192, 8), **request):
        return Node(self.rm, host, size, **request)

    def master(self, name="job", **context):
        """Submit an unmanaged application, and register."""
        return Master(self.rm, self.rm.submit(name, unmanaged_am=True, **context))


class Node:
    def __init__(self, rm, host, size, **request):
        self.rm, self.id, self.response_id = rm, r.NodeId(host, 8041), 0
        request = p.RegisterNodeManagerRequest(self.id, size, 8042, **request)
        self.registered = rm.tracker.register_node_manager(request)

    def beat(self, running=(), done=(), status=None, **request):
        statuses = [
            *(r.ContainerStatus(c.id, r.ContainerState.C_RUNNING) for c in running),
            *(r.ContainerStatus(c.id, r.ContainerState.C_COMPLETE, exit_status=0) for c in done),
        ]
        status = r.NodeStatus(self.id, self.response_id, statuses, **(status or {}))
        response = self.rm.tracker.node_heartbeat(p.NodeHeartbeatRequest(status, **request))
        self.response_id = response.response_id
        return response

    @property
    def entity(self):
        return self.rm.engine.nodes[self.id]


class Master:
    def __init__(self, rm, app_id, **request):
        self.rm, self.app_id, self.response_id = rm, app_id, 0
        self.id = rm.report(app_id).current_application_attempt_id
        request = p.RegisterApplicationMasterRequest(**request)
        self.registered = rm.master.register_application_master(request, self.id)

    def allocate(self, *asks, **request):
        request = p.AllocateRequest(self.response_id, ask=asks, **request)
        response = self.rm.master.allocate(request, self.id)
        self.response_id = response.response_id
        return response

    def take(self):
        return self.allocate().allocated_containers

    def run(self, node, count=1, size=SMALL):
        """Get containers on the node, and have it report them running."""
        self.allocate(ask(count, size))
        node.beat()
        granted = self.take()
        node.beat(granted)
        return granted

    def finish(self):
        request = p.FinishApplicationMasterRequest(r.FinalApplicationStatus.SUCCEEDED)
        return self.rm.master.finish_application_master(request, self.id)
