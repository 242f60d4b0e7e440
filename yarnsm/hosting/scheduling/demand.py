"""What each attempt is waiting for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

from attrs import define, evolve, field

from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.attempt import Attempt
from yarnsm.lifecycles.container import RMContainer
from yarnsm.lifecycles.node import Node
from yarnsm.records import (
    ANY,
    ApplicationAttemptId,
    Container,
    ContainerId,
    ExecutionType,
    Resource,
    ResourceRequest,
)

if TYPE_CHECKING:
    from yarnsm.protocol import SchedulingRequest, UpdateContainerRequest
    from yarnsm.wire import PlacementConstraintMapEntryProto, PlacementConstraintProto

_Key = tuple[int, int, ContainerId | None]


class Locality(IntEnum):
    """How well a node suits an ask; lower is better."""

    HOST = 0
    RACK = 1
    ANYWHERE = 2


@define(eq=False, kw_only=True)
class Ask:
    """`count` containers of one size. Among an attempt's asks, the lowest `priority` is first."""

    demand: Demand = field(repr=False)
    priority: int
    allocation_request_id: int
    resource: Resource
    count: int = 0
    places: dict[str, int] = field(factory=dict)
    """How many of them are wanted on each named host or rack."""
    strict: set[str] = field(factory=set)
    """The racks, or "*", to which the ask must not fall back."""
    label: str = ""
    execution_type: ExecutionType = ExecutionType.GUARANTEED
    for_master: bool = False
    tags: Sequence[str] = ()
    placement_constraint: PlacementConstraintProto | None = None
    grows: RMContainer | None = None
    """If set, `resource` is what this running container needs in addition."""
    update: UpdateContainerRequest | None = field(default=None, repr=False)

    @property
    def app(self) -> App:
        return self.demand.attempt.app

    @property
    def key(self) -> _Key:
        return self.priority, self.allocation_request_id, self.grows.id if self.grows else None

    def locality(self, node: Node) -> Locality | None:
        """Return how well the node suits the ask; None if label, blacklist or locality bar it."""
        if self.grows is not None:
            return Locality.HOST if self.grows.node is node else None
        avoid = self.demand.avoid_for_master if self.for_master else self.demand.blacklist
        if avoid and (node.id.host in avoid or node.rack in avoid):
            return None
        if self.label not in node.labels if self.label else node.labels:
            return None
        if self.places.get(node.id.host):
            return Locality.HOST
        if self.places.get(node.rack):
            return None if node.rack in self.strict else Locality.RACK
        return None if ANY in self.strict else Locality.ANYWHERE

    def fits(self, node: Node) -> bool:
        """Return whether one more of its containers can be allocated on the node now."""
        if self.count <= 0 or not node.takes_containers or self.locality(node) is None:
            return False
        opportunistic = self.execution_type == ExecutionType.OPPORTUNISTIC
        return self.resource.fits_in(node.capability if opportunistic else node.available)


@define(eq=False)
class Demand:
    attempt: Attempt
    asks: dict[_Key, Ask] = field(factory=dict)
    blacklist: set[str] = field(factory=set)
    avoid_for_master: Sequence[str] = ()
    placement_constraints: Sequence[PlacementConstraintMapEntryProto] = ()
    """Those that its master registered, by allocation tags."""
    to_preempt: dict[ContainerId, bool] = field(factory=dict)
    """Containers whose master is to be warned, and whether only that very one will do."""
    granted: dict[ContainerId, tuple[Ask, list[str]]] = field(factory=dict)
    """Allocated and not yet acquired: if one dies, what it was for is wanted again."""
    released_unseen: set[ContainerId] = field(factory=set)
    """Released after a restart, before their nodes had come back to report them."""
    containers_made: int = 0

    def revise(self, requests: Iterable[ResourceRequest], *, for_master: bool = False) -> list[Ask]:
        """Return the asks as these requests leave them, as copies for `Demands.put`.

        As in Hadoop, a request replaces the count for its priority, id and place.
        """
        revised: dict[_Key, Ask] = {}
        for request in requests:
            if request.capability is None:  # only a raw Create can leave it out
                continue
            request_id = request.allocation_request_id
            key = request.priority or 0, -1 if request_id is None else request_id, None
            ask = revised.get(key) or revised.setdefault(key, self._copy(key, request.capability))
            ask.for_master = for_master
            place, count = request.resource_name or ANY, max(request.num_containers or 0, 0)
            (ask.strict.add if request.relax_locality is False else ask.strict.discard)(place)
            if place == ANY:
                ask.count, ask.resource = count, request.capability
                ask.label = (request.node_label_expression or "").strip()
                kind = request.execution_type_request
                ask.execution_type = (kind and kind.execution_type) or ExecutionType.GUARANTEED
            elif count:
                ask.places[place] = count
            else:
                ask.places.pop(place, None)
        return list(revised.values())

    def ask_for(self, request: SchedulingRequest, resource: Resource) -> Ask:
        constraint, tags = request.placement_constraint, set(request.allocation_tags)
        for entry in self.placement_constraints if constraint is None else ():
            if tags.issuperset(entry.allocation_tags):
                constraint = entry.placement_constraint
        sizing, kind = request.resource_sizing, request.execution_type
        return Ask(
            demand=self,
            priority=request.priority or 0,
            allocation_request_id=request.allocation_request_id or 0,
            resource=resource,
            count=max((sizing.num_allocations if sizing else 0) or 0, 0),
            label=(self.attempt.app.context.node_label_expression or "").strip(),
            execution_type=(kind and kind.execution_type) or ExecutionType.GUARANTEED,
            tags=request.allocation_tags,
            placement_constraint=constraint,
        )

    def growth_of(self, container: Container) -> Ask | None:
        return self.asks.get((container.priority or 0, -1, container.id))

    def _copy(self, key: _Key, resource: Resource) -> Ask:
        if old := self.asks.get(key):
            return evolve(old, places=dict(old.places), strict=set(old.strict))
        return Ask(demand=self, priority=key[0], allocation_request_id=key[1], resource=resource)


class Demands:
    """Every live attempt's demand, with the waiting asks in order."""

    def __init__(self) -> None:
        self.by_attempt: dict[ApplicationAttemptId, Demand] = {}
        self.pending = 0
        """Containers, over all asks."""
        self.used_by_masters = Resource()
        self._masters: dict[ContainerId, Resource] = {}
        self._waiting: dict[Ask, None] = {}
        self._ordered: list[Ask] | None = []

    def __iter__(self) -> Iterator[Ask]:
        if self._ordered is None or len(self._ordered) > 2 * len(self._waiting):
            self._ordered = sorted(self._waiting, key=_precedence)
        return (ask for ask in self._ordered if ask.count > 0)

    def of(self, app: App | None) -> Demand | None:
        return self.by_attempt.get(app.current_attempt.id) if app and app.current_attempt else None

    def put(self, revised: Ask) -> None:
        """Make this the attempt's ask for its key. An ask keeps its identity while it waits."""
        count, revised.count = revised.count, 0
        ask = revised.demand.asks.setdefault(revised.key, revised)
        for name in _REVISABLE:
            setattr(ask, name, getattr(revised, name))
        self.set_count(ask, count)

    def set_count(self, ask: Ask, count: int) -> None:
        self.pending += count - ask.count
        ask.count = count
        if count <= 0:
            self._waiting.pop(ask, None)
            if not ask.places and ask.demand.asks.get(ask.key) is ask:
                del ask.demand.asks[ask.key]
        elif ask not in self._waiting:
            self._waiting[ask] = None
            self.reorder()

    def drop(self, attempt_id: ApplicationAttemptId) -> None:
        demand = self.by_attempt.pop(attempt_id, None)
        for ask in list(demand.asks.values()) if demand else ():
            self.set_count(ask, 0)

    def count_master(self, master: RMContainer) -> None:
        self._masters[master.id] = master.allocation.resource
        self.used_by_masters += master.allocation.resource

    def note_freed(self, freed: Container, app: App | None) -> None:
        if size := self._masters.pop(freed.id, None):
            self.used_by_masters -= size
        if (demand := self.of(app)) is None:
            return
        demand.to_preempt.pop(freed.id, None)
        if growth := demand.growth_of(freed):
            self.set_count(growth, 0)
        if granted := demand.granted.pop(freed.id, None):
            served, places = granted
            ask = demand.asks.setdefault(served.key, served)
            for place in places:
                ask.places[place] = ask.places.get(place, 0) + 1
            self.set_count(ask, ask.count + 1)

    def reorder(self) -> None:
        self._ordered = None


_REVISABLE = (
    *("resource", "places", "strict", "label", "execution_type"),
    *("for_master", "tags", "placement_constraint"),
)


def _precedence(ask: Ask) -> tuple[int, ...]:
    app = ask.demand.attempt.app
    return (
        -app.priority,
        app.id.cluster_timestamp,
        app.id.id,
        ask.priority,
        ask.allocation_request_id,
    )
