"""A first-in, first-out scheduler with priorities. It uses only the public interface."""

from __future__ import annotations

from collections.abc import Collection
from weakref import WeakKeyDictionary

from attrs import evolve

from yarnsm.hosting.errors import RejectedError
from yarnsm.hosting.scheduling.cluster import Cluster
from yarnsm.hosting.scheduling.demand import Ask, Locality
from yarnsm.hosting.scheduling.scheduler import Scheduler
from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.attempt import Attempt
from yarnsm.lifecycles.node import Node
from yarnsm.records import ExecutionType, QueueInfo, QueueState, Resource

_OPPORTUNISTIC = ExecutionType.OPPORTUNISTIC
_MASTERS_FULL = (
    "Application is added to the scheduler and is not yet activated. "
    "Queue's AM resource limit exceeded."
)


class FifoScheduler(Scheduler):
    """Schedules by priority and then by submission, in one order across all `queues`.

    A queue answers to the end of its name, or to "root." and it.

    Masters may fill `master_share` of the cluster, so that they leave room for their own tasks.
    An ask that names hosts or racks lets each other node pass once before it settles for less.
    A node saves up for the first ask that it could hold, so that small asks don't starve big ones.
    """

    def __init__(self, queues: Collection[str] = ("default",), master_share: float = 0.5) -> None:
        self.queues = (queues,) if isinstance(queues, str) else tuple(queues)
        self.master_share = master_share
        self._passed_over: WeakKeyDictionary[Ask, int] = WeakKeyDictionary()
        self._unexplained: dict[Resource, dict[App, None]] = {}
        """Applications by the size of their masters."""

    def queue_name(self, requested: str) -> str:
        """Return the full name of the queue that a client means."""
        matches = (name for name in self.queues if f".root.{name}".endswith(f".{requested}"))
        return requested if requested in self.queues else next(matches, requested)

    def admit(self, app: App, queue: str) -> None:
        """Raise RejectedError for an unknown queue, or for an application with a reservation."""
        if queue not in self.queues:
            raise RejectedError(
                f"Application {app.id} submitted by user {app.user} to unknown queue: {queue}"
            )
        if app.context.reservation_id is not None:
            raise RejectedError(
                f"Application {app.id} names {app.context.reservation_id}, "
                "but the FIFO scheduler has no reservation system"
            )

    def review(self, ask: Ask) -> None:
        """Raise RejectedError for an ask with a placement constraint."""
        if ask.placement_constraint is not None:
            raise RejectedError("the FIFO scheduler can't honour placement constraints")

    def schedule(self, node: Node, cluster: Cluster) -> None:
        """Allocate on the node for its reservation, and then for the waiting asks in order."""
        if saved_for := cluster.reservation(node):
            if saved_for.fits(node) and self._may_start(saved_for, cluster):
                cluster.allocate(saved_for, node)
            elif _could_hold(node, saved_for) and not saved_for.fits(node):
                return
            cluster.unreserve(node)
        smallest = cluster.settings.minimum_allocation
        for ask in cluster.asks(master_fits=lambda size: self._has_share(size, cluster)):
            if ask.execution_type == _OPPORTUNISTIC:
                if ask.fits(node):
                    cluster.allocate(ask, node)
            elif not self._serve(ask, node, cluster):
                break
            full = not smallest.fits_in(node.available)
            if full and not cluster.settings.opportunistic_containers:
                break
        if self._unexplained:
            self._explain_waits(cluster)

    def describe_queue(self, queue: str, cluster: Cluster) -> QueueInfo | None:
        """Return one of the `queues`, or "root" with them all. Each may use the whole cluster."""
        is_top = queue == "root" and queue not in self.queues
        if not is_top and (queue := self.queue_name(queue)) not in self.queues:
            return None
        children = (self.describe_queue(name, cluster) for name in self.queues if is_top)
        return evolve(
            unlimited_queue(queue, cluster.usage(None if is_top else queue).used, cluster),
            queue_name=queue.rpartition(".")[2],
            child_queues=[*filter(None, children)],
            scheduler_type="FifoScheduler",
        )

    def on_attempt_added(self, attempt: Attempt, cluster: Cluster) -> None:
        """Note that its master may have to be told why it waits."""
        if size := attempt.app.master_size:
            self._unexplained.setdefault(size, {})[attempt.app] = None

    def on_attempt_removed(self, attempt: Attempt, cluster: Cluster) -> None:
        """Forget the attempt."""
        if (size := attempt.app.master_size) in self._unexplained and size:
            self._unexplained[size].pop(attempt.app, None)
            if not self._unexplained[size]:
                del self._unexplained[size]

    def _explain_waits(self, cluster: Cluster) -> None:
        """Give a note, once, to the masters that `schedule` now passes over."""
        for size in [size for size in self._unexplained if not self._has_share(size, cluster)]:
            for app in self._unexplained.pop(size):
                for ask in cluster.asks(app):
                    cluster.explain(ask, _MASTERS_FULL)

    def _serve(self, ask: Ask, node: Node, cluster: Cluster) -> bool:
        """Allocate all that the node can to the ask. Return False if it is now reserved."""
        while ask.count and self._suits(ask, node, cluster) and self._may_start(ask, cluster):
            if ask.fits(node):
                cluster.allocate(ask, node)
                if node.used.memory >= node.capability.memory and not ask.places:
                    break
            elif self._worth_reserving(ask, node, cluster):
                cluster.reserve(ask, node)
                return False
            else:
                break
        if not ask.count:
            self._passed_over.pop(ask, None)
        return True

    def _suits(self, ask: Ask, node: Node, cluster: Cluster) -> bool:
        locality = ask.locality(node)
        if locality is None:
            return False
        if not ask.places or locality is Locality.HOST or ask.count > sum(ask.places.values()):
            return True
        passed = self._passed_over[ask] = self._passed_over.get(ask, 0) + 1
        return passed > locality * (cluster.totals.nodes - 1)

    def _may_start(self, ask: Ask, cluster: Cluster) -> bool:
        if not ask.for_master or self._has_share(ask.resource, cluster):
            return True
        cluster.explain(ask, _MASTERS_FULL)
        return False

    def _has_share(self, master: Resource, cluster: Cluster) -> bool:
        used = cluster.used_by_masters
        limit, wanted = cluster.totals.capacity * self.master_share, used + master
        return (wanted.memory <= limit.memory and wanted.vcores <= limit.vcores) or not used.memory

    def _worth_reserving(self, ask: Ask, node: Node, cluster: Cluster) -> bool:
        smallest = cluster.settings.minimum_allocation
        if ask.grows is not None or not smallest.fits_in(node.available):
            return False  # nothing could slip in ahead of it
        return _could_hold(node, ask) and cluster.reserved_for(ask) < ask.count


def _could_hold(node: Node, ask: Ask) -> bool:
    """Return whether the ask fits once the node's tasks end. A master may be waiting for it."""
    masters = (c.allocation.resource for c in node.containers.values() if c.is_master)
    return sum(masters, ask.resource).fits_in(node.capability)


def unlimited_queue(path: str, used: Resource, cluster: Cluster) -> QueueInfo:
    """Describe a queue that may use the whole cluster."""
    total = cluster.totals.capacity.memory
    return QueueInfo(
        path,
        path,
        capacity=1.0,
        maximum_capacity=1.0,
        current_capacity=used.memory / total if total else 0.0,
        state=QueueState.RUNNING,
    )
