"""The application's events."""

from __future__ import annotations

from collections.abc import Sequence

from yarnsm.lifecycles.app.entity import App
from yarnsm.machine import Event
from yarnsm.records import (
    ApplicationId,
    NodeId,
    NodeUpdateType,
    StoredApplication,
    StoredAttempt,
    record,
)


@record
class AppEvent(Event[App]):
    machine = "app"
    id: ApplicationId


@record
class Start(AppEvent):
    pass


@record
class Recover(AppEvent):
    stored: StoredApplication
    attempts: Sequence[StoredAttempt] = ()


@record
class Kill(AppEvent):
    diagnostics: str = ""


@record
class AppRejected(AppEvent):
    diagnostics: str = ""


@record
class AppAccepted(AppEvent):
    pass


@record
class AttemptRegistered(AppEvent):
    pass


@record
class AttemptUnregistered(AppEvent):
    pass


@record
class AttemptFinished(AppEvent):
    diagnostics: str = ""


@record
class AttemptFailed(AppEvent):
    diagnostics: str = ""


@record
class AttemptKilled(AppEvent):
    diagnostics: str = ""


@record
class NodeUpdate(AppEvent):
    node_id: NodeId
    update: NodeUpdateType


@record
class AttemptLaunched(AppEvent):
    pass


@record
class AppRunningOnNode(AppEvent):
    node_id: NodeId
    only_acquired: bool = False
    """A container was handed to the master, but the node has not reported it."""


@record
class AppNewSaved(AppEvent):
    pass


@record
class AppUpdateSaved(AppEvent):
    pass


@record
class AppSaveFailed(AppEvent):
    diagnostics: str = ""
