"""What a client asks of the ResourceManager, and its answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import auto

from yarnsm.machine import State as Named
from yarnsm.records import (
    ApplicationAttemptId,
    ApplicationAttemptReport,
    ApplicationId,
    ApplicationReport,
    ApplicationSubmissionContext,
    ApplicationTimeoutType,
    ContainerId,
    ContainerReport,
    NodeReport,
    NodeState,
    Record,
    Resource,
    YarnApplicationState,
    YarnClusterMetrics,
    record,
)
from yarnsm.records.base import EMPTY


class ApplicationsRequestScope(Named):
    ALL = auto()
    VIEWABLE = auto()
    OWN = auto()


@record
class GetNewApplicationRequest(Record):
    pass


@record
class GetNewApplicationResponse(Record):
    application_id: ApplicationId
    maximum_capability: Resource | None = None


@record
class SubmitApplicationRequest(Record):
    application_submission_context: ApplicationSubmissionContext


@record
class SubmitApplicationResponse(Record):
    pass


@record
class KillApplicationRequest(Record):
    application_id: ApplicationId
    diagnostics: str | None = None


@record
class KillApplicationResponse(Record):
    is_kill_completed: bool | None = None


@record
class FailApplicationAttemptRequest(Record):
    application_attempt_id: ApplicationAttemptId


@record
class FailApplicationAttemptResponse(Record):
    pass


@record
class MoveApplicationAcrossQueuesRequest(Record):
    application_id: ApplicationId
    target_queue: str


@record
class MoveApplicationAcrossQueuesResponse(Record):
    pass


@record
class UpdateApplicationPriorityRequest(Record):
    application_id: ApplicationId
    application_priority: int


@record
class UpdateApplicationPriorityResponse(Record):
    application_priority: int | None = None


@record
class UpdateApplicationTimeoutsRequest(Record):
    application_id: ApplicationId
    application_timeouts: Mapping[ApplicationTimeoutType, str] = EMPTY


@record
class UpdateApplicationTimeoutsResponse(Record):
    application_timeouts: Mapping[ApplicationTimeoutType, str] = EMPTY


@record
class SignalContainerResponse(Record):
    pass


@record
class GetApplicationReportRequest(Record):
    application_id: ApplicationId


@record
class GetApplicationReportResponse(Record):
    application_report: ApplicationReport


@record
class GetApplicationsRequest(Record):
    application_types: Sequence[str] = ()
    application_states: Sequence[YarnApplicationState] = ()
    users: Sequence[str] = ()
    queues: Sequence[str] = ()
    application_tags: Sequence[str] = ()
    name: str | None = None
    scope: ApplicationsRequestScope | None = None
    limit: int | None = None
    start_begin: int | None = None
    start_end: int | None = None
    finish_begin: int | None = None
    finish_end: int | None = None


@record
class GetApplicationsResponse(Record):
    applications: Sequence[ApplicationReport] = ()


@record
class GetApplicationAttemptReportRequest(Record):
    application_attempt_id: ApplicationAttemptId


@record
class GetApplicationAttemptReportResponse(Record):
    application_attempt_report: ApplicationAttemptReport


@record
class GetApplicationAttemptsRequest(Record):
    application_id: ApplicationId


@record
class GetApplicationAttemptsResponse(Record):
    application_attempts: Sequence[ApplicationAttemptReport] = ()


@record
class GetContainerReportRequest(Record):
    container_id: ContainerId


@record
class GetContainerReportResponse(Record):
    container_report: ContainerReport


@record
class GetContainersRequest(Record):
    application_attempt_id: ApplicationAttemptId


@record
class GetContainersResponse(Record):
    containers: Sequence[ContainerReport] = ()


@record
class GetClusterNodesRequest(Record):
    node_states: Sequence[NodeState] = ()


@record
class GetClusterNodesResponse(Record):
    node_reports: Sequence[NodeReport] = ()


@record
class GetClusterMetricsRequest(Record):
    pass


@record
class GetClusterMetricsResponse(Record):
    cluster_metrics: YarnClusterMetrics


@record
class GetAllResourceProfilesRequest(Record):
    pass


@record
class GetAllResourceProfilesResponse(Record):
    resource_profiles: Mapping[str, Resource] = EMPTY


@record
class GetResourceProfileRequest(Record):
    profile: str


@record
class GetResourceProfileResponse(Record):
    resources: Resource
