"""Applying the container statuses in a node's heartbeat to containers and applications."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from yarnsm.lifecycles.app import events as to_app
from yarnsm.lifecycles.container import events as to_container
from yarnsm.lifecycles.container import updates as container_updates
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.node import events
from yarnsm.lifecycles.node.entity import ContainerChanges, Node
from yarnsm.records import (
    ApplicationId,
    Container,
    ContainerId,
    ContainerState,
    ContainerStatus,
    ExitStatus,
    NMContainerStatus,
    Resource,
)

_NEW, _COMPLETE = ContainerState.C_NEW, ContainerState.C_COMPLETE  # an enum's lookup is slow
_NO_CHANGES = ContainerChanges([], [])


def note_running_app(node: Node, app_id: ApplicationId, ctx: Context) -> None:
    if app_id in ctx.apps:
        node.running_apps[app_id] = None
        node._screened = None
        ctx.send(to_app.AppRunningOnNode(app_id, node.id))
    else:
        node.next_orders().clean_up_apps[app_id] = None


def new_changes(node: Node, statuses: Sequence[ContainerStatus], ctx: Context) -> ContainerChanges:
    """Return the launches and completions that the node has not reported before."""
    seen, apps, news = node.seen_running, node.running_apps, node._news_in(statuses)
    if not news and len(statuses) >= len(seen):
        return _NO_CHANGES
    node._screened = None
    launched, completed, running = [], [], len(statuses) - len(news)
    for status in news:
        container_id = status.container_id
        if container_id is None or (node._orders and _is_being_cleaned_up(node, container_id)):
            continue
        if (app_id := container_id.attempt_id.application_id) not in apps:
            note_running_app(node, app_id, ctx)
        if status.state == _COMPLETE:
            completed.append((container_id, status))
            seen.pop(container_id, None)
        elif status.state != _NEW:
            running += 1
            if container_id not in seen:
                seen[container_id] = None
                launched.append(container_id)
    if running < len(seen):
        completed += _vanished(node, statuses)
    return ContainerChanges(launched, completed) if launched or completed else _NO_CHANGES


def forward_changes(node: Node, news: ContainerChanges, ctx: Context) -> None:
    launched, completed = news
    for container_id in launched:
        if container_id in node.containers:
            ctx.send(to_container.Launched(container_id))
        else:
            ctx.send(events.CleanupContainer(node.id, container_id))
    if completed:
        _note_completions(node, completed, ctx)


def note_increases(node: Node, increased: Iterable[Container], ctx: Context) -> None:
    for container in increased:
        if _is_being_cleaned_up(node, container.id):
            continue
        if container.id in node.containers:
            ctx.send(to_container.NmDoneChangeResource(container.id, container.resource))
        else:
            ctx.send(events.CleanupContainer(node.id, container.id))


def recover_containers(node: Node, reports: Iterable[NMContainerStatus], ctx: Context) -> None:
    """Rebuild the containers that a node kept running through a restart."""
    for report in reports:
        container_id = report.container_id
        running = report.container_state != ContainerState.C_COMPLETE
        if running:
            node.seen_running[container_id] = None
            node._screened = None
        if _is_wanted(container_id, ctx):
            ctx.send(container_updates.Create(_allocation_of(report, node)))
            ctx.send(to_container.Recover(container_id, report))
            if not running:  # the next heartbeat repeats it, and its master has yet to hear
                node.seen_completed[container_id] = None
        elif running:
            ctx.send(events.CleanupContainer(node.id, container_id))


def _is_being_cleaned_up(node: Node, container_id: ContainerId) -> bool:
    orders = node.orders
    return orders is not None and (
        container_id in orders.clean_up_containers
        or container_id.application_id in orders.clean_up_apps
    )


def _vanished(
    node: Node, statuses: Iterable[ContainerStatus]
) -> list[tuple[ContainerId, ContainerStatus]]:
    reported = {status.container_id for status in statuses}
    gone = []
    for container_id in [id for id in node.seen_running if id not in reported]:
        del node.seen_running[container_id]
        text = f"Container {container_id} was running but not reported from {node.id}"
        aborted = ExitStatus.ABORTED.value
        status = ContainerStatus(container_id, ContainerState.C_COMPLETE, None, aborted, text)
        gone.append((container_id, status))
    return gone


def _note_completions(
    node: Node, completed: Iterable[tuple[ContainerId, ContainerStatus]], ctx: Context
) -> None:
    untracked = []
    for container_id, status in completed:
        node.bury(container_id)
        if container_id in node.seen_completed:
            continue
        node.seen_completed[container_id] = None
        if container := node.containers.get(container_id):
            container.has_process = False
            ctx.send(to_container.Finished(container_id, status))
        else:
            untracked.append(container_id)
    if untracked:
        ctx.send(events.FinishedContainersPulledByAm(node.id, untracked))


def _is_wanted(container_id: ContainerId, ctx: Context) -> bool:
    app = ctx.apps.get(container_id.application_id)
    if app is None or app.ended or app.current_attempt is None or container_id in ctx.containers:
        return False
    attempt = app.current_attempt
    return app.keeps_containers or (attempt.id == container_id.attempt_id and not attempt.ended)


def _allocation_of(report: NMContainerStatus, node: Node) -> Container:
    return Container(
        report.container_id,
        node.id,
        report.resource or Resource(),
        node.http_address,
        report.priority,
        execution_type=report.execution_type,
        allocation_request_id=report.allocation_request_id,
        version=report.version,
        allocation_tags=report.allocation_tags,
    )
