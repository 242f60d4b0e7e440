"""Why a master waits, in Hadoop's words."""

from __future__ import annotations

from collections.abc import Callable

from yarnsm._floats import float32, shortest
from yarnsm.hosting.scheduling.capacity.queues import Queue
from yarnsm.lifecycles.diagnostics import AWAITING_MASTER
from yarnsm.lifecycles.node import Node
from yarnsm.records import Resource

QUEUE_LIMIT = "Queue's AM resource limit exceeded. "
USER_LIMIT = "User's AM resource limit exceeded. "
NO_NODES = "Skipping AM assignment as cluster resource is empty. "
BLACKLISTED = "Skipped scheduling for this Node as its black listed. "
NOT_LOCAL = "Skipping assigning to Node as request locality is not matching. "
LABELLED = "Skipping assigning to Node in Ignore Exclusivity mode. "

_NOT_ACTIVATED = "Application is added to the scheduler and is not yet activated. "
_DEFAULT_PARTITION = "<DEFAULT_PARTITION>"


def not_runnable(limit: str) -> str:
    return f"{_NOT_ACTIVATED}Application is not runnable, parallel limit reached: {limit}."


def not_activated(
    why: str, partition: str, size: Resource, limit: Resource, users: Resource, used: Resource
) -> str:
    return (
        f"{_NOT_ACTIVATED}{why} Details : AM Partition = {partition or _DEFAULT_PARTITION}; "
        f"AM Resource Request = {size}; Queue Resource Limit for AM = {limit}; "
        f"User AM Resource Limit of the queue = {users}; Queue AM Resource Usage = {used}; "
    )


def activated(why: Callable[[], str], queue: Queue, partition: str) -> Callable[[], str]:
    """Return a function that writes the note, with the figures as they are now."""
    share, size, held = queue.share(partition), queue.tree.size_of(partition), queue.held(partition)
    calculator = queue.tree.calculator

    def write() -> str:
        used = calculator.divide(held, size, size) if size.memory else 0.0
        return (
            f"{AWAITING_MASTER}{why()} "
            f"Details : AM Partition = {partition or _DEFAULT_PARTITION} ; "
            f"Partition Resource = {size} ; "
            f"Queue's Absolute capacity = {_percent(share.absolute_capacity)} % ; "
            f"Queue's Absolute used capacity = {_percent(used)} % ; "
            f"Queue's Absolute max capacity = {_percent(share.absolute_max_capacity)} % ; "
            f"Queue's capacity (absolute resource) = {share.guarantee} ; "
            f"Queue's used capacity (absolute resource) = {held} ; "
            f"Queue's max capacity (absolute resource) = {share.maximum} ; "
        )

    return write


def user_is_full(user: str, limit: Resource, held: Resource) -> str:
    return (
        f"User capacity has reached its maximum limit, user limit is {limit}, "
        f"resource used by {user} is {held}."
    )


def passed_over(why: str, node: Node, available: Resource) -> str:
    return (
        f"{why} Last Node which was processed for the application : {node.id} ( Partition : "
        f"[{', '.join(node.labels)}], Total resource : {node.capability}, "
        f"Available resource : {available} )."
    )


def _percent(share: float) -> float:
    return shortest(float32(share * 100))
