"""The base class of schedulers."""

from __future__ import annotations

from abc import abstractmethod
from typing import Protocol

from yarnsm.hosting.scheduling.cluster import Cluster
from yarnsm.hosting.scheduling.demand import Ask
from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.node import Node
from yarnsm.records import Resource


class Scheduler(Protocol):
    """The base of schedulers: override `schedule`. Calls come one at a time, under a lock."""

    @abstractmethod
    def schedule(self, node: Node, cluster: Cluster) -> None:
        """Place containers, through `cluster`, on a node that has just sent a heartbeat."""

    def queue_name(self, requested: str) -> str:
        """Return the full name of the queue that a client means."""
        return requested

    def admit(self, app: App, queue: str) -> None:
        """Raise RejectedError to keep an application out of a queue, at submission or on a move."""
        return

    def review(self, ask: Ask) -> None:
        """Raise RejectedError to refuse a master's call that has this ask in it."""
        return

    def headroom(self, app: App, cluster: Cluster) -> Resource:
        """Return how much more the application could be given now."""
        return (cluster.totals.capacity - cluster.totals.used).maximum(Resource())
