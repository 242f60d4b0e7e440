"""The actions of the node's table."""

from __future__ import annotations

from collections.abc import Iterable

from yarnsm.lifecycles import effects
from yarnsm.lifecycles.app import events as to_app
from yarnsm.lifecycles.app import updates as app_updates
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.effects import Timer
from yarnsm.lifecycles.node import events, heartbeats, membership, updates
from yarnsm.lifecycles.node.entity import Node, State
from yarnsm.lifecycles.node.events import NodeEvent
from yarnsm.records import ContainerUpdateType, LogAggregationReport, NodeStatus, NodeUpdateType

_DECOMMISSIONING = State.DECOMMISSIONING  # looking a member up on its enum is slow


def join(node: Node, event: events.Started, ctx: Context) -> None:
    _register(node, event, ctx)
    membership.enter(node, ctx)
    if not node.rejoined:
        heartbeats.recover_containers(node, event.containers, ctx)
    _tell_apps(node, NodeUpdateType.NODE_USABLE, ctx)


def join_unhealthy(node: Node, event: events.Started, ctx: Context) -> None:
    _register(node, event, ctx)
    _tell_apps(node, NodeUpdateType.NODE_UNUSABLE, ctx)


def reconnect(node: Node, event: events.Reconnected, ctx: Context) -> None:
    """Handle a NodeManager that restarted and kept its containers."""
    _take_details(node, event, ctx)
    node.backlog += (
        heartbeats.new_changes(node, [report.status for report in event.containers], ctx),
    )
    for app_id in event.running_apps:
        heartbeats.note_running_app(node, app_id, ctx)


def reconnect_empty(node: Node, event: events.Reconnected, ctx: Context) -> None:
    """Handle a NodeManager that restarted and lost its containers."""
    _take_details(node, event, ctx)
    if node.schedulable:
        membership.leave(node, ctx)
        membership.enter(node, ctx)


def take_heartbeat(node: Node, event: events.StatusUpdate, ctx: Context) -> None:
    note_health(node, event, ctx)
    status = event.status
    for news in (*node.backlog, heartbeats.new_changes(node, status.containers_statuses, ctx)):
        heartbeats.forward_changes(node, news, ctx)
    node.backlog = ()
    if status.increased_containers:
        heartbeats.note_increases(node, status.increased_containers, ctx)
    if event.log_reports:
        _pass_on_log_reports(node, event.log_reports, ctx)
    if node.state is _DECOMMISSIONING:
        ctx.send(updates.ShrinkToUse(node.id))
    else:
        ctx.emit(effects.OfferNode(node.id))


def note_health(node: Node, event: events.StatusUpdate, ctx: Context) -> None:
    _take_status(node, event.status)
    watch_node(node, ctx)


def fall_ill(node: Node, event: events.StatusUpdate, ctx: Context) -> None:
    note_health(node, event, ctx)
    membership.leave(node, ctx)
    _tell_apps(node, NodeUpdateType.NODE_UNUSABLE, ctx)


def get_well(node: Node, event: events.StatusUpdate, ctx: Context) -> None:
    note_health(node, event, ctx)
    membership.enter(node, ctx)
    _tell_apps(node, NodeUpdateType.NODE_USABLE, ctx)


def start_draining(node: Node, event: events.GracefulDecommission, ctx: Context) -> None:
    node.decommissioning_since, node.original_capability = ctx.now, node.capability
    set_drain_timeout(node, event, ctx)
    _tell_apps(node, NodeUpdateType.NODE_DECOMMISSIONING, ctx)


def set_drain_timeout(node: Node, event: events.GracefulDecommission, ctx: Context) -> None:
    node.decommissioning_timeout = event.timeout
    default = ctx.settings.decommissioning_timeout_seconds
    if (seconds := default if event.timeout is None else event.timeout) < 0:
        ctx.emit(effects.StopTimer(node.id, Timer.DECOMMISSIONING))
    else:
        left = max(node.decommissioning_since + seconds * 1000 - ctx.now, 0)
        ctx.emit(
            effects.StartTimer(node.id, Timer.DECOMMISSIONING, left, events.Decommission(node.id))
        )


def recommission(node: Node, event: events.Recommission, ctx: Context) -> None:
    if node.original_capability is not None:
        membership.set_capability(node, node.original_capability, ctx)
        node.original_capability = None
        node.next_orders().resize = True
    ctx.emit(effects.StopTimer(node.id, Timer.DECOMMISSIONING))
    membership.enter(node, ctx)
    _tell_apps(node, NodeUpdateType.NODE_USABLE, ctx)


def finish_draining(node: Node, event: events.StatusUpdate, ctx: Context) -> None:
    _take_status(node, event.status)
    retire(node, event, ctx)


def retire(node: Node, event: NodeEvent, ctx: Context) -> None:
    membership.retire(node, ctx)
    _tell_apps(node, NodeUpdateType.NODE_UNUSABLE, ctx)


def resize(node: Node, event: events.ResourceUpdate, ctx: Context) -> None:
    membership.set_capability(node, event.capability, ctx)
    node.next_orders().resize = True


def order_app_cleanup(node: Node, event: events.CleanupApp, ctx: Context) -> None:
    node.next_orders().clean_up_apps[event.app_id] = None
    node.running_apps.pop(event.app_id, None)
    node._screened = None


def order_cleanup(node: Node, event: events.CleanupContainer, ctx: Context) -> None:
    node.next_orders().clean_up_containers[event.container_id] = None


def order_removal(node: Node, event: events.FinishedContainersPulledByAm, ctx: Context) -> None:
    _, removals = node._pending_orders()
    for container_id in event.container_ids:
        removals[container_id] = None


def order_signal(node: Node, event: events.SignalContainer, ctx: Context) -> None:
    node.next_orders().signals.append(event.request)


def order_update(node: Node, event: events.UpdateContainer, ctx: Context) -> None:
    orders = node.next_orders()
    orders.updates[event.container.id] = event.container
    if event.update_type == ContainerUpdateType.DECREASE_RESOURCE:
        orders.decreases[event.container.id] = event.container


def watch_node(node: Node, ctx: Context) -> None:
    if node._liveness_timer is None:
        expiry, expire = ctx.settings.node_expiry, events.Expire(node.id)
        node._liveness_timer = effects.StartTimer(node.id, Timer.NODE, expiry, expire)
    ctx.emit(node._liveness_timer)


def _register(node: Node, event: events.Started, ctx: Context) -> None:
    if event.status is not None:
        _take_status(node, event.status)
    for app_id in event.running_apps:
        heartbeats.note_running_app(node, app_id, ctx)
    _pass_on_log_reports(node, event.log_reports, ctx)
    watch_node(node, ctx)


def _take_details(node: Node, event: events.Reconnected, ctx: Context) -> None:
    membership.set_capability(node, event.capability, ctx)
    node.http_port, node.version = event.http_port, event.version
    watch_node(node, ctx)


def _take_status(node: Node, status: NodeStatus) -> None:
    if health := status.node_health_status:
        node.health_report = health.health_report or ""
        node.last_health_report_time = health.last_health_report_time or 0
    node.containers_utilization = status.containers_utilization
    node.node_utilization = status.node_utilization
    node.opportunistic_status = status.opportunistic_containers_status


def _pass_on_log_reports(node: Node, reports: Iterable[LogAggregationReport], ctx: Context) -> None:
    for report in reports:
        ctx.send(app_updates.NoteLogAggregation(report.application_id, node.id, report))


def _tell_apps(node: Node, update: NodeUpdateType, ctx: Context) -> None:
    for app in ctx.apps.values():
        if not app.ending_stored:
            ctx.send(to_app.NodeUpdate(app.id, node.id, update))
