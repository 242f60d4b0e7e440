"""Changes to a container that are outside its chart."""

from __future__ import annotations

from attrs import evolve

from yarnsm.lifecycles import effects
from yarnsm.lifecycles.container import accounting
from yarnsm.lifecycles.container.entity import RMContainer, State
from yarnsm.lifecycles.context import Context, require
from yarnsm.lifecycles.inputs import Creation, RefusedError, Update
from yarnsm.lifecycles.node import events as to_node
from yarnsm.records import (
    Container,
    ContainerId,
    ContainerUpdateType,
    ExecutionType,
    Resource,
    record,
)

_NEW_EXECUTION_TYPE = {
    ContainerUpdateType.PROMOTE_EXECUTION_TYPE: ExecutionType.GUARANTEED,
    ContainerUpdateType.DEMOTE_EXECUTION_TYPE: ExecutionType.OPPORTUNISTIC,
}


@record
class Create(Creation[RMContainer]):
    machine = "container"
    allocation: Container

    @property
    def id(self) -> ContainerId:
        return self.allocation.id

    def build(self, ctx: Context) -> RMContainer:
        allocation, id = self.allocation, self.allocation.id
        app = require(ctx.apps, "app", id.attempt_id.application_id)
        node = require(ctx.nodes, "node", allocation.node_id)
        if gone := app if app.ended else node if node.retired else None:
            raise RefusedError(f"{gone.machine} {gone.id} is {gone.state}: it takes no containers")
        app.containers[id] = node.containers[id] = container = RMContainer(
            id=id,
            app=app,
            node=node,
            allocation=allocation,
            confirmed_resource=allocation.resource,
            creation_time=ctx.now,
        )
        return container


@record
class _ContainerUpdate(Update[RMContainer]):
    machine = "container"
    id: ContainerId


@record
class Unreserve(_ContainerUpdate):
    """Withdraw a reservation. As in Hadoop there is no transition, and the id is free again."""

    def apply(self, container: RMContainer, ctx: Context) -> None:
        if container.state is not State.RESERVED:
            raise RefusedError(f"container {self.id} is {container.state}, not RESERVED")
        accounting.unlist(container)
        del ctx.containers[self.id]
        ctx.emit(effects.UpdateContainer(self.id))


@record
class Resize(_ContainerUpdate):
    """Change a running container's size or execution type."""

    update_type: ContainerUpdateType
    resource: Resource | None = None

    def apply(self, container: RMContainer, ctx: Context) -> None:
        if not container.holds_resources:
            raise RefusedError(f"container {self.id} is {container.state}, so it can't be updated")
        old = container.allocation
        accounting.free(container, ctx)
        container.allocation = evolve(
            old,
            resource=self.resource or old.resource,
            execution_type=_NEW_EXECUTION_TYPE.get(self.update_type, old.execution_type),
            version=(old.version or 0) + 1,
        )
        accounting.hold(container, ctx)
        ctx.emit(effects.UpdateContainer(self.id))
        container.app.newly_updated[self.id] = self.update_type
        decreased = self.update_type == ContainerUpdateType.DECREASE_RESOURCE
        # For any other change the master tells the node, unless the cluster does it for them.
        if decreased or ctx.settings.auto_update_containers:
            ctx.send(to_node.UpdateContainer(old.node_id, container.allocation, self.update_type))


@record
class RollBackIncrease(_ContainerUpdate):
    """Undo an increase that was granted, but that the container's node never heard of."""

    def apply(self, container: RMContainer, ctx: Context) -> None:
        confirmed, granted = container.confirmed_resource, container.allocation.resource
        if container.holds_resources and confirmed != granted and confirmed.fits_in(granted):
            Resize(self.id, ContainerUpdateType.DECREASE_RESOURCE, confirmed).apply(container, ctx)
