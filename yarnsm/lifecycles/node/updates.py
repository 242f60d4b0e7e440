"""Changes to a node that are outside its chart."""

from __future__ import annotations

from collections.abc import Sequence

from yarnsm.lifecycles import effects
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.inputs import Creation, Update
from yarnsm.lifecycles.node import membership
from yarnsm.lifecycles.node.entity import Node, State
from yarnsm.lifecycles.node.events import ResourceUpdate
from yarnsm.records import NodeAttribute, NodeId, Resource, record


@record
class Create(Creation[Node]):
    machine = "node"
    id: NodeId
    capability: Resource
    http_port: int = 8042
    rack: str = "/default-rack"
    version: str = ""

    def build(self, ctx: Context) -> Node:
        membership.make_room(self.id, ctx)
        return Node(
            id=self.id,
            capability=self.capability,
            http_port=self.http_port,
            rack=self.rack,
            version=self.version,
            rejoined=self.id in ctx.nodes,
            last_health_report_time=ctx.now,
        )


@record
class _RMNodeUpdate(Update[Node]):
    machine = "node"
    id: NodeId


@record
class SetLabels(_RMNodeUpdate):
    labels: Sequence[str]

    def apply(self, node: Node, ctx: Context) -> None:
        node.labels = tuple(self.labels)
        ctx.emit(effects.UpdateNode(node.id))


@record
class SetAttributes(_RMNodeUpdate):
    attributes: Sequence[NodeAttribute]

    def apply(self, node: Node, ctx: Context) -> None:
        node.attributes = tuple(self.attributes)


@record
class DeliverOrders(_RMNodeUpdate):
    """Clear `orders`, which have gone out in the response to a heartbeat."""

    def apply(self, node: Node, ctx: Context) -> None:
        _, removals = node._pending_orders()
        for container_id in removals:
            node.seen_completed.pop(container_id, None)
        node.orders = None


@record
class Supersede(_RMNodeUpdate):
    """Retire a node whose id another NodeManager has taken. As in Hadoop, with no transition."""

    def apply(self, node: Node, ctx: Context) -> None:
        membership.retire(node, ctx)


@record
class ShrinkToUse(_RMNodeUpdate):
    """Shrink a node that is being drained to the resources that are in use on it."""

    def apply(self, node: Node, ctx: Context) -> None:
        if node.state is State.DECOMMISSIONING and node.capability != node.used:
            ctx.send(ResourceUpdate(node.id, node.used))
