"""Reading a node's heartbeats, which mostly list the same containers in the same words."""

from __future__ import annotations

from attrs import evolve

from yarnsm.protocol import NodeHeartbeatRequest
from yarnsm.records import ContainerStatus, RecordError, proto

_LARGEST_REMEMBERED = 256 << 10
"""In bytes, some thousand containers. It bounds what a connection can make the server hold."""


class HeartbeatReader:
    """Reads one connection's heartbeats. A status that the last one had is not read again."""

    def __init__(self) -> None:
        self._last: dict[bytes, ContainerStatus] = {}

    def read(self, data: bytes) -> NodeHeartbeatRequest:
        message = proto.parse(NodeHeartbeatRequest, data)
        listed = message.node_status.containersStatuses
        if not listed or len(data) > _LARGEST_REMEMBERED:
            self._last = {}
            return NodeHeartbeatRequest.from_proto(message)
        keys, last = [each.SerializePartialToString() for each in listed], self._last
        try:
            statuses = [last.get(key) or ContainerStatus.from_bytes(key) for key in keys]
        except RecordError:
            return NodeHeartbeatRequest.from_proto(message)  # which says where in the request
        self._last = dict(zip(keys, statuses, strict=True))
        del listed[:]
        request = NodeHeartbeatRequest.from_proto(message)
        return evolve(
            request, node_status=evolve(request.node_status, containers_statuses=statuses)
        )
