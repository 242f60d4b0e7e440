"""The service for NodeManagers (Hadoop's ResourceTrackerService)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from attrs import evolve

from yarnsm import protocol as p
from yarnsm.hosting.errors import YarnError
from yarnsm.hosting.hadoop_log import HADOOP_VERSION
from yarnsm.hosting.rm import limits
from yarnsm.hosting.rm.core import Core
from yarnsm.hosting.rm.session import next_response_id
from yarnsm.hosting.timeline import UNSTAMPED, is_newer, stamp
from yarnsm.lifecycles import CHARTS, app, container, node
from yarnsm.lifecycles.effects import Timer
from yarnsm.lifecycles.node import Node
from yarnsm.lifecycles.node.entity import Orders
from yarnsm.protocol import NodeAction
from yarnsm.records import (
    AppCollectorData,
    Container,
    ContainerId,
    ContainerState,
    ContainerStatus,
    NodeId,
    NodeStatus,
)
from yarnsm.records.checks import check, checked

# Looking a member up on its enum is slow, and these are read at every heartbeat.
_NORMAL = NodeAction.NORMAL
_DECOMMISSIONING = node.State.DECOMMISSIONING
_FIRST = p.NodeHeartbeatResponse(response_id=0)

Request = p.RegisterNodeManagerRequest | p.NodeHeartbeatRequest


class TrackerService:
    """The ResourceManager's service for NodeManagers (Hadoop's ResourceTrackerService)."""

    def __init__(self, core: Core, rack_of: Callable[[str], str]) -> None:
        self._core = core
        self._rack_of = rack_of
        self._last: dict[NodeId, p.NodeHeartbeatResponse] = {}
        self._collector_versions = count()
        self._has_collectors = False
        limit = p.ContainerQueuingLimit(core.books.rules.opportunistic_queue_length, -1)
        self._queuing_limit = limit if core.settings.opportunistic_containers else None
        for final_state in CHARTS["node"].end_states:
            core.engine.on_enter(final_state, lambda left, step: self._last.pop(left.id, None))

    @checked
    def register_node_manager(
        self, request: p.RegisterNodeManagerRequest
    ) -> p.RegisterNodeManagerResponse:
        """Register a node, with any containers that it already has."""
        core, node_id = self._core, request.node_id
        limits.check(limits.NAME, host=node_id.host, nm_version=request.nm_version)
        limits.check(
            limits.ITEMS,
            container_statuses=request.container_statuses,
            running_applications=request.running_applications,
        )
        _check_limits(request, request.node_status or NodeStatus())
        with core.calls.call():
            if refusal := self._refusal(request):
                return p.RegisterNodeManagerResponse(NodeAction.SHUTDOWN, refusal)
            self._join(request)
            labels, attributes = self._describe(core.engine.nodes[node_id], request)
            self._release_returned(request)
            return p.RegisterNodeManagerResponse(
                NodeAction.NORMAL,
                rm_identifier=core.cluster_timestamp,
                rm_version=HADOOP_VERSION,
                container_token_master_key=core.secrets.container_key(),
                nm_token_master_key=core.secrets.node_key(),
                are_node_labels_accepted_by_rm=labels,
                are_node_attributes_accepted_by_rm=attributes,
            )

    def node_heartbeat(self, request: p.NodeHeartbeatRequest) -> p.NodeHeartbeatResponse:
        """Take a node's status, and return what it must do.

        Send the last response's id. One behind gets that response again, and changes nothing.
        """
        check(request, p.NodeHeartbeatRequest, but="containers_statuses")
        core, status = self._core, request.node_status
        if (node_id := status.node_id) is None:
            raise YarnError("the heartbeat's node_status has no node_id")
        _check_limits(request, status)
        with core.calls.call():
            sender = self._active(node_id)
            _check_statuses(sender, status.containers_statuses)
            if self._is_excluded(node_id):
                reason = f"Disallowed NodeManager nodeId: {node_id} hostname: {node_id.host}"
                return _order(NodeAction.SHUTDOWN, reason)
            if sender is None:
                return _order(NodeAction.RESYNC, f"Node not found resyncing {node_id}")
            last, sent = self._last.get(node_id, _FIRST), status.response_id or 0
            if (response_id := next_response_id(sent)) == last.response_id:
                core.driver.timers.restart(Timer.NODE, node_id, core.driver.monotonic)
                return last
            if sent != last.response_id:
                core.send(node.Rebooting(node_id))
                reason = f"Too far behind rm response id:{last.response_id} nm response id:{sent}"
                return _order(NodeAction.RESYNC, reason)
            if sender.state is _DECOMMISSIONING and _is_idle(sender, status):
                core.send(node.Decommission(node_id))
                reason = f"DECOMMISSIONING {node_id} is ready to be decommissioned"
                return _order(NodeAction.SHUTDOWN, reason)

            # As in Hadoop, the answer holds what was waiting before this heartbeat.
            response = self._last[node_id] = self._answer(sender, request, response_id)
            logs = request.log_aggregation_reports_for_apps
            core.take_heartbeat(sender, node.StatusUpdate(node_id, status, logs))
            return response

    @checked
    def unregister_node_manager(
        self, request: p.UnRegisterNodeManagerRequest
    ) -> p.UnRegisterNodeManagerResponse:
        """Take a node that is shutting down out of the cluster."""
        with self._core.calls.call():
            if self._active(request.node_id):
                self._core.send(node.Shutdown(request.node_id))
        return p.UnRegisterNodeManagerResponse()

    def _active(self, node_id: NodeId) -> Node | None:
        known = self._core.engine.nodes.get(node_id)
        return None if known is None or known.retired else known

    def _is_excluded(self, node_id: NodeId) -> bool:
        if self._core.admits(node_id.host):
            return False
        known = self._active(node_id)
        return known is None or known.state is not node.State.DECOMMISSIONING

    def _refusal(self, request: p.RegisterNodeManagerRequest) -> str | None:
        host, size, least = request.node_id.host, request.resource, self._core.sizing.types.minimum
        if self._is_excluded(request.node_id):
            return (
                f"Disallowed NodeManager from  {host}, Sending SHUTDOWN signal to the NodeManager."
            )
        if size.memory < least.memory or size.vcores < least.vcores:
            return (
                f"NodeManager from  {host} doesn't satisfy minimum allocations, Sending SHUTDOWN "
                f"signal to the NodeManager. Node capabilities are {size}; minimums are "
                f"{least.memory}mb and {least.vcores} vcores"
            )
        return None

    def _join(self, request: p.RegisterNodeManagerRequest) -> None:
        core, node_id, port = self._core, request.node_id, request.http_port or 0
        version, rack = request.nm_version or "", self._rack_of(node_id.host)
        if not isinstance(rack, str):
            raise YarnError(f"rack_of({node_id.host!r}) gave {rack!r}, not a rack's name")
        carried = request.container_statuses, request.running_applications
        known = self._active(node_id)
        if known and (request.running_applications or port == known.http_port):
            core.send(node.Reconnected(node_id, request.resource, port, version, *carried))
            core.sizing.nodes_changed()
            self._last[node_id] = evolve(self._last.get(node_id, _FIRST), response_id=0)
            return
        self._last.pop(node_id, None)
        handed_out = [c.id for c in known.containers.values() if c.acquired] if known else []
        if known:
            core.send(node.Supersede(node_id))
        core.send(node.Create(node_id, request.resource, port, rack, version))
        core.labels.note_reported(node_id, request.node_labels, request.node_attributes)
        core.describe_node(core.engine.nodes[node_id])  # before it is counted in a partition
        logs = request.log_aggregation_reports_for_apps
        core.send(node.Started(node_id, request.node_status, *carried, logs))
        for container_id in handed_out:
            core.send(node.CleanupContainer(node_id, container_id))

    def _release_returned(self, request: p.RegisterNodeManagerRequest) -> None:
        for report in request.container_statuses:
            returned = self._core.engine.containers.get(report.container_id)
            demand = self._core.books.of(returned.app) if returned else None
            if demand and report.container_id in demand.released_unseen:
                demand.released_unseen.remove(report.container_id)
                self._core.send(container.Released(report.container_id))

    def _describe(self, sender: Node, request: Request) -> tuple[bool | None, bool | None]:
        """Take the node's labels and attributes, and say which of them it sent."""
        labels, attributes = request.node_labels, request.node_attributes
        if labels is not None or attributes is not None:
            self._core.labels.note_reported(sender.id, labels, attributes)
            self._core.describe_node(sender)
        return labels is not None or None, attributes is not None or None

    def _answer(
        self, sender: Node, request: p.NodeHeartbeatRequest, response_id: int
    ) -> p.NodeHeartbeatResponse:
        core, version = self._core, self._core.secrets.credentials_version()
        labels, attributes = self._describe(sender, request)
        if request.registering_collectors:
            self._note_collectors(request.registering_collectors)
        orders, removals = sender._pending_orders()
        response = p.NodeHeartbeatResponse(
            _NORMAL,
            response_id,
            next_heart_beat_interval=core.settings.heartbeat_interval,
            containers_to_be_removed_from_nm=tuple(removals),
            container_queuing_limit=self._queuing_limit,
            token_sequence_no=version,
            are_node_labels_accepted_by_rm=labels,
            are_node_attributes_accepted_by_rm=attributes,
            **self._rare_fields(sender, orders, request, version),
        )
        if orders or removals:
            core.send(node.DeliverOrders(sender.id))
        return response

    def _rare_fields(
        self, sender: Node, orders: Orders | None, request: p.NodeHeartbeatRequest, version: int
    ) -> dict[str, Any]:
        """Return those fields of the response that most heartbeats leave unset."""
        secrets = self._core.secrets
        fields: dict[str, Any] = {}
        if self._has_collectors:
            fields["app_collectors"] = self._collectors_for(sender)
        if orders:
            fields.update(
                containers_to_cleanup=sorted(orders.clean_up_containers),
                applications_to_cleanup=orders.clean_up_apps,
                containers_to_signal=orders.signals,
                containers_to_update=self._with_tokens(orders.updates),
                containers_to_decrease=self._with_tokens(orders.decreases),
                resource=sender.capability if orders.resize else None,
            )
        if key := secrets.next_container_key() or secrets.container_key():
            known = request.last_known_container_token_master_key
            fields["container_token_master_key"] = _if_new(key, known)
        if key := secrets.next_node_key() or secrets.node_key():
            fields["nm_token_master_key"] = _if_new(key, request.last_known_nm_token_master_key)
        if request.token_sequence_no != version:
            fields["system_credentials_for_apps"] = secrets.credentials(sender.id)
        return fields

    def _with_tokens(self, containers: Mapping[ContainerId, Container]) -> Sequence[Container]:
        return [self._core.with_token(each) for each in containers.values()]

    def _note_collectors(self, collectors: Iterable[AppCollectorData]) -> None:
        core = self._core
        for data in collectors:
            if stamp(data) == UNSTAMPED:
                version = next(self._collector_versions)
                data = evolve(data, rm_identifier=core.cluster_timestamp, version=version)
            owner = core.engine.apps.get(data.app_id)
            if owner and is_newer(data, owner.collector_data):
                self._has_collectors = True
                core.send(app.SetCollector(owner.id, data))

    def _collectors_for(self, sender: Node) -> Sequence[AppCollectorData]:
        owners = map(self._core.engine.apps.get, sender.running_apps)
        return [owner.collector_data for owner in owners if owner and owner.collector_data]


def _check_statuses(sender: Node | None, statuses: Sequence[ContainerStatus]) -> None:
    # Only an id is read from a running container's status, and those are most of a heartbeat.
    held = sender.containers if sender else {}
    for each in sender._news_in(statuses) if sender else statuses:
        id = each.container_id if type(each) is ContainerStatus else None
        known = held.get(id) if type(id) is ContainerId else None
        check(each, ContainerStatus, but="container_id" if known and known.id is id else None)


def _check_limits(request: Request, status: NodeStatus) -> None:
    increased, logs = status.increased_containers, request.log_aggregation_reports_for_apps
    labels, attributes = request.node_labels, request.node_attributes
    if len(status.containers_statuses) > limits.ITEMS or increased or logs or labels or attributes:
        limits.check(
            limits.ITEMS,
            containers_statuses=status.containers_statuses,
            increased_containers=increased,
            log_aggregation_reports_for_apps=logs,
            node_labels=labels,
            node_attributes=attributes,
        )
    if status.node_health_status and (report := status.node_health_status.health_report):
        limits.check(limits.DIAGNOSTICS, health_report=report)


def _order(action: NodeAction, reason: str) -> p.NodeHeartbeatResponse:
    return p.NodeHeartbeatResponse(action, diagnostics_message=reason)


def _is_idle(sender: Node, status: NodeStatus) -> bool:
    ended = (each.state == ContainerState.C_COMPLETE for each in status.containers_statuses)
    return not sender.running_apps and all(ended)


def _if_new(key: p.MasterKey, known: p.MasterKey | None) -> p.MasterKey | None:
    return None if known is not None and known.key_id == key.key_id else key
