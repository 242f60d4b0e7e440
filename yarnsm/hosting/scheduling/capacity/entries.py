"""What the scheduler keeps for each application."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from attrs import define, field

from yarnsm.hosting.scheduling.cluster import Cluster
from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.attempt import Attempt
from yarnsm.records import ANY, Resource

if TYPE_CHECKING:
    from yarnsm.hosting.scheduling.capacity.leaf import Leaf

_SPARE_CHANCES = 32
"""As in Hadoop, an ask that is withdrawn and made again goes on counting, but only so many do."""


@define
class Chances:
    """How often a node was offered to one ask in vain."""

    missed: int = 0
    missed_without_label: int = 0
    reserved_again: int = 0
    invalid: int = 0


@define(eq=False)
class Entry:
    app: App
    leaf: Leaf
    queue_name: str
    """The application's own, as last seen. In a reservation it is that of the leaf's parent."""
    attempt: Attempt | None = None
    recovered: bool = False
    runnable: bool = False
    """Whether the limits on parallel applications let its attempt in."""
    active: bool = False
    """Whether its master has a place within the queue's limit on masters."""
    considered: bool = False
    """Whether its user's limit has been worked out for it. Until then it has no headroom."""
    running: bool = False
    pending: int = 0
    containers: int = 0
    early_asks: set[Hashable] = field(factory=set)
    """Made while its user had nothing active. As in Hadoop, raising them doesn't count the user."""
    partitions: dict[str, None] = field(factory=dict)
    """Those in which it has asked for anything."""
    chances: dict[Hashable, Chances] = field(factory=dict)
    _reason: object = None
    master_size: Resource = field(init=False)
    master_partition: str = field(init=False)

    def __attrs_post_init__(self) -> None:
        labels = (
            r.node_label_expression for r in self.app.master_requests if r.resource_name == ANY
        )
        self.master_partition = (next(labels, None) or "").strip()
        self.master_size = self.app.master_size or self.leaf.tree.step

    @property
    def awaits_master(self) -> bool:
        return not (self.attempt is None or self.app.unmanaged or self.attempt.master_container)

    @property
    def arrival(self) -> tuple[int, int, int]:
        return -self.app.priority, self.app.id.cluster_timestamp, self.app.id.id

    def begin(self, attempt: Attempt) -> None:
        self.attempt, self.recovered = attempt, attempt.state != "SUBMITTED"
        self.considered = self.running = False
        self.pending, self.partitions, self.chances, self._reason = 0, {}, {}, None
        self.early_asks.clear()

    def note_asking(self, partition: str, pending: int, cluster: Cluster) -> None:
        """Note that it asks for more, and drop what is left of removed labels and old asks."""
        if partition not in self.partitions:
            known = (each for each in self.partitions if not each or each in cluster.labels)
            self.partitions = dict.fromkeys((*known, partition))
        if len(self.chances) > pending + _SPARE_CHANCES:
            asked = {ask.key for ask in cluster.asks(self.app)}
            self.chances = {key: each for key, each in self.chances.items() if key in asked}

    def say(self, reason: object, note: Callable[[], str], cluster: Cluster) -> None:
        """Say why its master waits. Only a new reason is worth an event before a report is read."""
        if self.awaits_master:
            if reason != self._reason:
                self._reason = reason
                cluster.explain_wait(self.app, note())
            cluster.explain_wait(self.app, note)
