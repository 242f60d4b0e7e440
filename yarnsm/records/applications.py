"""Applications: what is submitted, and what a state store keeps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import field

from yarnsm.records.base import EMPTY, Record, record
from yarnsm.records.containers import Container, ContainerLaunchContext, ResourceRequest, Token
from yarnsm.records.enums import (
    ApplicationTimeoutType,
    ExitStatus,
    FinalApplicationStatus,
    LogAggregationStatus,
    YarnApplicationAttemptState,
    YarnApplicationState,
)
from yarnsm.records.ids import ApplicationAttemptId, ApplicationId, ReservationId
from yarnsm.records.resources import Resource


@record
class LogAggregationContext(Record):
    include_pattern: str | None = None
    exclude_pattern: str | None = None
    rolled_logs_include_pattern: str | None = None
    rolled_logs_exclude_pattern: str | None = None
    log_aggregation_policy_class_name: str | None = None
    log_aggregation_policy_parameters: str | None = None


@record
class ApplicationSubmissionContext(Record):
    application_id: ApplicationId | None = None
    application_name: str | None = None
    queue: str | None = None
    priority: int | None = None
    am_container_spec: ContainerLaunchContext | None = None
    resource: Resource | None = None
    """The size of the master's container, unless `am_container_resource_request` gives it."""
    unmanaged_am: bool | None = None
    max_app_attempts: int | None = None
    attempt_failures_validity_interval: int | None = None
    keep_containers_across_application_attempts: bool | None = None
    application_type: str | None = None
    application_tags: Sequence[str] = ()
    application_timeouts: Mapping[ApplicationTimeoutType, int] = EMPTY
    """In seconds."""
    node_label_expression: str | None = None
    am_container_resource_request: Sequence[ResourceRequest] = ()
    reservation_id: ReservationId | None = None
    log_aggregation_context: LogAggregationContext | None = None
    cancel_tokens_when_complete: bool | None = None
    application_scheduling_properties: Mapping[str, str] = EMPTY


@record
class LogAggregationReport(Record):
    application_id: ApplicationId
    log_aggregation_status: LogAggregationStatus
    diagnostics: str | None = None


@record
class CollectorInfo(Record):
    collector_addr: str | None = None
    collector_token: Token | None = None


@record
class AppCollectorData(Record):
    app_id: ApplicationId
    app_collector_addr: str | None = None
    rm_identifier: int | None = None
    version: int | None = None
    app_collector_token: Token | None = None


@record
class Submitter:
    """Who submitted an application."""

    user: str
    real_user: str | None = None
    """The proxy user who acted for `user`, if any."""
    caller_context: str | None = None


@record
class StoredAttempt:
    id: ApplicationAttemptId
    start_time: int = 0
    master_container: Container | None = None
    state: YarnApplicationAttemptState | None = None
    """Its final state, or None if it had not ended."""
    final_status: FinalApplicationStatus | None = None
    exit_status: int = ExitStatus.INVALID.value
    diagnostics: str = ""
    tracking_url: str = "N/A"
    finish_time: int = 0
    resource_seconds: Mapping[str, int] = EMPTY
    preempted_resource_seconds: Mapping[str, int] = EMPTY
    allocated_containers: int = 0


@record
class StoredApplication:
    id: ApplicationId
    context: ApplicationSubmissionContext = field(repr=False)
    submitter: Submitter
    submit_time: int = 0
    start_time: int = 0
    launch_time: int = 0
    deadline: int | None = None
    state: YarnApplicationState | None = None
    """Its final state, or None if it had not ended."""
    diagnostics: str = ""
    finish_time: int = 0


@record
class StoredTimer:
    """A timer that a derived chart started, and the input that it will send."""

    timer: str
    due: int
    machine: str
    input: str
    fields: Mapping[str, Any]


@record
class StoredExtension:
    """What a derived chart has added to one entity: a state, data and timers."""

    machine: str
    id: str
    state: str | None = None
    """None while it is in one of YARN's own."""
    came_from: str | None = None
    """The last of YARN's own states that it was in."""
    bound_for: str | None = None
    data: Mapping[str, Any] = EMPTY
    timers: Sequence[StoredTimer] = ()
