"""Nodes' reports, with the fields that their lines show."""

from __future__ import annotations

import re

from yarnsm.records import NodeId, NodeReport, NodeState
from yarnsm.replay._records import Kind
from yarnsm.replay.reporting.moment import Moment
from yarnsm.replay.reporting.values import identifier, member, resource

_HTTP_PORT = re.compile(r"httpPort: (\d+)")


def node_report(moment: Moment, id: str) -> NodeReport | None:
    if not moment.then.life("node", id):
        return None
    node_id, state = identifier(NodeId, id), member(NodeState, moment.then.public_state("node", id))
    # Its first step may be logged a moment before its registration is.
    registrations = (
        moment.then.details(id, Kind.REGISTERED) or moment.ever.details(id, Kind.REGISTERED)[:1]
    )
    registration = registrations[-1].text if registrations else ""
    port = _HTTP_PORT.search(registration)
    ailment = moment.then.fields(id, Kind.UNHEALTHY).get("diagnostics")
    return NodeReport(
        node_id=node_id,
        state=state,
        http_address=f"{node_id.host}:{port[1]}" if node_id and port else None,
        capability=resource(registration),
        health_report=ailment if state is NodeState.UNHEALTHY else None,
    )
