"""All that is kept for a scheduler, brought up to date by the engine's effects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, MutableMapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

from yarnsm.hosting.scheduling.demand import Ask, Demands, Rules
from yarnsm.hosting.scheduling.reservations import Plans
from yarnsm.hosting.scheduling.usage import Ledger
from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.container import RMContainer, State
from yarnsm.lifecycles.node import Node
from yarnsm.records import ApplicationId, ContainerId, NodeId, Resource
from yarnsm.records.resources import NOTHING

_RESERVED = State.RESERVED  # looking a member up on its enum is slow


class Books(Demands):
    """Each `note_...` compares an entity with what was counted of it, so it may be repeated."""

    def __init__(
        self,
        rules: Rules,
        plans: Plans,
        state: MutableMapping[str, Any],
        tell: Callable[..., None],
        call: Callable[..., AbstractContextManager[None]],
    ) -> None:
        super().__init__(rules)
        self.plans, self.state, self.tell, self.call = plans, state, tell, call
        self.apps: dict[ApplicationId, App] = {}
        """Those that the scheduler has admitted."""
        self.containers: dict[ContainerId, RMContainer] = {}
        """Those that hold resources, or are reserved."""
        self.reservations: dict[NodeId, tuple[Ask, RMContainer]] = {}
        self.partitions: dict[str, Resource] = {}
        self.nodes_in = Counter[str]()
        self._nodes: dict[NodeId, tuple[Node, str, Resource]] = {}
        self._ledger: Ledger | None = None

    @cached_property
    def ledger(self) -> Ledger:
        """It is kept from its first use, so that a scheduler with no need of it pays nothing."""
        self._ledger = ledger = Ledger()
        self.on_change = ledger.note_ask
        for ask in self.waiting():
            ledger.note_ask(ask)
        for each in self.containers.values():
            ledger.note_container(each)
        return ledger

    def queue_of(self, app: App) -> str:
        """Return the queue that it is charged to."""
        return self._ledger.queue_of(app) if self._ledger else app.queue

    def tell_of_usage(self) -> None:
        while self._ledger and (changed := self._ledger.changed):
            del changed[news := next(iter(changed))]
            if news[0].id in self.apps:
                self.tell("on_usage_changed", *news)

    def add_app(self, app: App) -> None:
        self.apps[app.id] = app
        self.tell("on_app_added", app)

    def note_app(self, app: App) -> None:
        self.reorder(app)
        if self._ledger:
            self._ledger.note_app(app)
        if app.id in self.apps:
            self.tell("on_app_changed", app)
        self.tell_of_usage()

    def remove_app(self, app: App) -> None:
        self.note_containers_of(app)
        if self._ledger:
            self._ledger.close(app)
        if self.apps.pop(app.id, None):
            self.tell("on_app_removed", app)

    def note_containers_of(self, app: App) -> None:
        """Catch up with those that have ended, whose own effects may come later."""
        for id in [id for id in app.ended_containers if id in self.containers]:
            self.note_container(self.containers[id])

    def note_container(self, container: RMContainer) -> None:
        id, node, holds = container.id, container.node, container.holds_resources
        reserved = container.state is _RESERVED and id in node.containers
        reservation = self.reservations.get(node.id) if self.reservations else None
        was_reserved = reservation is not None and reservation[1] is container
        held = self.containers.pop(id, None) is not None and not was_reserved
        if holds or reserved:
            self.containers[id] = container
        if reservation and was_reserved and not reserved:
            del self.reservations[node.id], reservation[0].reserved[node.id]
            self.set_count(reservation[0], reservation[0].count)
        if container.allocation.allocation_tags:
            self.rules.tags.note(container)
        if self._ledger:
            self._ledger.note_container(container)
        if holds != held:
            self.tell("on_container_added" if holds else "on_container_removed", container)
        if self._ledger:
            self.tell_of_usage()

    def note_node(self, id: NodeId, nodes: Mapping[NodeId, Node]) -> None:
        node, old = nodes.get(id), self._nodes.get(id)
        new = (node, node.partition, node.capability) if node and node.schedulable else None
        if new == old:
            return
        if old:
            del self._nodes[id]
            self.partitions[old[1]] -= old[2]
            self.nodes_in[old[1]] -= 1
        if new:
            if new[1] not in self.partitions:
                self._drop_unknown_partitions()
            self._nodes[id] = new
            self.partitions[new[1]] = self.partitions.get(new[1], NOTHING) + new[2]
            self.nodes_in[new[1]] += 1
        if old and new and old[0] is new[0]:
            for each in list(new[0].containers.values()) if old[1] != new[1] else ():
                self.note_container(each)
            self.tell("on_node_changed", node)
            return
        if old:
            self.tell("on_node_removed", old[0])
        if new:
            self.tell("on_node_added", node)

    def _drop_unknown_partitions(self) -> None:
        for name in self.partitions.keys() - {"", *self.rules.labels}:
            if not self.nodes_in[name]:
                del self.partitions[name], self.nodes_in[name]
