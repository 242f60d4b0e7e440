"""The reports that a ResourceManager gives to clients. Times are milliseconds since 1970."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from yarnsm.records.base import EMPTY, Record, on_wire, record
from yarnsm.records.containers import Token
from yarnsm.records.enums import (
    ApplicationTimeoutType,
    ContainerState,
    ExecutionType,
    FinalApplicationStatus,
    LogAggregationStatus,
    NodeState,
    NodeUpdateType,
    YarnApplicationAttemptState,
    YarnApplicationState,
)
from yarnsm.records.ids import ApplicationAttemptId, ApplicationId, ContainerId, NodeId
from yarnsm.records.nodes import NodeAttribute
from yarnsm.records.resources import Resource, ResourceUtilization


@record
class ApplicationResourceUsageReport(Record):
    num_used_containers: int | None = None
    num_reserved_containers: int | None = None
    used_resources: Resource | None = None
    reserved_resources: Resource | None = None
    needed_resources: Resource | None = None
    memory_seconds: int | None = None
    vcore_seconds: int | None = None
    queue_usage_percentage: float | None = None
    cluster_usage_percentage: float | None = None
    preempted_memory_seconds: int | None = None
    preempted_vcore_seconds: int | None = None
    resource_seconds: Mapping[str, int] = on_wire("application_resource_usage_map", EMPTY)
    preempted_resource_seconds: Mapping[str, int] = on_wire(
        "application_preempted_resource_usage_map", EMPTY
    )


@record
class ApplicationTimeout(Record):
    application_timeout_type: ApplicationTimeoutType
    expire_time: str | None = None
    remaining_time: int | None = None
    """In seconds; -1 if unlimited."""


@record
class ApplicationReport(Record):
    application_id: ApplicationId | None = None
    name: str | None = None
    user: str | None = None
    queue: str | None = None
    state: YarnApplicationState | None = on_wire("yarn_application_state")
    final_status: FinalApplicationStatus | None = on_wire("final_application_status")
    progress: float | None = None
    diagnostics: str | None = None
    application_type: str | None = None
    application_tags: Sequence[str] = ()
    priority: int | None = None
    current_application_attempt_id: ApplicationAttemptId | None = None
    host: str | None = None
    rpc_port: int | None = None
    tracking_url: str | None = None
    original_tracking_url: str | None = None
    submit_time: int | None = None
    start_time: int | None = None
    launch_time: int | None = None
    finish_time: int | None = None
    usage: ApplicationResourceUsageReport | None = on_wire("app_resource_Usage")
    log_aggregation_status: LogAggregationStatus | None = None
    unmanaged_application: bool | None = None
    app_node_label_expression: str | None = None
    am_node_label_expression: str | None = None
    app_timeouts: Mapping[ApplicationTimeoutType, ApplicationTimeout] = EMPTY
    client_to_am_token: Token | None = None
    am_rm_token: Token | None = None
    rm_cluster_id: str | None = None


@record
class ApplicationAttemptReport(Record):
    application_attempt_id: ApplicationAttemptId | None = None
    state: YarnApplicationAttemptState | None = on_wire("yarn_application_attempt_state")
    am_container_id: ContainerId | None = None
    host: str | None = None
    rpc_port: int | None = None
    tracking_url: str | None = None
    original_tracking_url: str | None = None
    diagnostics: str | None = None
    start_time: int | None = None
    finish_time: int | None = None


@record
class ContainerReport(Record):
    container_id: ContainerId | None = None
    state: ContainerState | None = on_wire("container_state")
    exit_status: int | None = on_wire("container_exit_status")
    diagnostics: str | None = on_wire("diagnostics_info")
    resource: Resource | None = None
    node_id: NodeId | None = None
    priority: int | None = None
    creation_time: int | None = None
    finish_time: int | None = None
    log_url: str | None = None
    node_http_address: str | None = None
    execution_type: ExecutionType | None = None
    exposed_ports: str | None = None


@record
class NodeReport(Record):
    node_id: NodeId | None = None
    state: NodeState | None = on_wire("node_state")
    http_address: str | None = None
    rack_name: str | None = None
    used: Resource | None = None
    capability: Resource | None = None
    num_containers: int | None = None
    health_report: str | None = None
    last_health_report_time: int | None = None
    node_labels: Sequence[str] = ()
    node_attributes: Sequence[NodeAttribute] = ()
    containers_utilization: ResourceUtilization | None = None
    node_utilization: ResourceUtilization | None = None
    decommissioning_timeout: int | None = None
    node_update_type: NodeUpdateType | None = None


@record
class YarnClusterMetrics(Record):
    num_node_managers: int | None = None
    num_active_nms: int | None = None
    num_unhealthy_nms: int | None = None
    num_decommissioning_nms: int | None = None
    num_decommissioned_nms: int | None = None
    num_lost_nms: int | None = None
    num_rebooted_nms: int | None = None
    num_shutdown_nms: int | None = None
