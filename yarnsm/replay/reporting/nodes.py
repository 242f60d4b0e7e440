"""Nodes' reports, with the fields that their lines show."""

from __future__ import annotations

from yarnsm.records import NodeId, NodeReport, NodeState
from yarnsm.replay.reporting.story import Story
from yarnsm.replay.reporting.values import identifier, member


def node_report(story: Story, id: str) -> NodeReport | None:
    if not (steps := story.steps(id, "node")):
        return None
    return NodeReport(node_id=identifier(NodeId, id), state=member(NodeState, story.shown(steps)))
