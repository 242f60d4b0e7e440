"""What Hadoop would have logged beside a transition, read from the engine's own entities."""

from __future__ import annotations

from collections.abc import Iterator

from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.attempt import Attempt
from yarnsm.lifecycles.container import RMContainer
from yarnsm.lifecycles.nm_container import NMContainer
from yarnsm.lifecycles.node import Node
from yarnsm.machine import Entity
from yarnsm.replay.applications import ENDINGS
from yarnsm.replay.records import Detail, Transition


def details_at(step: Transition, entity: Entity) -> Iterator[Detail]:
    def detail(kind: str, **told: object) -> Detail:
        fields = {name: str(value) for name, value in told.items() if value is not None}
        text = fields.get("diagnostics", "").partition("\n")[0]
        return Detail(step.line, step.file, step.stamp, kind, step.id, (*fields.items(),), text)

    match entity:
        case App() if step.source == "NEW" or step.target in ENDINGS:
            yield detail("submitted", user=entity.user, queue=entity.queue, name=entity.name)
            if step.target in ENDINGS:
                yield detail("ended", diagnostics=entity.diagnostics)
        case Attempt(master_container=master) if step.target == "FAILED":
            yield detail("saving", exitStatus=int(entity.master_exit_status))
            yield detail("ended", diagnostics=entity.diagnostics)
            if master:
                yield detail("master", container=master.id, node=master.node_id)
        case RMContainer(finished_status=status) if status and status.exit_status:
            yield detail("placed", node=entity.allocation.node_id)
            yield detail(
                "ended", exitStatus=int(status.exit_status), diagnostics=status.diagnostics
            )
        case NMContainer() if step.target == "DONE" and entity.exit_status:
            yield detail(
                "ended", exitStatus=int(entity.exit_status), diagnostics=entity.diagnostics
            )
        case Node() if step.target == "UNHEALTHY":
            yield detail("unhealthy", diagnostics=entity.health_report)
