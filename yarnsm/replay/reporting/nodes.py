"""Nodes' reports, with the fields that their lines show."""

from __future__ import annotations

import re

from yarnsm.records import NodeId, NodeReport, NodeState
from yarnsm.replay.reporting.story import Story
from yarnsm.replay.reporting.values import identifier, member, resource

_HTTP_PORT = re.compile(r"httpPort: (\d+)")


def node_report(story: Story, id: str) -> NodeReport | None:
    if not (steps := story.steps(id, "node")):
        return None
    node_id, state = identifier(NodeId, id), member(NodeState, story.shown(steps))
    # Its first step may be logged a moment before its registration is.
    registrations = (
        story.details(id, "registered") or story.details(id, "registered", ever=True)[:1]
    )
    registration = registrations[-1].text if registrations else ""
    port = _HTTP_PORT.search(registration)
    ailment = story.fields(id, "unhealthy").get("diagnostics")
    return NodeReport(
        node_id=node_id,
        state=state,
        http_address=f"{node_id.host}:{port[1]}" if node_id and port else None,
        capability=resource(registration),
        health_report=ailment if state is NodeState.UNHEALTHY else None,
    )
