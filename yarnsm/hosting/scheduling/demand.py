"""What each attempt is waiting for."""

from __future__ import annotations

import heapq
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import takewhile
from math import inf
from typing import TYPE_CHECKING

from attrs import define, evolve, field

from yarnsm.hosting.placement import all_of
from yarnsm.hosting.scheduling.constraints import Evaluation, Tags, partition_in
from yarnsm.hosting.scheduling.ranked import Ranked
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
    ExecutionTypeRequest,
    NodeId,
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


# Looking a member up on its enum is slow, and these are read at every heartbeat.
_ANYWHERE, _OPPORTUNISTIC = Locality.ANYWHERE, ExecutionType.OPPORTUNISTIC
_is_wanted = operator.attrgetter("count")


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
    request: SchedulingRequest | None = field(default=None, repr=False)
    reserved: dict[NodeId, RMContainer] = field(factory=dict, repr=False)
    """The containers that are reserved for it."""
    since: tuple[int, int] = field(default=(0, 0), repr=False)
    """When it began to wait, by the monotonic clock and in heartbeats."""

    @property
    def app(self) -> App:
        return self.demand.attempt.app

    @property
    def partition(self) -> str:
        return self.grows.node.partition if self.grows else self.label

    @property
    def key(self) -> _Key:
        return self.priority, self.allocation_request_id, self.grows.id if self.grows else None

    def locality(self, node: Node) -> Locality | None:
        """Return how well the node suits the ask; None if label, blacklist or locality bar it."""
        if self.grows is not None:
            return Locality.HOST if self.grows.node is node else None
        if (self.for_master or self.demand.blacklist) and self.avoids(node):
            return None
        if self.label:
            if self.label not in node.labels:
                return None
        elif node.labels and any(map(self.demand.rules.is_exclusive, node.labels)):
            return None
        if self.places:
            if self.places.get(node.id.host):
                return Locality.HOST
            if self.places.get(node.rack):
                return None if node.rack in self.strict else Locality.RACK
        return None if ANY in self.strict else _ANYWHERE

    def avoids(self, node: Node) -> bool:
        """Return whether the node's host or rack is on its blacklist."""
        avoid = self.demand.avoid_for_master if self.for_master else self.demand.blacklist
        return bool(avoid) and (node.id.host in avoid or node.rack in avoid)

    def fits(self, node: Node) -> bool:
        """Return whether one more of its containers can be allocated on the node now."""
        if self.count <= 0 or not node.takes_containers or self.locality(node) is None:
            return False
        return self.has_room(node) and self.satisfied_on(node)

    def has_room(self, node: Node, taken: Sequence[Ask] = ()) -> bool:
        """Return whether the node has room for one, after one of each of the `taken` asks."""
        rules, kind = self.demand.rules, self.execution_type
        alike = [ask.resource for ask in taken if ask.execution_type == kind] if taken else ()
        if kind != _OPPORTUNISTIC:
            return rules.fits(sum(alike, self.resource) if alike else self.resource, node.available)
        queued = sum(not each.guaranteed for each in node.containers.values()) + len(alike)
        has_place = self.grows is not None or queued < rules.opportunistic_queue_length
        return has_place and rules.fits(self.resource, node.capability)

    def satisfied_on(self, node: Node, *, after_delays: bool = False) -> bool:
        """Return whether its placement constraint, if any, holds on the node as that is now."""
        if self.placement_constraint is None:
            return True
        rules = self.demand.rules
        waited: Iterable[float] = map(operator.sub, rules.time(), self.since)
        waited = (inf, inf) if after_delays else waited
        return Evaluation(self.app, node, rules.tags, *waited).holds(self.placement_constraint)


@define(eq=False, kw_only=True)
class Rules:
    """What decides, for every ask, where it may go."""

    memory_only: bool
    opportunistic_containers: bool
    opportunistic_queue_length: int
    labels: Mapping[str, bool]
    monotonic: Callable[[], int]
    heartbeats: int = 0
    tags: Tags = field(factory=Tags)

    def fits(self, size: Resource, room: Resource) -> bool:
        return size.memory <= room.memory if self.memory_only else size.fits_in(room)

    def is_exclusive(self, label: str) -> bool:
        return self.labels.get(label, True)

    def time(self) -> tuple[int, int]:
        return self.monotonic(), self.heartbeats

    def execution_type(self, asked: ExecutionTypeRequest | None) -> ExecutionType:
        """As in Hadoop, an opportunistic ask is an ordinary one where that feature is off."""
        kind = asked.execution_type if asked and self.opportunistic_containers else None
        return kind or ExecutionType.GUARANTEED


@define(eq=False)
class Demand:
    attempt: Attempt
    rules: Rules
    asks: dict[_Key, Ask] = field(factory=dict)
    blacklist: set[str] = field(factory=set)
    avoid_for_master: Sequence[str] = ()
    placement_constraints: Sequence[PlacementConstraintMapEntryProto] = ()
    """Those that its master registered, by allocation tags."""
    to_preempt: dict[ContainerId, bool] = field(factory=dict)
    """Containers whose master is to be warned, and whether only that very one will do."""
    granted: dict[ContainerId, tuple[Ask, Sequence[str]]] = field(factory=dict)
    """Allocated and not yet acquired: if one dies, what it was for is wanted again."""
    released_unseen: set[ContainerId] = field(factory=set)
    """Released after a restart, before their nodes had come back to report them."""
    rejected: list[tuple[SchedulingRequest, bool]] = field(factory=list)
    """For the master's next response, each with whether it was malformed."""
    latest_note: Callable[[], str] | None = None
    """Gives why its master waits, with present figures."""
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
                ask.execution_type = self.rules.execution_type(request.execution_type_request)
            elif count:
                ask.places[place] = count
            else:
                ask.places.pop(place, None)
        return list(revised.values())

    def ask_for(self, request: SchedulingRequest, resource: Resource, label: str | None) -> Ask:
        own, tags = request.placement_constraint, set(request.allocation_tags)
        constraints = [own] if own is not None else []
        constraints += (
            entry.placement_constraint
            for entry in self.placement_constraints
            if tags.issuperset(entry.allocation_tags) and entry.placement_constraint != own
        )
        sizing, named = request.resource_sizing, None if own is None else partition_in(own)
        return Ask(
            demand=self,
            priority=request.priority or 0,
            allocation_request_id=request.allocation_request_id or 0,
            resource=resource,
            count=max((sizing.num_allocations if sizing else 0) or 0, 0),
            label=(label or "").strip() if named is None else named,
            execution_type=self.rules.execution_type(request.execution_type),
            tags=request.allocation_tags,
            placement_constraint=(
                all_of(*constraints) if constraints[1:] else next(iter(constraints), None)
            ),
            request=request,
        )

    def growth_of(self, container: Container) -> Ask | None:
        return self.asks.get((container.priority or 0, -1, container.id))

    def _copy(self, key: _Key, resource: Resource) -> Ask:
        if old := self.asks.get(key):
            return evolve(old, places=dict(old.places), strict=set(old.strict), reserved={})
        return Ask(demand=self, priority=key[0], allocation_request_id=key[1], resource=resource)


class Demands:
    """Every live attempt's demand, with the waiting asks in order."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.by_attempt: dict[ApplicationAttemptId, Demand] = {}
        self.pending = 0
        """Containers, over all asks."""
        self.used_by_masters = Resource()
        self.on_change: Callable[[Ask], None] | None = None
        self._masters: dict[ContainerId, Resource] = {}
        self._waiting: dict[Resource | None, Ranked[Ask]] = {}
        """Masters' asks by their size, and the others under None."""

    def waiting(self, master_fits: Callable[[Resource], bool] | None = None) -> Iterator[Ask]:
        groups: list[Iterable[Ask]] = []
        for size, group in self._waiting.items():
            groups.append(_while(master_fits, size, group) if master_fits and size else group)
        asks = heapq.merge(*groups, key=precedence) if groups[1:] else groups[0] if groups else ()
        return filter(_is_wanted, asks)

    def of(self, app: App | None) -> Demand | None:
        return self.by_attempt.get(app.current_attempt.id) if app and app.current_attempt else None

    def put(self, revised: Ask) -> None:
        """Make this the attempt's ask for its key. An ask keeps its identity while it waits."""
        count, revised.count = revised.count, 0
        ask = revised.demand.asks.setdefault(revised.key, revised)
        if ask.for_master or revised.for_master:  # its group may change
            self._unlist(ask)
            self.pending, ask.count = self.pending - ask.count, 0
        for name in _REVISABLE:
            setattr(ask, name, getattr(revised, name))
        self.set_count(ask, count)

    def set_count(self, ask: Ask, count: int) -> None:
        self.pending += count - ask.count
        if count <= 0:
            self._unlist(ask)
            if not (ask.places or ask.reserved) and ask.demand.asks.get(ask.key) is ask:
                del ask.demand.asks[ask.key]
        elif ask.count <= 0:
            ask.since = self.rules.time()
            self._list(ask)
        ask.count = count
        if self.on_change:
            self.on_change(ask)

    def drop(self, attempt_id: ApplicationAttemptId) -> Demand | None:
        demand = self.by_attempt.pop(attempt_id, None)
        for ask in list(demand.asks.values()) if demand else ():
            self.set_count(ask, 0)
        return demand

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

    def reorder(self, app: App) -> None:
        for ask in demand.asks.values() if (demand := self.of(app)) else ():
            if ask.count > 0:
                self._list(ask)

    def _list(self, ask: Ask) -> None:
        size = ask.resource if ask.for_master else None
        if (group := self._waiting.get(size)) is None:
            group = self._waiting[size] = Ranked()
        group.put(ask, precedence(ask))

    def _unlist(self, ask: Ask) -> None:
        if group := self._waiting.get(size := ask.resource if ask.for_master else None):
            group.discard(ask)
            if not group:
                del self._waiting[size]


def _while(fits: Callable[[Resource], bool], size: Resource, asks: Iterable[Ask]) -> Iterator[Ask]:
    return takewhile(lambda _: fits(size), asks)


_REVISABLE = (
    *("resource", "places", "strict", "label", "execution_type"),
    *("for_master", "tags", "placement_constraint", "request"),
)


def precedence(ask: Ask) -> tuple[int, ...]:
    app = ask.demand.attempt.app
    return (
        -app.priority,
        app.id.cluster_timestamp,
        app.id.id,
        ask.priority,
        ask.grows is None,
        ask.allocation_request_id,
    )
