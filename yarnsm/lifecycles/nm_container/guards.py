"""The guards of the container's table on its node."""

from __future__ import annotations

from yarnsm.lifecycles.context import View
from yarnsm.lifecycles.nm_container.entity import NMContainer, RecoveredStatus, Version
from yarnsm.lifecycles.nm_container.events import (
    ContainerExitedWithFailure,
    InitContainer,
    NMContainerEvent,
    ReinitializeContainer,
    ResourceLocalized,
    RollbackReinit,
)


def had_ended(container: NMContainer, event: InitContainer, view: View) -> bool:
    status = container.recovered.status
    unlaunched = status in (RecoveredStatus.REQUESTED, RecoveredStatus.QUEUED)
    return status == RecoveredStatus.COMPLETED or (container.recovered.killed and unlaunched)


def was_queued(container: NMContainer, event: InitContainer, view: View) -> bool:
    return container.recovered.status == RecoveredStatus.QUEUED


def bad_resource(
    container: NMContainer, event: InitContainer | ReinitializeContainer, view: View
) -> bool:
    return bool(pathless(version_for(container, event)))


def needs_resources(
    container: NMContainer,
    event: InitContainer | ReinitializeContainer | RollbackReinit,
    view: View,
) -> bool:
    return bool(version_for(container, event).pending)


def last_resource(container: NMContainer, event: ResourceLocalized, view: View) -> bool:
    return (container.upcoming or container.current).pending.keys() == {event.link}


def can_retry(container: NMContainer, event: ContainerExitedWithFailure, view: View) -> bool:
    return container.retries.allow(event.exit_status, view.now)


def uncommitted(container: NMContainer, event: NMContainerEvent, view: View) -> bool:
    return container.previous is not None


def committed(container: NMContainer, event: NMContainerEvent, view: View) -> bool:
    return container.previous is None


def version_for(container: NMContainer, event: NMContainerEvent) -> Version:
    """Return the version that the container would run after this event."""
    if isinstance(event, ReinitializeContainer) and event.launch_context is not None:
        return Version.of(event.launch_context)
    if isinstance(event, RollbackReinit) and container.previous is not None:
        return container.previous
    return container.current


def pathless(version: Version) -> list[str]:
    return [link for link, r in version.pending.items() if not (r.resource and r.resource.file)]
