"""The application on one node (Hadoop's ApplicationImpl): its states, events, updates and chart."""

from yarnsm.lifecycles.nm_app.entity import NMApp, State
from yarnsm.lifecycles.nm_app.events import (
    ApplicationContainerFinished,
    ApplicationInited,
    ApplicationLogHandlingFailed,
    ApplicationLogHandlingFinished,
    ApplicationLogHandlingInited,
    ApplicationResourcesCleanedup,
    FinishApplication,
    InitApplication,
    InitContainer,
    NMAppEvent,
)
from yarnsm.lifecycles.nm_app.table import CHART
from yarnsm.lifecycles.nm_app.updates import Create, Forget

__all__ = [
    "CHART",
    "ApplicationContainerFinished",
    "ApplicationInited",
    "ApplicationLogHandlingFailed",
    "ApplicationLogHandlingFinished",
    "ApplicationLogHandlingInited",
    "ApplicationResourcesCleanedup",
    "Create",
    "FinishApplication",
    "Forget",
    "InitApplication",
    "InitContainer",
    "NMApp",
    "NMAppEvent",
    "State",
]
