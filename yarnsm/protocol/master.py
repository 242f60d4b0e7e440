"""What an application master asks of the ResourceManager, and its answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import auto

from yarnsm.machine import State as Named
from yarnsm.records import (
    ApplicationAccessType,
    CollectorInfo,
    Container,
    ContainerId,
    ContainerStatus,
    ContainerUpdateType,
    ExecutionType,
    ExecutionTypeRequest,
    FinalApplicationStatus,
    NodeId,
    NodeReport,
    Record,
    Resource,
    ResourceRequest,
    ResourceTypeInfo,
    Token,
    record,
)
from yarnsm.records.base import EMPTY
from yarnsm.wire import (
    PlacementConstraintMapEntryProto,
    PlacementConstraintProto,
    RejectedSchedulingRequestProto,
)


class SchedulerResourceType(Named):
    MEMORY = auto()
    CPU = auto()


@record
class NMToken(Record):
    node_id: NodeId
    token: Token


@record
class RegisterApplicationMasterRequest(Record):
    host: str | None = None
    rpc_port: int | None = None
    tracking_url: str | None = None
    placement_constraints: Sequence[PlacementConstraintMapEntryProto] = ()


@record
class RegisterApplicationMasterResponse(Record):
    maximum_capability: Resource | None = None
    queue: str | None = None
    application_acls: Mapping[ApplicationAccessType, str] = EMPTY
    containers_from_previous_attempts: Sequence[Container] = ()
    nm_tokens_from_previous_attempts: Sequence[NMToken] = ()
    resource_profiles: Mapping[str, Resource] | None = None
    resource_types: Sequence[ResourceTypeInfo] = ()
    scheduler_resource_types: Sequence[SchedulerResourceType] = ()
    client_to_am_token_master_key: bytes | None = None


@record
class ResourceBlacklistRequest(Record):
    blacklist_additions: Sequence[str] = ()
    blacklist_removals: Sequence[str] = ()


@record
class ResourceSizing(Record):
    num_allocations: int | None = None
    resources: Resource | None = None


@record
class SchedulingRequest(Record):
    resource_sizing: ResourceSizing | None = None
    priority: int | None = None
    allocation_request_id: int | None = None
    execution_type: ExecutionTypeRequest | None = None
    allocation_tags: Sequence[str] = ()
    placement_constraint: PlacementConstraintProto | None = None


@record
class UpdateContainerRequest(Record):
    container_id: ContainerId
    container_version: int
    update_type: ContainerUpdateType
    capability: Resource | None = None
    execution_type: ExecutionType | None = None


@record
class UpdateContainerError(Record):
    reason: str | None = None
    update_request: UpdateContainerRequest | None = None
    current_container_version: int | None = None


@record
class UpdatedContainer(Record):
    update_type: ContainerUpdateType
    container: Container


@record
class PreemptionContainer(Record):
    id: ContainerId


@record
class PreemptionResourceRequest(Record):
    resource: ResourceRequest


@record
class PreemptionContract(Record):
    container: Sequence[PreemptionContainer] = ()
    resource: Sequence[PreemptionResourceRequest] = ()


@record
class StrictPreemptionContract(Record):
    container: Sequence[PreemptionContainer] = ()


@record
class PreemptionMessage(Record):
    contract: PreemptionContract | None = None
    strict_contract: StrictPreemptionContract | None = None


@record
class EnhancedHeadroom(Record):
    total_pending_count: int | None = None
    total_active_cores: int | None = None


@record
class AllocateRequest(Record):
    response_id: int | None = None
    progress: float | None = None
    ask: Sequence[ResourceRequest] = ()
    release: Sequence[ContainerId] = ()
    blacklist_request: ResourceBlacklistRequest | None = None
    update_requests: Sequence[UpdateContainerRequest] = ()
    scheduling_requests: Sequence[SchedulingRequest] = ()
    tracking_url: str | None = None


@record
class AllocateResponse(Record):
    response_id: int | None = None
    allocated_containers: Sequence[Container] = ()
    completed_container_statuses: Sequence[ContainerStatus] = ()
    limit: Resource | None = None
    """The headroom."""
    updated_nodes: Sequence[NodeReport] = ()
    num_cluster_nodes: int | None = None
    preempt: PreemptionMessage | None = None
    nm_tokens: Sequence[NMToken] = ()
    am_rm_token: Token | None = None
    application_priority: int | None = None
    collector_info: CollectorInfo | None = None
    update_errors: Sequence[UpdateContainerError] = ()
    updated_containers: Sequence[UpdatedContainer] = ()
    containers_from_previous_attempts: Sequence[Container] = ()
    rejected_scheduling_requests: Sequence[RejectedSchedulingRequestProto] = ()
    enhanced_headroom: EnhancedHeadroom | None = None


@record
class FinishApplicationMasterRequest(Record):
    final_application_status: FinalApplicationStatus | None = None
    diagnostics: str | None = None
    tracking_url: str | None = None


@record
class FinishApplicationMasterResponse(Record):
    is_unregistered: bool | None = None


@record
class RemoteNode(Record):
    node_id: NodeId
    http_address: str | None = None
    rack_name: str | None = None
    node_partition: str | None = None


@record
class RegisterDistributedSchedulingAMResponse(Record):
    register_response: RegisterApplicationMasterResponse
    max_container_resource: Resource | None = None
    min_container_resource: Resource | None = None
    incr_container_resource: Resource | None = None
    container_token_expiry_interval: int | None = None
    container_id_start: int | None = None
    nodes_for_scheduling: Sequence[RemoteNode] = ()


@record
class DistributedSchedulingAllocateRequest(Record):
    allocate_request: AllocateRequest
    allocated_containers: Sequence[Container] = ()


@record
class DistributedSchedulingAllocateResponse(Record):
    allocate_response: AllocateResponse
    nodes_for_scheduling: Sequence[RemoteNode] = ()
