"""The actions of the container's table in the ResourceManager."""

from __future__ import annotations

from operator import attrgetter

from yarnsm.lifecycles import effects
from yarnsm.lifecycles.app import events as to_app
from yarnsm.lifecycles.attempt import events as to_attempt
from yarnsm.lifecycles.container import accounting, events, updates
from yarnsm.lifecycles.container.entity import RMContainer
from yarnsm.lifecycles.container.events import ContainerEvent
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.effects import Timer
from yarnsm.lifecycles.node import events as to_node
from yarnsm.records import ContainerState, ContainerStatus, ContainerUpdateType, ExitStatus

Withdrawal = events.Kill | events.Released | events.Expire

# Looking a member up on its enum is slow.
_ALLOCATION, _COMPLETE = Timer.ALLOCATION, ContainerState.C_COMPLETE
_DETAILS = attrgetter(*ContainerStatus.__match_args__[2:])
"""A status's fields after its id and its state."""


def reserve(container: RMContainer, event: events.Reserved, ctx: Context) -> None:
    container.reserved_resource = event.resource or container.allocation.resource


def allocate(container: RMContainer, event: events.Start, ctx: Context) -> None:
    _grant(container, ctx)
    container.app.newly_allocated[container.id] = container
    ctx.send(to_attempt.ContainerAllocated(container.id.attempt_id, container.id))


def acquire(container: RMContainer, event: events.Acquired, ctx: Context) -> None:
    container.app.newly_allocated.pop(container.id, None)
    expiry, expire = ctx.settings.allocation_expiry, events.Expire(container.id)
    ctx.emit(effects.StartTimer(container.id, _ALLOCATION, expiry, expire))
    ctx.send(to_app.AppRunningOnNode(container.app.id, container.node.id, only_acquired=True))


def acquire_unscheduled(container: RMContainer, event: events.Acquired, ctx: Context) -> None:
    """Acquire a container that was allocated elsewhere, by distributed scheduling."""
    _grant(container, ctx)
    ctx.emit(effects.UpdateContainer(container.id))
    acquire(container, event, ctx)


def note_launch(container: RMContainer, event: events.Launched, ctx: Context) -> None:
    container.has_process = container.id in container.node.seen_running
    ctx.emit(effects.StopTimer(container.id, _ALLOCATION))


def acquire_update(
    container: RMContainer, event: events.AcquireUpdatedContainer, ctx: Context
) -> None:
    container.app.newly_updated.pop(container.id, None)
    if event.increased:
        expiry, undo = ctx.settings.allocation_expiry, updates.RollBackIncrease(container.id)
        ctx.emit(effects.StartTimer(container.id, Timer.INCREASE, expiry, undo))


def confirm_size(container: RMContainer, event: events.NmDoneChangeResource, ctx: Context) -> None:
    granted, node_id = container.allocation.resource, container.node.id
    if granted.fits_in(event.resource):
        container.confirmed_resource = granted
        ctx.emit(effects.StopTimer(container.id, Timer.INCREASE))
        if granted != event.resource:  # it was decreased again meanwhile
            decrease = ContainerUpdateType.DECREASE_RESOURCE
            ctx.send(to_node.UpdateContainer(node_id, container.allocation, decrease))
    elif event.resource.fits_in(granted):  # the first of several increases
        container.confirmed_resource = container.confirmed_resource.maximum(event.resource)
    else:
        ctx.send(to_node.CleanupContainer(node_id, container.id))


def recover_running(container: RMContainer, event: events.Recover, ctx: Context) -> None:
    _restore(container, event)
    container.has_process = container.id in container.node.seen_running
    accounting.hold(container, ctx)
    ctx.emit(effects.UpdateContainer(container.id))
    ctx.send(to_app.AppRunningOnNode(container.app.id, container.node.id))


def recover_completed(container: RMContainer, event: events.Recover, ctx: Context) -> None:
    _restore(container, event)
    _finish(container, event.report.status, ctx)


def complete(container: RMContainer, event: events.Finished, ctx: Context) -> None:
    container.has_process, status = False, event.status
    is_own = status.container_id == container.id
    if not is_own or status.state is None:
        status = _as_complete(status, container)
    _finish(container, status, ctx, late=container.is_master and ctx.settings.late_master_exit)


def withdraw(container: RMContainer, event: Withdrawal, ctx: Context) -> None:
    """Take back a container that its master never saw."""
    _finish(container, _status_of(event), ctx)


def stop(container: RMContainer, event: Withdrawal, ctx: Context) -> None:
    """Take back a container that may be running."""
    ctx.send(to_node.CleanupContainer(container.node.id, container.id))
    _finish(container, _status_of(event), ctx)


def drop(container: RMContainer, event: ContainerEvent, ctx: Context) -> None:
    """End a container that never had resources, without telling its attempt."""
    container.reserved_resource = None
    accounting.close(container, ctx)
    ctx.emit(effects.UpdateContainer(container.id))


def _grant(container: RMContainer, ctx: Context) -> None:
    container.reserved_resource = None
    accounting.hold(container, ctx)
    if attempt := container.app.current_attempt:
        attempt.allocated_containers += 1


def _restore(container: RMContainer, event: events.Recover) -> None:
    container.creation_time = event.report.creation_time or container.creation_time
    attempt = container.app.current_attempt
    master = attempt.master_container if attempt else None
    container.is_master = master is not None and master.id == container.id


def _as_complete(status: ContainerStatus, container: RMContainer) -> ContainerStatus:
    rest = _DETAILS(status)
    return ContainerStatus(container.id, _COMPLETE, *rest, unknown_fields=status.unknown_fields)


def _status_of(event: Withdrawal) -> ContainerStatus:
    match event:
        case events.Kill():
            exit_status, text = event.exit_status, event.diagnostics
        case events.Released():
            exit_status, text = ExitStatus.ABORTED.value, "Container released by application"
        case events.Expire():
            exit_status, text = ExitStatus.ABORTED.value, "Container expired since it was unused"
    return ContainerStatus(event.id, _COMPLETE, None, exit_status, text)


def _finish(
    container: RMContainer, status: ContainerStatus, ctx: Context, *, late: bool = False
) -> None:
    container.finish_time, container.finished_status = ctx.now, status
    if not container.running:
        ctx.emit(effects.StopTimer(container.id, _ALLOCATION))
    if container.allocation.version:
        ctx.emit(effects.StopTimer(container.id, Timer.INCREASE))
    accounting.charge(container, status.exit_status)
    accounting.close(container, ctx)
    finished = to_attempt.ContainerFinished(container.id.attempt_id, container.node.id, status)
    if late:
        ctx.emit(effects.ReportMasterExit(container.id, reply=finished))
    else:
        ctx.send(finished)
