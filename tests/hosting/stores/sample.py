"""A live, a finished and a failed application. formats/store-1.db holds them, and never changes."""

from yarnsm import AMRMClient, ResourceManager
from yarnsm import protocol as p
from yarnsm.hosting import Caller, VirtualClock
from yarnsm.records import (
    ApplicationTimeoutType,
    ContainerLaunchContext,
    ContainerState,
    ContainerStatus,
    NodeId,
    NodeStatus,
    Resource,
)

NODE = NodeId("host1", 8041)
START = 1_700_000_000_000
LAUNCH = ContainerLaunchContext(["./master"], {"GREETING": "grüß dich"}, tokens=b"\x00\xff")


def fill(store):
    clock = VirtualClock(START)
    with ResourceManager(store=store, clock=clock) as rm:
        live = rm.submit(
            "live",
            Caller("alice"),
            am_container_spec=LAUNCH,
            application_tags=["nightly"],
            application_timeouts={ApplicationTimeoutType.LIFETIME: 600},
        )
        finished = rm.submit("finished", Caller("bob"))
        failed = rm.submit("failed", Caller("carol"), max_app_attempts=1)
        rm.tracker.register_node_manager(p.RegisterNodeManagerRequest(NODE, Resource(8192, 8)))
        rm.tracker.node_heartbeat(p.NodeHeartbeatRequest(NodeStatus(NODE, 0)))
        attempts = [rm.engine.apps[each].current_attempt for each in (live, finished, failed)]
        masters = [AMRMClient(rm.master, attempt.id) for attempt in attempts]
        for master in masters:
            master.register("host1", 7077)
        clock.advance(5000)
        masters[1].unregister(diagnostics="all done", tracking_url="http://history/2")
        exits = [
            ContainerStatus(a.master_container.id, ContainerState.C_COMPLETE, exit_status=code)
            for a, code in zip(attempts[1:], (0, 3), strict=True)
        ]
        rm.tracker.node_heartbeat(p.NodeHeartbeatRequest(NodeStatus(NODE, 1, exits)))
