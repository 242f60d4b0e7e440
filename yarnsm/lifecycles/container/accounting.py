"""Accounting of which application and node hold a container, and of what it has used."""

from __future__ import annotations

from yarnsm.lifecycles import effects
from yarnsm.lifecycles.container.entity import RMContainer
from yarnsm.lifecycles.context import Context
from yarnsm.records import ExecutionType, ExitStatus

_PREEMPTED, _OPPORTUNISTIC = ExitStatus.PREEMPTED.value, ExecutionType.OPPORTUNISTIC


def hold(container: RMContainer, ctx: Context) -> None:
    container.holds_resources = True
    if (granted := container.allocation).execution_type != _OPPORTUNISTIC:  # `guaranteed` is slower
        container.node._used.add(granted.resource, 1)
        ctx.totals._used.add(granted.resource, 1)


def free(container: RMContainer, ctx: Context) -> None:
    container.holds_resources = False
    if (granted := container.allocation).execution_type != _OPPORTUNISTIC:
        container.node._used.add(granted.resource, -1)
        ctx.totals._used.add(granted.resource, -1)


def charge(container: RMContainer, exit_status: int | None) -> None:
    """Add a container's usage to the current attempt, even if an earlier one started it."""
    attempt = container.app.current_attempt
    if attempt is None:
        return
    spent, total = container.resource_seconds(container.finish_time), attempt.spent_resource_seconds
    for name in spent:
        total[name] += spent[name]
    if exit_status == _PREEMPTED:
        attempt.preempted_resource_seconds.update(spent)
        attempt.preempted_resources += container.allocation.resource
        attempt.master_preempted |= container.is_master
        attempt.preempted_tasks += not container.is_master


def unlist(container: RMContainer) -> None:
    app = container.app
    del app.containers[container.id], container.node.containers[container.id]
    app.newly_allocated.pop(container.id, None)
    app.newly_updated.pop(container.id, None)


def close(container: RMContainer, ctx: Context) -> None:
    """Stop accounting for an ended container, and forget the oldest one beyond the limit."""
    if container.holds_resources:
        free(container, ctx)
        if container.has_process and container.guaranteed:
            container.node.dying[container.id] = container
            container.node._used.add(container.allocation.resource, 1)
        ctx.emit(effects.FreeContainer(container.id, container.allocation))
    unlist(container)
    container.app.ended_containers[container.id] = None
    ctx.completed_containers.append(container.id)
    if len(ctx.completed_containers) > ctx.settings.max_completed_containers:
        oldest = ctx.containers.get(ctx.completed_containers.popleft())
        if oldest is not None and oldest.id in oldest.app.ended_containers:
            del ctx.containers[oldest.id], oldest.app.ended_containers[oldest.id]
