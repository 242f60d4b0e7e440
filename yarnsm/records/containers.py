"""Containers: what is asked for, what is granted, how to launch it, and how it is doing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import field

from yarnsm.records.base import EMPTY, Record, record
from yarnsm.records.enums import (
    ApplicationAccessType,
    ContainerRetryPolicy,
    ContainerState,
    ContainerSubState,
    ExecutionType,
    LocalResourceType,
    LocalResourceVisibility,
    SignalContainerCommand,
)
from yarnsm.records.ids import ContainerId, NodeId
from yarnsm.records.resources import Resource

ANY = "*"
"""The resource name that asks for any node."""


@record
class Token(Record):
    """A security token, which yarnsm passes on and never reads."""

    identifier: bytes
    password: bytes = field(repr=False)
    kind: str
    service: str


@record
class ExecutionTypeRequest(Record):
    execution_type: ExecutionType | None = None
    enforce_execution_type: bool | None = None


@record
class ResourceRequest(Record):
    """How many containers of one size are wanted in all, on a host, on a rack or anywhere."""

    priority: int | None = None
    resource_name: str | None = None
    capability: Resource | None = None
    num_containers: int | None = None
    relax_locality: bool | None = None
    node_label_expression: str | None = None
    execution_type_request: ExecutionTypeRequest | None = None
    allocation_request_id: int | None = None


@record
class Container(Record):
    """A grant of resources on one node."""

    id: ContainerId
    node_id: NodeId
    resource: Resource
    node_http_address: str | None = None
    priority: int | None = None
    container_token: Token | None = None
    execution_type: ExecutionType | None = None
    allocation_request_id: int | None = None
    version: int | None = None
    allocation_tags: Sequence[str] = ()
    exposed_ports: str | None = None


@record
class ContainerStatus(Record):
    container_id: ContainerId | None = None
    state: ContainerState | None = None
    container_sub_state: ContainerSubState | None = None
    exit_status: int | None = None
    diagnostics: str | None = None
    capability: Resource | None = None
    execution_type: ExecutionType | None = None
    container_attributes: Mapping[str, str] = EMPTY


@record
class NMContainerStatus(Record):
    """What a registering node says of a container: enough to rebuild it."""

    container_id: ContainerId
    container_state: ContainerState | None = None
    resource: Resource | None = None
    priority: int | None = None
    diagnostics: str | None = None
    container_exit_status: int | None = None
    creation_time: int | None = None
    node_label_expression: str | None = None
    version: int | None = None
    execution_type: ExecutionType | None = None
    allocation_request_id: int | None = None
    allocation_tags: Sequence[str] = ()

    @property
    def status(self) -> ContainerStatus:
        return ContainerStatus(
            self.container_id,
            self.container_state,
            exit_status=self.container_exit_status or 0,
            diagnostics=self.diagnostics,
            execution_type=self.execution_type or ExecutionType.GUARANTEED,
        )


@record
class SignalContainerRequest(Record):
    container_id: ContainerId
    command: SignalContainerCommand


@record
class URL(Record):
    scheme: str | None = None
    host: str | None = None
    port: int | None = None
    file: str | None = None
    user_info: str | None = None


@record
class LocalResource(Record):
    """A file that must be in a container's working folder before it starts."""

    resource: URL | None = None
    size: int | None = None
    timestamp: int | None = None
    type: LocalResourceType | None = None
    visibility: LocalResourceVisibility | None = None
    pattern: str | None = None
    should_be_uploaded_to_shared_cache: bool | None = None


@record
class ContainerRetryContext(Record):
    retry_policy: ContainerRetryPolicy | None = None
    error_codes: Sequence[int] = ()
    max_retries: int | None = None
    """-1 means for ever."""
    retry_interval: int | None = None
    failures_validity_interval: int | None = None


@record
class ContainerLaunchContext(Record):
    command: Sequence[str] = ()
    """Joined with spaces and run by a shell."""
    environment: Mapping[str, str] = EMPTY
    local_resources: Mapping[str, LocalResource] = EMPTY
    container_retry_context: ContainerRetryContext | None = None
    application_acls: Mapping[ApplicationAccessType, str] = EMPTY
    service_data: Mapping[str, bytes] = EMPTY
    tokens: bytes | None = field(default=None, repr=False)
    tokens_conf: bytes | None = None
