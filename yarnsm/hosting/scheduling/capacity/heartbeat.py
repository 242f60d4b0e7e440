"""One node's heartbeat: searching again and again, and carrying out each choice."""

from __future__ import annotations

from collections.abc import Callable

from yarnsm.hosting.scheduling.capacity.entries import Entry
from yarnsm.hosting.scheduling.capacity.offer import Choice, Offer
from yarnsm.hosting.scheduling.capacity.queues import Tree
from yarnsm.hosting.scheduling.capacity.search import Search
from yarnsm.hosting.scheduling.demand import Locality
from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.container import RMContainer
from yarnsm.lifecycles.node import Node
from yarnsm.records.resources import NOTHING


def fill(node: Node, tree: Tree, entry_of: Callable[[App], Entry]) -> list[RMContainer]:
    """Schedule on a node, and return the containers that borrowed it from its partition."""
    cluster, config, borrowed = tree.cluster, tree.config, list[RMContainer]()
    has_reservations = cluster.usage(None, None, node.partition).reserved_containers
    if has_reservations and any(each.reserved_resource for each in node.containers.values()):
        _serve_reservation(node, tree, entry_of)
        return borrowed
    is_shared = not cluster.labels.get(node.partition, True)
    assigned = off_switch = 0
    while tree.calculator.fits(tree.step, node.available):
        choice, borrows = Search(tree, node, borrowing=False).run(), False
        if choice is None and is_shared:
            choice, borrows = Search(tree, node, borrowing=True).run(), True
        if choice is None:
            break
        if choice.rejects:
            cluster.reject(choice.ask)
            continue
        accepted = _is_within_limits(choice, node, tree, borrows)
        if accepted and (granted := _carry_out(choice, node, tree)) and borrows:
            borrowed.append(granted)
        assigned += 1
        off_switch += choice.locality is Locality.ANYWHERE
        is_enough = (
            off_switch >= config.most_off_switch or 0 <= config.most_per_heartbeat <= assigned
        )
        if is_enough or choice.reserves or not accepted:
            break
    return borrowed


def _serve_reservation(node: Node, tree: Tree, entry_of: Callable[[App], Entry]) -> None:
    if (ask := tree.cluster.reservation(node)) is None:
        return  # it has lapsed, and as in Hadoop that is all for this heartbeat
    entry = entry_of(ask.app)
    if isinstance(choice := Offer(tree, entry, node).to_reservation(ask), Choice):
        if choice.reserves:
            entry.chances[ask.key].reserved_again += 1
        else:
            _carry_out(choice, node, tree)


def _is_within_limits(choice: Choice, node: Node, tree: Tree, borrows: bool) -> bool:
    """Return whether its user is within their limit, and each queue stays within its maximum."""
    leaf, user, partition = choice.entry.leaf, choice.entry.app.user, node.partition
    freed = (
        choice.ask.reserved[choice.gives_up.id].allocation.resource if choice.gives_up else NOTHING
    )
    limit = leaf.users.limit(user, partition, borrowing=borrows)
    is_over = tree.calculator.exceeds(leaf.users.held(user, partition) - freed, limit, tree.total)
    if is_over and not leaf.users.is_deadlocked(partition, limit):
        return False
    more, size = choice.ask.resource - freed, tree.size_of(partition)
    return all(
        tree.calculator.fits(
            q.held(partition) + more, size if borrows else q.share(partition).maximum
        )
        for q in leaf.queue.upwards()
    )


def _carry_out(choice: Choice, node: Node, tree: Tree) -> RMContainer | None:
    entry, ask, cluster = choice.entry, choice.ask, tree.cluster
    if choice.reserves or choice.gives_up or node.id in ask.reserved:
        entry.chances[ask.key].reserved_again = 0
    if choice.reserves:
        cluster.reserve(ask, node)
        return None
    if choice.gives_up:
        cluster.unreserve(choice.gives_up)
    granted = cluster.allocate(ask, node, choice.locality)
    if not ask.count and (ask.allocation_request_id > 0 or ask.grows):  # it is unlikely to return
        entry.chances.pop(ask.key, None)
    return granted
