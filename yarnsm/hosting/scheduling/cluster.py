"""What a scheduler sees and may do. Every decision is checked before it changes anything."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from contextlib import AbstractContextManager
from functools import partial
from math import ceil
from typing import Any

from attrs import evolve

from yarnsm.hosting.driver import Driver
from yarnsm.hosting.errors import SchedulerError
from yarnsm.hosting.scheduling.books import Books
from yarnsm.hosting.scheduling.constraints import is_valid
from yarnsm.hosting.scheduling.demand import Ask, Locality, precedence
from yarnsm.hosting.scheduling.hooks import run
from yarnsm.hosting.scheduling.usage import Usage
from yarnsm.lifecycles import attempt, container
from yarnsm.lifecycles.app import App, Kill
from yarnsm.lifecycles.container import RMContainer
from yarnsm.lifecycles.diagnostics import dated
from yarnsm.lifecycles.node import Node
from yarnsm.records import Container, ContainerId, ExitStatus, ReservationId, Resource

_ASSIGNED = "Scheduler has assigned a container for AM, waiting for AM container to be launched"
_NO_USAGE = Usage()


class Cluster:
    """A scheduler's view of the cluster. Change its entities only through these methods."""

    def __init__(self, driver: Driver, demands: Books, epoch: int) -> None:
        self._driver, self._books, self._epoch = driver, demands, epoch
        engine = driver.engine
        self.settings, self.totals = engine.settings, engine.totals
        self.apps, self.nodes, self.containers = engine.apps, engine.nodes, engine.containers
        self.attempts = engine.attempts
        self.nm_apps, self.nm_containers = engine.nm_apps, engine.nm_containers
        self.state: MutableMapping[str, Any] = demands.state
        """Your own values, of the kinds that JSON has. What you assign survives a restart."""
        self.labels: Mapping[str, bool] = demands.rules.labels
        """Each node label, and whether it is exclusive."""
        self.partitions: Mapping[str, Resource] = demands.partitions
        """The size of the nodes that have each label; "" is that of the others."""

    @property
    def now(self) -> int:
        return self._driver.now

    @property
    def used_by_masters(self) -> Resource:
        return self._books.used_by_masters

    def asks(
        self, app: App | None = None, *, master_fits: Callable[[Resource], bool] | None = None
    ) -> Iterator[Ask]:
        """Return the waiting asks, or one application's: by its priority, its age, then theirs.

        Once `master_fits` refuses a size, all further masters of that size are skipped at no cost.
        """
        if app is None:
            return self._books.waiting(master_fits)
        demand = self._books.of(app)
        asks = [ask for ask in demand.asks.values() if ask.count > 0] if demand else []
        return iter(sorted(asks, key=precedence) if asks[1:] else asks)

    def usage(
        self, of: App | str | None = None, user: str | None = None, partition: str | None = ""
    ) -> Usage:
        """Return what an application, a queue or the cluster holds and asks for in a partition.

        A queue includes those below it, by the dots in their names. `user` narrows the cluster or
        a leaf queue. For an application, the partition None stands for all.
        """
        return self._books.ledger.sums.get((of, user, partition), _NO_USAGE)

    def charge_to(self, app: App, queue: str) -> None:
        """Count an application under another queue than its own, until it is moved."""
        self._books.ledger.charge_to(app, queue)

    def booked(self, queue: str) -> Mapping[ReservationId, Resource]:
        """Return what each reservation in a queue's plan holds now, which may be nothing."""
        return self._books.plans.booked(queue)

    def set_timer(self, name: str, after: int | None, call: Callable[[], object]) -> None:
        """Have `call` called in so many milliseconds, in place of this name's. None cancels."""
        delay = None if after is None else max(ceil(after), 1)
        self._driver.set_alarm("scheduler", name, delay, partial(run, f"the timer {name!r}", call))

    def locked(self) -> AbstractContextManager[None]:
        """Hold other threads off, to act from outside a call to the scheduler."""
        return self._books.call(durable=True)

    def allocate(self, ask: Ask, node: Node, locality: Locality | None = None) -> RMContainer:
        """Grant one container of the ask. Raises SchedulerError if the node can't take it.

        It counts against the host and rack that the ask names, or only as far as `locality`.
        """
        self._require_wanted(ask, node)
        if not ask.has_room(node):
            raise SchedulerError(
                f"the scheduler over-committed {node.id}: {ask.app.id} asked for {ask.resource}, "
                f"and {node.available} is free"
            )
        places = _places_served(ask, node, locality) if ask.places else ()
        for place in places:
            if left := ask.places.pop(place) - 1:
                ask.places[place] = left
        self._books.set_count(ask, ask.count - 1)
        if ask.grows is not None and ask.update is not None:
            update = ask.update
            self._driver.send(container.Resize(ask.grows.id, update.update_type, update.capability))
            return ask.grows
        granted = ask.reserved.get(node.id) if ask.reserved else None
        if granted and granted.allocation.resource != ask.resource:  # reserved at another size
            self.unreserve(node)
            granted = None
        granted = granted or self._create(ask, node)
        if ask.for_master:
            self._books.count_master(granted)
            self.explain(ask, _ASSIGNED)
        else:
            ask.demand.granted[granted.id] = ask, places
        self._driver.send(container.Start(granted.id))
        self._books.note_container(granted)
        return granted

    def allocate_all(self, placements: Iterable[tuple[Ask, Node]]) -> list[RMContainer]:
        """Grant a container for each ask on its node if all fit together, and otherwise none."""
        placements, tags = list(placements), self._books.rules.tags
        wanted, taken = Counter[Ask](), defaultdict[Node, list[Ask]](list)
        try:
            for ask, node in placements:
                wanted[ask] += 1
                if not (ask.fits(node) and ask.has_room(node, taken[node])):
                    return []
                if wanted[ask] > ask.count or _outgrows_its_places(ask, node, taken):
                    return []
                taken[node].append(ask)
                tags.add(ask.app, node, ask.tags, 1)
        finally:
            for node, asks in taken.items():
                for ask in asks:
                    tags.add(ask.app, node, ask.tags, -1)
        return [self.allocate(ask, node) for ask, node in placements]

    def reject(self, ask: Ask) -> None:
        """Withdraw a scheduling request, and tell its master that it could not be placed."""
        if ask.request is None:
            raise SchedulerError("only a scheduling request can be rejected; see Scheduler.review")
        constraint = ask.placement_constraint
        malformed = constraint is not None and not is_valid(constraint, ask.app)
        ask.demand.rejected.append((ask.request, malformed))
        self._books.set_count(ask, 0)
        self._books.tell_of_usage()

    def reserve(self, ask: Ask, node: Node) -> None:
        """Reserve the node for the ask, until you allocate it there or it lapses."""
        self._require_wanted(ask, node)
        if ask.grows is not None:
            raise SchedulerError("only a new container can be reserved, not an increase")
        if other := self.reservation(node):
            raise SchedulerError(f"{node.id} is already reserved for {other.app.id}")
        reserved = ask.reserved[node.id] = self._create(ask, node)
        self._books.reservations[node.id] = ask, reserved
        self._driver.send(container.Reserved(reserved.id))
        self._books.note_container(reserved)

    def reservation(self, node: Node) -> Ask | None:
        """Return the ask that the node is reserved for, or None."""
        if not (self._books.reservations and (reserved := self._reserved(node))):
            return None
        ask = reserved[0]
        if ask.count > 0 and ask.locality(node) is not None and ask.satisfied_on(node):
            return ask
        self.unreserve(node)  # it has lapsed
        return None

    def reserved_for(self, ask: Ask) -> int:
        """Return how many nodes are reserved for the ask."""
        return len(ask.reserved)

    def unreserve(self, node: Node) -> None:
        """Cancel the node's reservation, if it has one."""
        if reserved := self._reserved(node):
            self._driver.send(container.Unreserve(reserved[1].id))
            self._books.note_container(reserved[1])

    def warn(
        self, victim: RMContainer, *, strict: bool = False, kill_after: int | None = None
    ) -> None:
        """Ask a master to release this container or, unless `strict`, as much in others.

        If it is still there in `kill_after` milliseconds, it is preempted, unless you `spare` it.
        A further warning does not move that deadline.
        """
        if victim.holds_resources and (demand := self._books.of(victim.app)):
            demand.to_preempt[victim.id] = strict
            if kill_after is not None and ("preempt", victim.id) not in self._driver.timers:
                kill = partial(self.preempt, victim)
                self._driver.set_alarm("preempt", victim.id, ceil(kill_after), kill)

    def spare(self, victim: RMContainer) -> None:
        """Take back a warning, and its deadline."""
        if demand := self._books.of(victim.app):
            demand.to_preempt.pop(victim.id, None)
        self._driver.set_alarm("preempt", victim.id, None, tuple)

    def preempt(self, victim: RMContainer) -> None:
        """Kill a container now. A preempted master does not count as a failure."""
        if victim.holds_resources:
            status = ExitStatus.PREEMPTED.value
            self._driver.send(container.Kill(victim.id, container.PREEMPTED, status))

    def kill(self, app: App, diagnostics: str) -> None:
        """Kill an application, unless it is ending already."""
        if not app.completing:
            self._driver.send(Kill(app.id, diagnostics))

    def explain(self, ask: Ask, note: str) -> None:
        """Say why a master is kept waiting. Its application's report shows the note."""
        if ask.for_master:
            self.explain_wait(ask.app, note)

    def explain_wait(self, app: App, note: str | Callable[[], str]) -> None:
        """Like `explain`, for an application. A function is called only when a report is read."""
        demand = self._books.of(app)
        if demand is None or app.unmanaged or demand.attempt.master_container:
            return
        demand.latest_note = None if isinstance(note, str) else note
        if isinstance(note, str) and demand.attempt.launch_note.partition("] ")[2] != note:
            text = dated(note, self.now, self.settings.utc_offset_minutes)
            self._driver.send(attempt.NoteLaunch(demand.attempt.id, text))

    def _reserved(self, node: Node) -> tuple[Ask, RMContainer] | None:
        reserved = self._books.reservations.get(node.id)
        if reserved and reserved[1].state is not container.State.RESERVED:
            self._books.note_container(reserved[1])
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


def _places_served(ask: Ask, node: Node, locality: Locality | None) -> list[str]:
    nearest = max(ask.locality(node) or Locality.HOST, locality or Locality.HOST)
    return [place for place in (node.id.host, node.rack)[nearest:] if place in ask.places]


def _outgrows_its_places(ask: Ask, node: Node, taken: Mapping[Node, list[Ask]]) -> bool:
    """Return whether an ask that may not relax would have used up this host or rack by then."""
    if not ask.strict:
        return False
    trial = evolve(ask, places=dict(ask.places))
    for other in (other for other, asks in taken.items() for each in asks if each is ask):
        for place in _places_served(trial, other, None):
            trial.places[place] -= 1
    return trial.locality(node) is None
