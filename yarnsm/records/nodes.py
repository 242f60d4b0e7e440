"""The records in which a node reports its status, labels and attributes."""

from __future__ import annotations

from collections.abc import Sequence
from enum import auto

from yarnsm.machine import State as Named
from yarnsm.records.base import Record, record
from yarnsm.records.containers import Container, ContainerStatus
from yarnsm.records.ids import ApplicationId, NodeId
from yarnsm.records.resources import ResourceUtilization


@record
class NodeHealthStatus(Record):
    is_node_healthy: bool | None = None
    health_report: str | None = None
    last_health_report_time: int | None = None


@record
class OpportunisticContainersStatus(Record):
    running_opport_containers: int | None = None
    opport_memory_used: int | None = None
    """In GB, rounded up."""
    opport_cores_used: int | None = None
    queued_opport_containers: int | None = None
    wait_queue_length: int | None = None
    estimated_queue_wait_time: int | None = None
    opport_queue_capacity: int | None = None


@record
class NodeStatus(Record):
    """What a node reports in a heartbeat: its health and its containers."""

    node_id: NodeId | None = None
    response_id: int | None = None
    containers_statuses: Sequence[ContainerStatus] = ()
    node_health_status: NodeHealthStatus | None = None
    keep_alive_applications: Sequence[ApplicationId] = ()
    containers_utilization: ResourceUtilization | None = None
    node_utilization: ResourceUtilization | None = None
    increased_containers: Sequence[Container] = ()
    opportunistic_containers_status: OpportunisticContainersStatus | None = None

    @property
    def healthy(self) -> bool:
        """Whether the node is healthy. One that does not report its health is."""
        return self.node_health_status is None or bool(self.node_health_status.is_node_healthy)


@record
class NodeLabel(Record):
    name: str
    is_exclusive: bool | None = None


@record
class NodeAttributeKey(Record):
    attribute_name: str
    attribute_prefix: str | None = None


@record
class NodeAttribute(Record):
    attribute_key: NodeAttributeKey
    attribute_value: str | None = None


class NodeAttributeType(Named):
    STRING = auto()


@record
class NodeAttributeInfo(Record):
    attribute_key: NodeAttributeKey
    attribute_type: NodeAttributeType


@record
class NodeIdToLabels(Record):
    node_id: NodeId
    """Port 0 stands for every node on the host."""
    node_labels: Sequence[str] = ()


@record
class LabelsToNodeIds(Record):
    node_labels: str
    node_id: Sequence[NodeId] = ()
