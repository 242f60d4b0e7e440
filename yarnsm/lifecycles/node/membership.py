"""Whether containers may be placed on a node, and its part in the cluster's totals."""

from __future__ import annotations

from yarnsm.lifecycles import effects
from yarnsm.lifecycles.container import events as to_container
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.effects import Timer
from yarnsm.lifecycles.node.entity import Node
from yarnsm.records import NodeId, Resource


def enter(node: Node, ctx: Context) -> None:
    if not node.schedulable:
        node.schedulable = True
        ctx.totals.nodes += 1
        ctx.totals.capacity += node.capability
        ctx.emit(effects.AddNode(node.id))


def leave(node: Node, ctx: Context) -> None:
    if node.schedulable:
        node.schedulable = False
        ctx.totals.nodes -= 1
        ctx.totals.capacity -= node.capability
        ctx.emit(effects.RemoveNode(node.id))
    node.backlog = ()
    for container_id in list(node.dying):
        node.bury(container_id)
    for container in node.containers.values():
        container.has_process = False
        ctx.send(to_container.Kill(container.id, to_container.NODE_LOST))


def retire(node: Node, ctx: Context) -> None:
    node.retired, ctx._departed_nodes[node.id] = True, None
    ctx.emit(effects.StopTimer(node.id, Timer.NODE))
    ctx.emit(effects.StopTimer(node.id, Timer.DECOMMISSIONING))
    leave(node, ctx)


def make_room(id: NodeId, ctx: Context) -> None:
    """Only a newcomer has a departed node forgotten, so an outage of any size is seen whole."""
    departed = ctx._departed_nodes
    if id in departed:
        del departed[id]
    elif len(departed) > ctx.settings.max_departed_nodes:
        oldest = next(iter(departed))
        del departed[oldest], ctx.nodes[oldest]
        for app in ctx.apps.values():
            app.node_updates.pop(oldest, None)
            app.ran_nodes.pop(oldest, None)
            app.log_aggregation.forget(oldest)


def set_capability(node: Node, capability: Resource, ctx: Context) -> None:
    if node.schedulable:
        ctx.totals.capacity += capability - node.capability
    node.capability = capability
    ctx.emit(effects.UpdateNode(node.id))
