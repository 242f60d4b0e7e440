"""The attempt's events."""

from __future__ import annotations

from yarnsm.lifecycles.attempt.entity import Attempt
from yarnsm.machine import Event
from yarnsm.records import (
    ApplicationAttemptId,
    ContainerId,
    ContainerStatus,
    FinalApplicationStatus,
    NodeId,
    StoredAttempt,
    record,
)


@record
class AttemptEvent(Event[Attempt]):
    machine = "attempt"
    id: ApplicationAttemptId


@record
class Start(AttemptEvent):
    pass


@record
class Kill(AttemptEvent):
    diagnostics: str = ""


@record
class Fail(AttemptEvent):
    diagnostics: str = ""


@record
class Launched(AttemptEvent):
    pass


@record
class LaunchFailed(AttemptEvent):
    diagnostics: str = ""


@record
class Expire(AttemptEvent):
    pass


@record
class Registered(AttemptEvent):
    host: str = ""
    rpc_port: int = 0
    tracking_url: str = ""


@record
class StatusUpdate(AttemptEvent):
    progress: float = 0.0
    tracking_url: str | None = None


@record
class Unregistered(AttemptEvent):
    final_status: FinalApplicationStatus | None = None
    diagnostics: str = ""
    tracking_url: str = ""


@record
class ContainerAllocated(AttemptEvent):
    container_id: ContainerId


@record
class ContainerFinished(AttemptEvent):
    node_id: NodeId
    status: ContainerStatus


@record
class AttemptNewSaved(AttemptEvent):
    pass


@record
class AttemptUpdateSaved(AttemptEvent):
    pass


@record
class AttemptAdded(AttemptEvent):
    pass


@record
class Recover(AttemptEvent):
    stored: StoredAttempt
