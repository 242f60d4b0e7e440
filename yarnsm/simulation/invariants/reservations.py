"""The invariant that an admitted reservation stays in the plan, and that its job is served.

Nothing has to be preempted for it. But while its job waits for what the plan promised, room that
is free may not stay idle, or go to others, for long.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from attrs import define, field

from yarnsm.hosting import Ask
from yarnsm.lifecycles.container import RMContainer
from yarnsm.lifecycles.node import Node
from yarnsm.records import ExecutionType, ReservationAllocationState, Resource
from yarnsm.records.resources import NOTHING

if TYPE_CHECKING:
    from yarnsm.simulation.actors.client import Client
    from yarnsm.simulation.world import World

NAME = "a reservation gets its capacity"
_PATIENCE = 6
"""Heartbeats in which it is passed over."""


@define
class _Promise:
    client: Client
    plan: ReservationAllocationState
    missed: set[int] = field(factory=set)

    def at(self, time: int) -> Resource:
        spans = (s for s in self.plan.allocation_requests if s.start_time <= time < s.end_time)
        return next((span.resource for span in spans), Resource())


class ReservationChecker:
    def __init__(self, world: World) -> None:
        self._world = world
        self._promises: list[_Promise] = []

    def on_admitted(self, client: Client, plan: ReservationAllocationState) -> None:
        self._promises.append(_Promise(client, plan))

    def on_recovery(self) -> None:
        for promise in self._promises:
            promise.missed.clear()

    def on_allocation(self, new: RMContainer) -> None:
        for promise in self._promises:
            if promise.client.app_id == new.app.id:
                promise.missed.clear()
            elif new.guaranteed:
                self._offer(promise, [(new.node, new.node.available + new.allocation.resource)])

    def on_node_reserved(self) -> None:
        """Excuse this heartbeat if the cluster is now full. What is reserved counts as held."""
        world = self._world
        for promise in self._promises:
            if promise.missed and (ask := self._owed(promise)):
                nodes = [node for node in world.manager.cluster.nodes.values() if node.schedulable]
                saved = (c.reserved_resource for node in nodes for c in node.containers.values())
                wanted = sum(filter(None, saved), ask.resource)
                if not world.manager.queues.fits(
                    wanted, sum((n.available for n in nodes), NOTHING)
                ):
                    promise.missed.discard(world.loop.now // world.heartbeat)

    def on_tick(self) -> None:
        world = self._world
        cluster, now = world.manager.cluster, world.loop.clock.now()
        self._promises = [
            p for p in self._promises if now < p.plan.allocation_requests[-1].end_time
        ]
        for promise in self._promises:
            client, due = promise.client, promise.at(now)
            queue = world.manager.queues.ask("queue_name", client.job.queue)
            booked = cluster.booked(queue).get(promise.plan.reservation_id, Resource())
            if not due.fits_in(booked):
                message = f"{client.name} was promised {due}, and the plan of {queue} has {booked}"
                world.checker.fail(NAME, message, client.app_id, signature="lost")
            self._offer(promise, self._free_room())

    def _free_room(self) -> Iterator[tuple[Node, Resource]]:
        for node in self._world.manager.cluster.nodes.values():
            worker = self._world.workers[node.id.host]
            if worker.nm and not worker.cut_off:
                yield node, node.available

    def _offer(self, promise: _Promise, rooms: Iterable[tuple[Node, Resource]]) -> None:
        world, client = self._world, promise.client
        if (ask := self._owed(promise)) is None:
            promise.missed.clear()
            return
        for node, room in rooms:
            is_saved = any(each.reserved_resource for each in node.containers.values())
            is_usable = node.takes_containers and not is_saved and not ask.avoids(node)
            if is_usable and world.manager.queues.fits(ask.resource, room):
                promise.missed.add(world.loop.now // world.heartbeat)
                break
        if len(promise.missed) > _PATIENCE:
            message = (
                f"{client.name} has {promise.at(world.loop.clock.now())} reserved, and its ask for "
                f"{ask.resource} was passed over at {len(promise.missed)} heartbeats with room"
            )
            world.checker.fail(NAME, message, client.app_id, signature="passed over")

    def _owed(self, promise: _Promise) -> Ask | None:
        """Return its job's first ask, if the plan covers it and any node would do."""
        world, app_id = self._world, promise.client.app_id
        cluster, queues = world.manager.cluster, world.manager.queues
        app = cluster.apps.get(app_id) if app_id else None
        if app is None or not world.has_every_node or not (ask := next(cluster.asks(app), None)):
            return None
        is_plain = not ask.places and ask.placement_constraint is None and not ask.reserved
        wanted = cluster.usage(app).used + ask.resource
        is_covered = queues.fits(wanted, promise.at(world.loop.clock.now()))
        # What others in its queue took before its time began has to come back first.
        limits, held = queues.limits.get(app.queue), world.maximums.held[app.queue]
        has_room = limits is None or queues.fits(held + ask.resource, limits.guarantee)
        is_guaranteed = ask.execution_type == ExecutionType.GUARANTEED
        return ask if is_plain and is_covered and has_room and is_guaranteed else None
