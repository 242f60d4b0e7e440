"""The node (Hadoop's RMNode): its states, events, updates and chart."""

from yarnsm.lifecycles.node.entity import Node, State
from yarnsm.lifecycles.node.events import (
    CleanupApp,
    CleanupContainer,
    ContainerAllocated,
    Decommission,
    Expire,
    FinishedContainersPulledByAm,
    GracefulDecommission,
    NodeEvent,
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
from yarnsm.lifecycles.node.table import CHART
from yarnsm.lifecycles.node.updates import (
    Create,
    DeliverOrders,
    SetAttributes,
    SetLabels,
    Supersede,
)

__all__ = [
    "CHART",
    "CleanupApp",
    "CleanupContainer",
    "ContainerAllocated",
    "Create",
    "Decommission",
    "DeliverOrders",
    "Expire",
    "FinishedContainersPulledByAm",
    "GracefulDecommission",
    "Node",
    "NodeEvent",
    "Rebooting",
    "Recommission",
    "Reconnected",
    "ResourceUpdate",
    "SetAttributes",
    "SetLabels",
    "Shutdown",
    "SignalContainer",
    "Started",
    "State",
    "StatusUpdate",
    "Supersede",
    "UpdateContainer",
]
