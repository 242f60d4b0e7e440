"""The container's events on its node."""

from __future__ import annotations

from yarnsm.lifecycles.nm_container.entity import NMContainer
from yarnsm.machine import Event
from yarnsm.records import Container, ContainerId, ContainerLaunchContext, ExitStatus, record


@record
class NMContainerEvent(Event[NMContainer]):
    machine = "nm-container"
    id: ContainerId


@record
class InitContainer(NMContainerEvent):
    pass


@record
class KillContainer(NMContainerEvent):
    diagnostics: str = "Container killed by the ApplicationMaster."
    exit_status: int = ExitStatus.KILLED_BY_APPMASTER.value


@record
class UpdateDiagnosticsMsg(NMContainerEvent):
    diagnostics: str


@record
class ContainerDone(NMContainerEvent):
    """Hadoop declares this event, and no state accepts it."""


@record
class ReinitializeContainer(NMContainerEvent):
    launch_context: ContainerLaunchContext | None = None
    """None restarts it as it is."""
    auto_commit: bool = True


@record
class RollbackReinit(NMContainerEvent):
    pass


@record
class PauseContainer(NMContainerEvent):
    diagnostics: str = ""


@record
class ResumeContainer(NMContainerEvent):
    diagnostics: str = ""


@record
class UpdateContainerToken(NMContainerEvent):
    allocation: Container


@record
class ContainerInited(NMContainerEvent):
    """Hadoop declares this event, and no state accepts it."""


@record
class ResourceLocalized(NMContainerEvent):
    link: str
    location: str = ""


@record
class ResourceFailed(NMContainerEvent):
    link: str
    diagnostics: str = ""


@record
class ContainerResourcesCleanedup(NMContainerEvent):
    pass


@record
class ContainerLaunched(NMContainerEvent):
    pass


@record
class ContainerExitedWithSuccess(NMContainerEvent):
    pass


@record
class ContainerExitedWithFailure(NMContainerEvent):
    exit_status: int
    diagnostics: str | None = None


@record
class ContainerKilledOnRequest(NMContainerEvent):
    exit_status: int = ExitStatus.TERMINATED.value
    diagnostics: str | None = None


@record
class ContainerPaused(NMContainerEvent):
    pass


@record
class ContainerResumed(NMContainerEvent):
    pass


@record
class ContainerTokenUpdated(NMContainerEvent):
    """Hadoop declares this event, and no state accepts it."""


@record
class RecoverPausedContainer(NMContainerEvent):
    pass
