"""The container in the ResourceManager (RMContainer): its states, events, updates and chart."""

from yarnsm.lifecycles.container.entity import RMContainer, State
from yarnsm.lifecycles.container.events import (
    PREEMPTED,
    Acquired,
    AcquireUpdatedContainer,
    ChangeResource,
    ContainerEvent,
    Expire,
    Finished,
    Kill,
    Launched,
    NmDoneChangeResource,
    Recover,
    Released,
    Reserved,
    Start,
)
from yarnsm.lifecycles.container.table import CHART
from yarnsm.lifecycles.container.updates import Create, Resize, RollBackIncrease, Unreserve

__all__ = [
    "CHART",
    "PREEMPTED",
    "AcquireUpdatedContainer",
    "Acquired",
    "ChangeResource",
    "ContainerEvent",
    "Create",
    "Expire",
    "Finished",
    "Kill",
    "Launched",
    "NmDoneChangeResource",
    "RMContainer",
    "Recover",
    "Released",
    "Reserved",
    "Resize",
    "RollBackIncrease",
    "Start",
    "State",
    "Unreserve",
]
