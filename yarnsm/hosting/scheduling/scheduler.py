"""The one thing that a scheduler's author writes."""

from __future__ import annotations

from abc import abstractmethod
from typing import Protocol

from yarnsm.hosting.scheduling.cluster import Cluster
from yarnsm.hosting.scheduling.demand import Ask
from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.node import Node
from yarnsm.records import Resource


class Scheduler(Protocol):
    """Subclass it and write `schedule`. Calls come one at a time, under a lock."""

    @abstractmethod
    def schedule(self, node: Node, cluster: Cluster) -> None:
        """The node has just sent a heartbeat: place what you will, through `cluster`."""

    def queue_name(self, requested: str) -> str:
        """The full name of the queue that a client means."""
        return requested

    def admit(self, app: App, queue: str) -> None:
        """Raise RejectedError to keep an application out of a queue, at submission or on a move."""
        return

    def review(self, ask: Ask) -> None:
        """Raise RejectedError to refuse a master's call that has this ask in it."""
        return

    def headroom(self, app: App, cluster: Cluster) -> Resource:
        """How much more the application could be given now."""
        return (cluster.totals.capacity - cluster.totals.used).maximum(Resource())
