"""A registered master's session, with what its next response will carry."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import define, evolve, field

from yarnsm import protocol as p
from yarnsm import reports
from yarnsm.hosting.rm.core import Core
from yarnsm.hosting.scheduling.demand import Demand
from yarnsm.lifecycles import app, attempt, container
from yarnsm.records import (
    ANY,
    Container,
    ContainerId,
    ContainerStatus,
    ContainerUpdateType,
    ExecutionType,
    ExecutionTypeRequest,
    NodeId,
    NodeReport,
    Resource,
    ResourceRequest,
)
from yarnsm.wire import RejectedSchedulingRequestProto

_NO_PRIORITY = -1


def next_response_id(response_id: int) -> int:
    return (response_id + 1) % 2**31


@define(eq=False)
class Session:
    core: Core
    demand: Demand
    last: p.AllocateResponse = field(factory=lambda: p.AllocateResponse(0))
    unregistering: bool = False
    known_nodes: set[NodeId] = field(factory=set)
    """Those that it has a token for, signed with `node_key`."""
    node_key: p.MasterKey | None = None
    inherited: set[ContainerId] = field(factory=set)
    """Containers of earlier attempts that it has been told of."""

    @property
    def attempt(self) -> attempt.Attempt:
        return self.demand.attempt

    def take_completions(self) -> list[ContainerStatus]:
        owner = self.attempt.app
        statuses = [status for _, status in owner.completions]
        if statuses or owner.unacknowledged_completions:
            self.core.send(attempt.DeliverCompletions(self.attempt.id))
        if owner.keeps_containers:
            self.inherited -= {status.container_id for status in statuses}
            return statuses
        ours = self.attempt.id
        return [s for s in statuses if s.container_id and s.container_id.attempt_id == ours]

    def take_node_updates(self) -> list[NodeReport]:
        owner, nodes = self.attempt.app, self.core.engine.nodes
        updates = [
            evolve(
                reports.node_report(nodes[node_id]),
                node_update_type=update,
                node_attributes=(),
                containers_utilization=None,
                node_utilization=None,
            )
            for node_id, update in owner.node_updates.items()
        ]
        if updates:
            self.core.send(app.ClearNodeUpdates(owner.id))
        return updates

    def take_allocated(self) -> list[Container]:
        waiting, granted = self.attempt.app.newly_allocated, self.demand.granted
        handed = [self.core.with_token(each.allocation) for each in waiting.values()]
        for id in list(waiting):
            granted.pop(id, None)
            self.core.send(container.Acquired(id))
        for table in waiting, granted:
            if not table:
                table.clear()  # or it would keep the room of its largest burst
        return handed

    def take_updated(self) -> list[p.UpdatedContainer]:
        owner, updated = self.attempt.app, []
        for container_id, kind in list(owner.newly_updated.items()):
            changed = owner.containers[container_id]
            if changed.running:  # else it waits: only a running container accepts the event
                updated.append(p.UpdatedContainer(kind, self.core.with_token(changed.allocation)))
                increased = kind == ContainerUpdateType.INCREASE_RESOURCE
                self.core.send(container.AcquireUpdatedContainer(container_id, increased))
        return updated

    def take_inherited(self, *, all_running: bool = False) -> list[Container]:
        """Take earlier attempts' containers. After a restart they appear as their nodes return."""
        owner, ours = self.attempt.app, self.attempt.id
        if not owner.keeps_containers or not (all_running or self.core.epoch):
            return []
        master = self.attempt.master_container
        found = [
            self.core.with_token(each.allocation) if each.acquired else each.allocation
            for each in owner.containers.values()
            if each.holds_resources and not (master and each.id == master.id)
            if all_running or (each.id.attempt_id != ours and each.id not in self.inherited)
        ]
        self.inherited.update(each.id for each in found if each.id.attempt_id != ours)
        return found

    def take_preemption(self) -> p.PreemptionMessage | None:
        warned, self.demand.to_preempt = self.demand.to_preempt, {}
        strict = [p.PreemptionContainer(victim) for victim, only in warned.items() if only]
        either = [p.PreemptionContainer(victim) for victim, only in warned.items() if not only]
        if not warned:
            return None
        containers, unit = self.attempt.app.containers, self.core.sizing.types.minimum
        total = sum((containers[each.id].allocation.resource for each in either), Resource())
        units = max(-(-total.memory // unit.memory), -(-total.vcores // unit.vcores))
        kind = ExecutionTypeRequest(ExecutionType.GUARANTEED, enforce_execution_type=False)
        instead = p.PreemptionResourceRequest(
            ResourceRequest(
                _NO_PRIORITY, ANY, unit, units, relax_locality=True, execution_type_request=kind
            )
        )
        return p.PreemptionMessage(
            p.PreemptionContract(either, [instead]) if either else None,
            p.StrictPreemptionContract(strict) if strict else None,
        )

    def take_rejected(self) -> list[RejectedSchedulingRequestProto]:
        rejected, self.demand.rejected = self.demand.rejected, []
        return [
            RejectedSchedulingRequestProto(
                reason=f"RRP_COULD_NOT_{'SCHEDULE' if malformed else 'PLACE'}_ON_NODE",
                request=request.to_proto(),
            )
            for request, malformed in rejected
        ]

    def take_node_tokens(self, containers: Iterable[Container]) -> list[p.NMToken]:
        if (key := self.core.secrets.node_key()) != self.node_key:
            self.known_nodes, self.node_key = set(), key
        if len(self.known_nodes) > 2 * len(nodes := self.core.engine.nodes):
            self.known_nodes.intersection_update(nodes)
        tokens = []
        for node_id in dict.fromkeys(
            c.node_id for c in containers if c.node_id not in self.known_nodes
        ):
            if token := self.core.secrets.node_token(self.attempt.id, node_id):
                self.known_nodes.add(node_id)
                tokens.append(p.NMToken(node_id, token))
        return tokens
