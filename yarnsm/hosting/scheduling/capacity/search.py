"""Finding who gets a node next: down the tree to a leaf, and through its applications."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import takewhile

from yarnsm.hosting.scheduling.capacity import notes
from yarnsm.hosting.scheduling.capacity.entries import Entry
from yarnsm.hosting.scheduling.capacity.leaf import Leaf
from yarnsm.hosting.scheduling.capacity.offer import Choice, Offer, Skip
from yarnsm.hosting.scheduling.capacity.queues import Queue, Tree
from yarnsm.lifecycles.node import Node
from yarnsm.records import Resource
from yarnsm.records.resources import NOTHING

IDLE_LEAVES = 8
"""A search looks at so many leaves that want nothing, as Hadoop's does at all, to keep their
`current_limit` fresh. It sets any further ones aside until something in them changes."""


class Search:
    """One search for one container. It changes nothing in the cluster."""

    def __init__(self, tree: Tree, node: Node, *, borrowing: bool) -> None:
        self._tree, self._node, self._calculator = tree, node, tree.calculator
        self._partition, self._borrowing, self._total = node.partition, borrowing, tree.total
        self._asked_in = "" if borrowing else node.partition
        self._idle: list[Leaf] = []

    def run(self) -> Choice | None:
        found = self._in_queue(self._tree.root, self._tree.size_of(self._asked_in))
        for leaf in () if self._partition else self._idle[IDLE_LEAVES:]:
            leaf.queue.requeue(wants=False)
        return found if isinstance(found, Choice) else None

    def _in_queue(self, queue: Queue, limit: Resource) -> Choice | Resource | None:
        """Return a choice, or else any room that the queue needs to save up for a container."""
        tree, partition, calculator = self._tree, self._partition, self._calculator
        if not (self._borrowing or queue.may_use(partition)):
            return None
        if not tree.cluster.usage(queue.path, None, self._asked_in).pending_containers:
            return None
        usage, most = (
            tree.cluster.usage(queue.path, None, partition),
            queue.share(partition).maximum,
        )
        held, allowed = usage.held, calculator.smaller(most, limit, self._total)
        own_limit = tree.size_of(partition) if self._borrowing else allowed
        if queue.leaf:
            return self._in_leaf(queue.leaf, limit, held, own_limit)
        if not self._is_under(own_limit, held, tree.cluster.usage(queue.path).reserved):
            return None
        spare, saved = calculator.smaller(limit, most, self._total) - held, None
        for child in queue.in_order(partition):
            childs = calculator.round_down(spare + child.held(partition), tree.step)
            found = self._in_queue(child, childs)
            if isinstance(found, Choice):
                return found
            if found is not None:
                found = calculator.larger(found, NOTHING, self._total)
                spare, saved = spare - found, found + (saved or NOTHING)
        return saved

    def _is_under(self, limit: Resource, held: Resource, reserved: Resource) -> bool:
        if self._calculator.exceeds(limit, held, self._total):
            return True
        may_unreserve = self._tree.config.looks_past_reservations and reserved != NOTHING
        return may_unreserve and self._calculator.exceeds(limit, held - reserved, self._total)

    def _in_leaf(
        self, leaf: Leaf, offered: Resource, held: Resource, limit: Resource
    ) -> Choice | Resource | None:
        exceeds, usage = self._calculator.exceeds, self._tree.cluster.usage
        if exceeds(limit, held, self._total):
            entries: Iterable[Entry] = leaf.wanting
            if leaf.active:
                self._note_limit(leaf, offered)
        elif usage(leaf.queue.path).reserved_containers:  # each in turn must have one to give up
            able = takewhile(
                lambda entry: self._is_under(limit, held, usage(entry.app).reserved),
                leaf.in_order(),
            )
            if entries := list(able):
                self._note_limit(leaf, offered)
        else:
            if not exceeds(leaf.queue.share("").maximum, held, self._total):
                self._idle.append(leaf)
            return None
        return self._among(entries, leaf, limit - held)

    def _among(
        self, entries: Iterable[Entry], leaf: Leaf, headroom: Resource
    ) -> Choice | Resource | None:
        is_idle = entries is leaf.wanting
        for entry in entries:
            if not entry.considered:
                entry.considered = True
                leaf.reorder(entry)
            if (excess := self._users_excess(entry)) is None:
                continue
            is_idle &= not entry.pending
            offer = Offer(self._tree, entry, self._node, headroom, excess, self._borrowing)
            if isinstance(found := offer.make(), Choice):
                return found
            if found is not Skip.APPLICATION:
                return headroom if found is Skip.FOR_QUEUE_LIMIT else None
            if entry.awaits_master:
                why = partial(notes.passed_over, offer.why, self._node, self._node.available)
                self._say(entry, "passed over", why)
        if is_idle:
            self._idle.append(leaf)
        return None

    def _note_limit(self, leaf: Leaf, offered: Resource) -> None:
        most = self._calculator.round_down(leaf.queue.share("").maximum, self._tree.step)
        leaf.current_limit = self._calculator.smaller(most, offered, self._total)
        leaf.users.limit("", self._partition, borrowing=self._borrowing)  # it recounts who waits

    def _users_excess(self, entry: Entry) -> Resource | None:
        """Return what its user must unreserve to be served, or None if that would not do."""
        users, name, exceeds = entry.leaf.users, entry.app.user, self._calculator.exceeds
        limit = users.limit(name, self._partition, borrowing=self._borrowing)
        if not exceeds(held := users.held(name, self._partition), limit, self._total):
            return NOTHING
        may_unreserve = self._tree.config.looks_past_reservations
        reserved = self._tree.cluster.usage(entry.app).reserved
        if may_unreserve and not exceeds(users.held(name, "") - reserved, limit, self._total):
            return held - limit
        if users.is_deadlocked(self._partition, limit):
            return NOTHING
        if entry.awaits_master:
            self._say(entry, "user is full", partial(notes.user_is_full, name, limit, held))
        return None

    def _say(self, entry: Entry, reason: str, why: partial[str]) -> None:
        note = notes.activated(why, entry.leaf.queue, entry.master_partition)
        entry.say(reason, note, self._tree.cluster)
