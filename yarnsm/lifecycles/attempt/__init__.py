"""The attempt (Hadoop's RMAppAttempt): its states, events, updates and chart."""

from yarnsm.lifecycles.attempt.entity import Attempt, State
from yarnsm.lifecycles.attempt.events import (
    AttemptAdded,
    AttemptEvent,
    AttemptNewSaved,
    AttemptUpdateSaved,
    ContainerAllocated,
    ContainerFinished,
    Expire,
    Fail,
    Kill,
    Launched,
    LaunchFailed,
    Recover,
    Registered,
    Start,
    StatusUpdate,
    Unregistered,
)
from yarnsm.lifecycles.attempt.table import CHART
from yarnsm.lifecycles.attempt.updates import DeliverCompletions, NoteLaunch

__all__ = [
    "CHART",
    "Attempt",
    "AttemptAdded",
    "AttemptEvent",
    "AttemptNewSaved",
    "AttemptUpdateSaved",
    "ContainerAllocated",
    "ContainerFinished",
    "DeliverCompletions",
    "Expire",
    "Fail",
    "Kill",
    "LaunchFailed",
    "Launched",
    "NoteLaunch",
    "Recover",
    "Registered",
    "Start",
    "State",
    "StatusUpdate",
    "Unregistered",
]
