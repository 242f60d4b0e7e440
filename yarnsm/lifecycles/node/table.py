"""The node's lifecycle (Hadoop's RMNode).

A node that registers is RUNNING or UNHEALTHY, as its heartbeats say. It can be drained first or
leave at once, and leaving kills its containers. A node that comes back is a new entity with the
same id. Most other events leave an order for the answer to its next heartbeat.
"""

from yarnsm.lifecycles.node import actions as act
from yarnsm.lifecycles.node import events
from yarnsm.lifecycles.node.entity import Node
from yarnsm.lifecycles.node.entity import State as S
from yarnsm.lifecycles.node.events import (
    CleanupApp,
    CleanupContainer,
    Decommission,
    Expire,
    FinishedContainersPulledByAm,
    GracefulDecommission,
    Rebooting,
    Recommission,
    Reconnected,
    ResourceUpdate,
    Shutdown,
    SignalContainer,
    Started,
    StatusUpdate,
    UpdateContainer,
)
from yarnsm.lifecycles.node.guards import drained, runs_no_apps, unhealthy
from yarnsm.machine import Chart, Rows, on
from yarnsm.machine.model import events_in

RESIZE = on(ResourceUpdate, do=act.resize)
FORGET = on(FinishedContainersPulledByAm, do=act.order_removal)
SIGNAL = on(SignalContainer, do=act.order_signal)
WHILE_ACTIVE = (
    on(Decommission, to=S.DECOMMISSIONED, do=act.retire),
    on(Expire, to=S.LOST, do=act.retire),
    on(Rebooting, to=S.REBOOTED, do=act.retire),
    on(Shutdown, to=S.SHUTDOWN, do=act.retire),
    on(CleanupApp, do=act.order_app_cleanup),
    on(CleanupContainer, do=act.order_cleanup),
    FORGET,
    RESIZE,
)

ROWS: Rows[S, Node] = {
    S.NEW: [
        on(Started, when=unhealthy, to=S.UNHEALTHY, do=act.join_unhealthy),
        on(Started, to=S.RUNNING, do=act.join),
        on(Decommission, to=S.DECOMMISSIONED, do=act.retire),
        on(Expire, to=S.LOST, do=act.retire),
        *(FORGET, RESIZE),
    ],
    S.RUNNING: [
        on(StatusUpdate, when=unhealthy, to=S.UNHEALTHY, do=act.fall_ill),
        on(StatusUpdate, do=act.take_heartbeat),
        on(Reconnected, when=runs_no_apps, do=act.reconnect_empty),
        on(Reconnected, do=act.reconnect),
        on(GracefulDecommission, to=S.DECOMMISSIONING, do=act.start_draining),
        on(UpdateContainer, do=act.order_update),
        *(SIGNAL, *WHILE_ACTIVE),
    ],
    S.UNHEALTHY: [
        on(StatusUpdate, when=unhealthy, do=act.note_health),
        on(StatusUpdate, to=S.RUNNING, do=act.get_well),
        on(Reconnected, do=act.reconnect),
        on(GracefulDecommission, to=S.DECOMMISSIONING, do=act.start_draining),
        *(SIGNAL, *WHILE_ACTIVE),
    ],
    S.DECOMMISSIONING: [
        on(StatusUpdate, when=drained, to=S.DECOMMISSIONED, do=act.finish_draining),
        on(StatusUpdate, when=unhealthy, do=act.note_health),
        on(StatusUpdate, do=act.take_heartbeat),
        on(Reconnected, when=runs_no_apps, to=S.DECOMMISSIONED, do=act.retire),
        on(Reconnected, do=act.reconnect),
        on(GracefulDecommission, do=act.set_drain_timeout),
        on(Recommission, to=S.RUNNING, do=act.recommission),
        *WHILE_ACTIVE,
    ],
    S.DECOMMISSIONED: [FORGET, RESIZE],
    S.LOST: [FORGET, RESIZE],
    S.SHUTDOWN: [FORGET, RESIZE],
    S.REBOOTED: [RESIZE],
}

CHART = Chart(name="node", states=tuple(S), events=events_in(events), initial=S.NEW, rows=ROWS)
