"""The application's events on one node."""

from __future__ import annotations

from yarnsm.lifecycles.nm_app.entity import NMApp
from yarnsm.machine import Event
from yarnsm.records import ApplicationId, ContainerId, record


@record
class NMAppEvent(Event[NMApp]):
    machine = "nm-app"
    id: ApplicationId


@record
class InitApplication(NMAppEvent):
    pass


@record
class InitContainer(NMAppEvent):
    container_id: ContainerId


@record
class FinishApplication(NMAppEvent):
    diagnostics: str = "Application killed by ResourceManager"


@record
class ApplicationInited(NMAppEvent):
    pass


@record
class ApplicationResourcesCleanedup(NMAppEvent):
    pass


@record
class ApplicationContainerFinished(NMAppEvent):
    container_id: ContainerId


@record
class ApplicationLogHandlingInited(NMAppEvent):
    pass


@record
class ApplicationLogHandlingFinished(NMAppEvent):
    pass


@record
class ApplicationLogHandlingFailed(NMAppEvent):
    pass
