"""The container's events in the ResourceManager."""

from __future__ import annotations

from yarnsm.lifecycles.container.entity import RMContainer
from yarnsm.machine import Event
from yarnsm.records import (
    ContainerId,
    ContainerStatus,
    ExitStatus,
    NMContainerStatus,
    Resource,
    record,
)

APPLICATION_COMPLETED = "Container of a completed application"
NODE_LOST = "Container released on a *lost* node"
PREEMPTED = "Container preempted by scheduler"


@record
class ContainerEvent(Event[RMContainer]):
    machine = "container"
    id: ContainerId


@record
class Start(ContainerEvent):
    pass


@record
class Acquired(ContainerEvent):
    pass


@record
class Kill(ContainerEvent):
    diagnostics: str = ""
    exit_status: int = ExitStatus.ABORTED.value


@record
class Reserved(ContainerEvent):
    resource: Resource | None = None
    """If not the container's own size."""


@record
class AcquireUpdatedContainer(ContainerEvent):
    increased: bool = False


@record
class Launched(ContainerEvent):
    pass


@record
class Finished(ContainerEvent):
    status: ContainerStatus


@record
class Released(ContainerEvent):
    pass


@record
class Expire(ContainerEvent):
    pass


@record
class Recover(ContainerEvent):
    report: NMContainerStatus


@record
class ChangeResource(ContainerEvent):
    """Hadoop declares this event, and no state accepts it."""


@record
class NmDoneChangeResource(ContainerEvent):
    resource: Resource
