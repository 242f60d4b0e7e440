"""The invariant that a task's completion, once its node has reported it, reaches its master."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from yarnsm import protocol as p
from yarnsm.lifecycles import attempt, container
from yarnsm.records import ContainerId, ContainerState, ContainerStatus, NodeId

if TYPE_CHECKING:
    from yarnsm.simulation.actors.master import Master
    from yarnsm.simulation.world import World

NAME = "completions reach their master"
# One answer may have been on its way, and one may be the repeat of a lost one.
_ANSWERS_ALLOWED = 3


class CompletionChecker:
    def __init__(self, world: World) -> None:
        self._world = world
        self._undelivered: dict[Master, dict[ContainerId, int]] = defaultdict(dict)
        """With the number of answers that the master has had since."""
        self._carried_over: set[ContainerId] = set()
        self._answered: dict[NodeId | None, int | None] = {}

    def on_recovery(self) -> None:
        """Forget the reported completions, which nodes will report again after a restart."""
        self._undelivered.clear()
        self._carried_over.clear()

    def on_first_registration(self, request: p.RegisterNodeManagerRequest) -> None:
        if request.node_status is None or request.node_status.healthy:
            self._carried_over.update(each.container_id for each in request.container_statuses)
            self._note_reports(each.status for each in request.container_statuses)

    def on_heartbeat(
        self, request: p.NodeHeartbeatRequest, response: p.NodeHeartbeatResponse
    ) -> None:
        # A repeated heartbeat is not read, and nor is an unhealthy one. The node will say it again.
        status = request.node_status
        repeated = self._answered.get(status.node_id) == response.response_id
        self._answered[status.node_id] = response.response_id
        if response.node_action == p.NodeAction.NORMAL and status.healthy and not repeated:
            self._note_reports(status.containers_statuses)
        for forgotten in response.containers_to_be_removed_from_nm:
            # As in Hadoop, a node may at once forget what was written off before it reported it.
            known = self._world.manager.cluster.containers.get(forgotten)
            taken = known and known.state is container.State.COMPLETED and not known.node.retired
            if taken and self._waiting_for(forgotten):
                self._fail(forgotten, "its node was told to forget it before its master had heard")

    def on_response(self, master: Master) -> None:
        undelivered = self._undelivered.get(master, {})
        for completed in list(undelivered):
            undelivered[completed] += 1
            if self._waiting_for(completed) is not master:
                del undelivered[completed]
            elif undelivered[completed] > _ANSWERS_ALLOWED:
                self._fail(
                    completed, f"its master has had {undelivered[completed]} answers without it"
                )

    def _note_reports(self, statuses: Iterable[ContainerStatus]) -> None:
        for status in statuses:
            if status.state != ContainerState.C_COMPLETE or (id := status.container_id) is None:
                continue
            # As in Hadoop, a restarted ResourceManager takes over only the containers that are in
            # a healthy node's first registration, and it passes on no news of any other.
            known = id.epoch == self._world.manager.epoch or id in self._carried_over
            if known and (master := self._waiting_for(id)):
                self._undelivered[master].setdefault(id, 0)

    def _waiting_for(self, container_id: ContainerId) -> Master | None:
        """Return the container's master, if it is alive and its attempt has not ended."""
        master = self._world.client_of(container_id).master
        if master is None or not master.alive or container_id not in master.containers:
            return None
        current = self._world.manager.cluster.attempts.get(master.attempt_id)
        live = current and current.state in (attempt.State.LAUNCHED, attempt.State.RUNNING)
        return master if live else None

    def _fail(self, completed: ContainerId, problem: str) -> None:
        message = f"{self._world.name_of(completed)} completed, and {problem}"
        self._world.checker.fail(NAME, message, completed)
