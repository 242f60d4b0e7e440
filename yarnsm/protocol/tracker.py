"""What a NodeManager tells the ResourceManager, and its answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import auto

from attrs import field

from yarnsm.machine import State as Named
from yarnsm.records import (
    AppCollectorData,
    ApplicationId,
    Container,
    ContainerId,
    LogAggregationReport,
    NMContainerStatus,
    NodeAttribute,
    NodeId,
    NodeLabel,
    NodeStatus,
    Record,
    Resource,
    SignalContainerRequest,
    record,
)
from yarnsm.records.base import EMPTY


class NodeAction(Named):
    NORMAL = auto()
    RESYNC = auto()
    SHUTDOWN = auto()


@record
class MasterKey(Record):
    key_id: int | None = None
    key: bytes | None = field(default=None, repr=False, metadata={"wire": "bytes"})


@record
class ContainerQueuingLimit(Record):
    max_queue_length: int | None = None
    max_queue_wait_time_in_ms: int | None = None


@record
class RegisterNodeManagerRequest(Record):
    node_id: NodeId
    resource: Resource
    http_port: int | None = None
    nm_version: str | None = None
    container_statuses: Sequence[NMContainerStatus] = ()
    running_applications: Sequence[ApplicationId] = ()
    node_status: NodeStatus | None = None
    node_labels: Sequence[NodeLabel] | None = None
    node_attributes: Sequence[NodeAttribute] | None = None
    physical_resource: Resource | None = None
    log_aggregation_reports_for_apps: Sequence[LogAggregationReport] = ()


@record
class RegisterNodeManagerResponse(Record):
    node_action: NodeAction | None = None
    diagnostics_message: str | None = None
    rm_identifier: int | None = None
    rm_version: str | None = None
    resource: Resource | None = None
    container_token_master_key: MasterKey | None = None
    nm_token_master_key: MasterKey | None = None
    are_node_labels_accepted_by_rm: bool | None = None
    are_node_attributes_accepted_by_rm: bool | None = None


@record
class NodeHeartbeatRequest(Record):
    node_status: NodeStatus
    node_labels: Sequence[NodeLabel] | None = None
    node_attributes: Sequence[NodeAttribute] | None = None
    log_aggregation_reports_for_apps: Sequence[LogAggregationReport] = ()
    registering_collectors: Sequence[AppCollectorData] = ()
    last_known_container_token_master_key: MasterKey | None = None
    last_known_nm_token_master_key: MasterKey | None = None
    token_sequence_no: int | None = None


@record
class NodeHeartbeatResponse(Record):
    node_action: NodeAction | None = None
    response_id: int | None = None
    diagnostics_message: str | None = None
    next_heart_beat_interval: int | None = None
    containers_to_cleanup: Sequence[ContainerId] = ()
    applications_to_cleanup: Sequence[ApplicationId] = ()
    containers_to_be_removed_from_nm: Sequence[ContainerId] = ()
    containers_to_signal: Sequence[SignalContainerRequest] = ()
    containers_to_update: Sequence[Container] = ()
    containers_to_decrease: Sequence[Container] = ()
    resource: Resource | None = None
    container_queuing_limit: ContainerQueuingLimit | None = None
    app_collectors: Sequence[AppCollectorData] = ()
    container_token_master_key: MasterKey | None = None
    nm_token_master_key: MasterKey | None = None
    system_credentials_for_apps: Mapping[ApplicationId, bytes] = EMPTY
    token_sequence_no: int | None = None
    are_node_labels_accepted_by_rm: bool | None = None
    are_node_attributes_accepted_by_rm: bool | None = None


@record
class UnRegisterNodeManagerRequest(Record):
    node_id: NodeId


@record
class UnRegisterNodeManagerResponse(Record):
    pass
