"""What a scheduler sees and may do. Every decision is checked before it changes anything."""

from __future__ import annotations

from collections.abc import Iterator

from yarnsm.hosting.driver import Driver
from yarnsm.hosting.errors import SchedulerError
from yarnsm.hosting.scheduling.demand import Ask, Demands, Locality
from yarnsm.lifecycles import attempt, container
from yarnsm.lifecycles.container import RMContainer
from yarnsm.lifecycles.diagnostics import dated
from yarnsm.lifecycles.node import Node
from yarnsm.records import Container, ContainerId, ExitStatus, NodeId, Resource

_ASSIGNED = "Scheduler has assigned a container for AM, waiting for AM container to be launched"


class Cluster:
    """A scheduler's view of the cluster. Change its entities only through these methods."""

    def __init__(self, driver: Driver, demands: Demands, epoch: int) -> None:
        self._driver, self._demands, self._epoch = driver, demands, epoch
        self._reservations: dict[NodeId, tuple[Ask, RMContainer]] = {}
        engine = driver.engine
        self.settings, self.totals = engine.settings, engine.totals
        self.apps, self.nodes, self.containers = engine.apps, engine.nodes, engine.containers
        self.attempts = engine.attempts
        self.nm_apps, self.nm_containers = engine.nm_apps, engine.nm_containers

    @property
    def now(self) -> int:
        return self._driver.now

    @property
    def used_by_masters(self) -> Resource:
        return self._demands.used_by_masters

    def asks(self) -> Iterator[Ask]:
        """Return the waiting asks, by application priority, submission, then ask priority."""
        return iter(self._demands)

    def allocate(self, ask: Ask, node: Node) -> RMContainer:
        """Grant one container of the ask. Raises SchedulerError unless `ask.fits(node)`."""
        self._require_wanted(ask, node)
        if not ask.fits(node):
            raise SchedulerError(
                f"the scheduler over-committed {node.id}: {ask.app.id} asked for {ask.resource}, "
                f"and {node.available} is free"
            )
        places = _places_served(ask, node)
        for place in places:
            if left := ask.places.pop(place) - 1:
                ask.places[place] = left
        self._demands.set_count(ask, ask.count - 1)
        if ask.grows is not None and ask.update is not None:
            update = ask.update
            self._driver.send(container.Resize(ask.grows.id, update.update_type, update.capability))
            return ask.grows
        reserved = self._reserved(node)
        granted = reserved[1] if reserved and reserved[0] is ask else self._create(ask, node)
        if granted.allocation.resource != ask.resource:  # it was reserved at another size
            self.unreserve(node)
            granted = self._create(ask, node)
        if ask.for_master:
            self._demands.count_master(granted)
            self.explain(ask, _ASSIGNED)
        else:
            ask.demand.granted[granted.id] = ask, places
        self._driver.send(container.Start(granted.id))
        return granted

    def reserve(self, ask: Ask, node: Node) -> None:
        """Reserve the node for the ask, until you allocate it there or it lapses."""
        self._require_wanted(ask, node)
        if ask.grows is not None:
            raise SchedulerError("only a new container can be reserved, not an increase")
        if other := self.reservation(node):
            raise SchedulerError(f"{node.id} is already reserved for {other.app.id}")
        reserved = self._create(ask, node)
        self._reservations[node.id] = ask, reserved
        self._driver.send(container.Reserved(reserved.id))

    def reservation(self, node: Node) -> Ask | None:
        """Return the ask that the node is reserved for, or None."""
        reserved = self._reserved(node)
        if reserved and (reserved[0].count <= 0 or reserved[0].locality(node) is None):
            self.unreserve(node)  # it has lapsed
            return None
        return reserved[0] if reserved else None

    def reserved_for(self, ask: Ask) -> int:
        """Return how many nodes are reserved for the ask."""
        held = self._reservations.values()
        return sum(wanted is ask and c.state is container.State.RESERVED for wanted, c in held)

    def unreserve(self, node: Node) -> None:
        """Cancel the node's reservation, if it has one."""
        if reserved := self._reserved(node):
            del self._reservations[node.id]
            self._driver.send(container.Unreserve(reserved[1].id))

    def warn(self, victim: RMContainer, *, strict: bool = False) -> None:
        """Ask a master to release this container or, unless `strict`, as much in others."""
        if victim.holds_resources and (demand := self._demands.of(victim.app)):
            demand.to_preempt[victim.id] = strict

    def preempt(self, victim: RMContainer) -> None:
        """Kill a container now. A preempted master does not count as a failure."""
        if victim.holds_resources:
            status = ExitStatus.PREEMPTED.value
            self._driver.send(container.Kill(victim.id, container.PREEMPTED, status))

    def explain(self, ask: Ask, note: str) -> None:
        """Say why a master is kept waiting. Its application's report shows the note."""
        waiting = ask.demand.attempt
        if ask.for_master and waiting.launch_note.partition("] ")[2] != note:
            text = dated(note, self.now, self.settings.utc_offset_minutes)
            self._driver.send(attempt.NoteLaunch(waiting.id, text))

    def _reserved(self, node: Node) -> tuple[Ask, RMContainer] | None:
        reserved = self._reservations.get(node.id) if self._reservations else None
        if reserved and reserved[1].state is not container.State.RESERVED:
            del self._reservations[node.id]
            return None
        return reserved

    def _require_wanted(self, ask: Ask, node: Node) -> None:
        if ask.count <= 0:
            problem = "it wants no more"
        elif not node.takes_containers:
            problem = f"the node is {node.state}"
        elif ask.locality(node) is None:
            problem = "its label, blacklist or locality rules the node out"
        else:
            return
        raise SchedulerError(f"the scheduler can't place {ask.app.id} on {node.id}: {problem}")

    def _create(self, ask: Ask, node: Node) -> RMContainer:
        demand = ask.demand
        demand.containers_made += 1
        allocation = Container(
            ContainerId.of(demand.attempt.id, demand.containers_made, self._epoch),
            node.id,
            ask.resource,
            node.http_address,
            ask.priority,
            execution_type=ask.execution_type,
            allocation_request_id=ask.allocation_request_id,
            allocation_tags=ask.tags,
        )
        self._driver.send(container.Create(allocation))
        return self.containers[allocation.id]


def _places_served(ask: Ask, node: Node) -> list[str]:
    if not ask.places:
        return []
    named = (node.id.host, node.rack) if ask.locality(node) is Locality.HOST else (node.rack,)
    return [place for place in named if place in ask.places]
