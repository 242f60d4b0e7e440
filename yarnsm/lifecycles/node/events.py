"""The node's events."""

from __future__ import annotations

from collections.abc import Sequence

from yarnsm.lifecycles.node.entity import Node
from yarnsm.machine import Event
from yarnsm.records import (
    ApplicationId,
    Container,
    ContainerId,
    ContainerUpdateType,
    LogAggregationReport,
    NMContainerStatus,
    NodeId,
    NodeStatus,
    Resource,
    SignalContainerRequest,
    record,
)


@record
class NodeEvent(Event[Node]):
    machine = "node"
    id: NodeId


@record
class Started(NodeEvent):
    status: NodeStatus | None = None
    containers: Sequence[NMContainerStatus] = ()
    running_apps: Sequence[ApplicationId] = ()
    log_reports: Sequence[LogAggregationReport] = ()


@record
class Decommission(NodeEvent):
    pass


@record
class GracefulDecommission(NodeEvent):
    timeout: int | None = None
    """In seconds, if not the setting's."""


@record
class Recommission(NodeEvent):
    pass


@record
class ResourceUpdate(NodeEvent):
    capability: Resource


@record
class StatusUpdate(NodeEvent):
    status: NodeStatus
    log_reports: Sequence[LogAggregationReport] = ()


@record
class Rebooting(NodeEvent):
    pass


@record
class Reconnected(NodeEvent):
    capability: Resource
    http_port: int = 8042
    version: str = ""
    containers: Sequence[NMContainerStatus] = ()
    running_apps: Sequence[ApplicationId] = ()


@record
class Shutdown(NodeEvent):
    pass


@record
class CleanupApp(NodeEvent):
    app_id: ApplicationId


@record
class ContainerAllocated(NodeEvent):
    """Hadoop declares this event, and no state accepts it."""


@record
class CleanupContainer(NodeEvent):
    container_id: ContainerId


@record
class UpdateContainer(NodeEvent):
    container: Container
    update_type: ContainerUpdateType


@record
class SignalContainer(NodeEvent):
    request: SignalContainerRequest


@record
class FinishedContainersPulledByAm(NodeEvent):
    container_ids: Sequence[ContainerId] = ()


@record
class Expire(NodeEvent):
    pass
