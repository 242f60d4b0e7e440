"""Each node's progress in gathering an application's logs, and the one status they add up to."""

from __future__ import annotations

from attrs import define, field

from yarnsm.records import LogAggregationReport, NodeId
from yarnsm.records import LogAggregationStatus as Status

_OVER = frozenset({Status.SUCCEEDED, Status.FAILED, Status.TIME_OUT})


@define
class NodeLogs:
    status: Status
    diagnostics: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()


@define
class LogAggregation:
    enabled: bool
    messages_kept: int
    nodes: dict[NodeId, NodeLogs] = field(factory=dict)
    _forgotten: tuple[NodeLogs, ...] = field(default=(), init=False)
    """One for each status that forgotten nodes were left in."""

    def expect(self, node_id: NodeId) -> NodeLogs:
        if node_id not in self.nodes:
            self.nodes[node_id] = NodeLogs(Status.NOT_START if self.enabled else Status.DISABLED)
        return self.nodes[node_id]

    def note(self, node_id: NodeId, report: LogAggregationReport, *, app_ended: bool) -> None:
        if not self.enabled or self.status(app_ended=app_ended) in _OVER:
            return
        node, status = self.expect(node_id), report.log_aggregation_status
        # A good round does not clear an earlier failure.
        failed_before = node.status == Status.RUNNING_WITH_FAILURE or bool(node.failures)
        masked = status == Status.RUNNING and failed_before
        node.status = Status.RUNNING_WITH_FAILURE if masked else status
        if report.diagnostics and status == Status.RUNNING:
            node.diagnostics = (*node.diagnostics, report.diagnostics)[-self.messages_kept :]
        elif report.diagnostics and status == Status.RUNNING_WITH_FAILURE:
            node.failures = (*node.failures, report.diagnostics)[-self.messages_kept :]

    def forget(self, node_id: NodeId) -> None:
        node = self.nodes.pop(node_id, None)
        if node and all(each.status != node.status for each in self._forgotten):
            self._forgotten += (node,)

    def time_out(self) -> None:
        for node in (*self.nodes.values(), *self._forgotten):
            if node.status not in _OVER:
                node.status = Status.TIME_OUT

    def status(self, *, app_ended: bool) -> Status:
        if not self.enabled:
            return Status.DISABLED
        seen = {node.status for node in (*self.nodes.values(), *self._forgotten)}
        if seen <= {Status.NOT_START}:
            return Status.NOT_START
        if not seen <= _OVER:
            troubled = Status.RUNNING_WITH_FAILURE in seen
            return Status.RUNNING_WITH_FAILURE if troubled else Status.RUNNING
        if app_ended and Status.FAILED in seen:
            return Status.FAILED
        if Status.TIME_OUT in seen:
            return Status.TIME_OUT
        return Status.SUCCEEDED if app_ended else Status.RUNNING
