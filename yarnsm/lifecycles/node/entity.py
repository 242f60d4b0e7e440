"""A node, as the ResourceManager knows it."""

from __future__ import annotations

from collections.abc import Sequence
from operator import is_
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from attrs import define, field

from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.lifecycles.running_sum import RunningSum, sums_used
from yarnsm.records import (
    ApplicationId,
    Container,
    ContainerId,
    ContainerState,
    ContainerStatus,
    NodeAttribute,
    NodeId,
    OpportunisticContainersStatus,
    Resource,
    ResourceUtilization,
    SignalContainerRequest,
)
from yarnsm.records import NodeState as State

if TYPE_CHECKING:
    from yarnsm.lifecycles.container import RMContainer
    from yarnsm.lifecycles.effects import StartTimer

__all__ = ["ContainerChanges", "Node", "Orders", "State"]

_Statuses = Sequence[ContainerStatus]
_RUNNING = ContainerState.C_RUNNING  # looking a member up on its enum is slow


@define
class Orders:
    """What the answer to the node's next heartbeat will tell it."""

    clean_up_containers: dict[ContainerId, None] = field(factory=dict)
    clean_up_apps: dict[ApplicationId, None] = field(factory=dict)
    forget_containers: dict[ContainerId, None] = field(factory=dict)
    signals: list[SignalContainerRequest] = field(factory=list)
    updates: dict[ContainerId, Container] = field(factory=dict)
    decreases: dict[ContainerId, Container] = field(factory=dict)
    resize: bool = False


class ContainerChanges(NamedTuple):
    """The launches and completions that a heartbeat reports for the first time."""

    launched: list[ContainerId]
    completed: list[tuple[ContainerId, ContainerStatus]]


@sums_used
@define(eq=False, repr=False, kw_only=True)
class Node(YarnEntity):
    """A node, as the ResourceManager knows it (Hadoop's RMNode)."""

    machine = "node"

    id: NodeId
    capability: Resource
    http_port: int
    rack: str
    version: str
    rejoined: bool
    """It has the id of a node that was lost or left, whose containers are already written off."""
    labels: tuple[str, ...] = ()
    attributes: tuple[NodeAttribute, ...] = ()
    schedulable: bool = False
    used: Resource = Resource()
    """By guaranteed containers, the dying ones included."""
    _used: ClassVar[RunningSum]
    containers: dict[ContainerId, RMContainer] = field(factory=dict)
    """Those that have not ended, reserved ones included."""
    dying: dict[ContainerId, RMContainer] = field(factory=dict)
    """Killed or released while they ran. They fill the node until it says that they have gone."""
    running_apps: dict[ApplicationId, None] = field(factory=dict)

    health_report: str = "Healthy"
    last_health_report_time: int = 0
    containers_utilization: ResourceUtilization | None = None
    node_utilization: ResourceUtilization | None = None
    opportunistic_status: OpportunisticContainersStatus | None = None

    decommissioning_timeout: int | None = None
    decommissioning_since: int = 0
    original_capability: Resource | None = None

    # A node repeats itself in every heartbeat; these tell what is news.
    seen_running: dict[ContainerId, None] = field(factory=dict)
    seen_completed: dict[ContainerId, None] = field(factory=dict)
    backlog: tuple[ContainerChanges, ...] = ()
    """What it said on registering again, which waits for its next heartbeat."""
    _screened: tuple[_Statuses, _Statuses] | None = field(init=False, default=None)
    """Its last statuses and the news in them, until `seen_running` or `running_apps` changes."""
    _liveness_timer: StartTimer | None = field(init=False, default=None)
    """The effect that each heartbeat repeats."""
    _orders: Orders | None = None
    _removals: dict[ContainerId, None] = field(init=False, factory=dict)
    """Every container ends in this order. Making Orders for each would busy the collector."""
    _address: tuple[int | None, str] = field(init=False, default=(None, ""))

    @property
    def orders(self) -> Orders | None:
        """What the next heartbeat's response will tell it, if anything."""
        return self.next_orders() if self._removals else self._orders

    @orders.setter
    def orders(self, orders: Orders | None) -> None:
        self._orders = orders
        self._removals.clear()

    @property
    def http_address(self) -> str:
        if self._address[0] != self.http_port:  # one copy, since each of its containers holds it
            self._address = self.http_port, f"{self.id.host}:{self.http_port}"
        return self._address[1]

    @property
    def partition(self) -> str:
        """Its label, or "" for the default partition."""
        return self.labels[0] if self.labels else ""

    @property
    def takes_containers(self) -> bool:
        return self.schedulable and self.public_state == "RUNNING"

    @property
    def available(self) -> Resource:
        return self._used.left_of(self.capability)

    def _news_in(self, statuses: _Statuses) -> _Statuses:
        """Return the statuses that do more than repeat that a container runs."""
        if self._screened is not None:
            old, news = self._screened
            if old is statuses or (len(old) == len(statuses) and all(map(is_, old, statuses))):
                return news
        seen, apps = self.seen_running, self.running_apps
        news = [
            status
            for status in statuses
            if type(status) is not ContainerStatus  # a host has yet to check it
            or status.state is not _RUNNING
            or type(id := status.container_id) is not ContainerId
            or id not in seen
            or id.attempt_id.application_id not in apps
        ]
        self._screened = statuses, news
        return news

    def bury(self, container_id: ContainerId) -> None:
        """Free the resources of a `dying` container, now that it has gone from the node."""
        if dead := self.dying.pop(container_id, None):
            self._used.add(dead.allocation.resource, -1)

    def forget_app(self, app_id: ApplicationId) -> None:
        """Drop an application's completions that its master never acknowledged."""
        kept = (seen for seen in self.seen_completed if seen.application_id != app_id)
        self.seen_completed = dict.fromkeys(kept)

    def next_orders(self) -> Orders:
        """Return what the next heartbeat's response will tell the node, to add to."""
        if self._orders is None:
            self._orders, self._removals = Orders({}, {}, self._removals, [], {}, {}), {}
        return self._orders

    def _pending_orders(self) -> tuple[Orders | None, dict[ContainerId, None]]:
        """Return its orders if any have been made, and the containers that it is to forget."""
        return self._orders, self._orders.forget_containers if self._orders else self._removals
