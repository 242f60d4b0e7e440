"""What Hadoop would have logged beside a transition, read from the engine's own entities."""

from __future__ import annotations

from collections.abc import Iterator

from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.attempt import Attempt
from yarnsm.lifecycles.container import RMContainer
from yarnsm.lifecycles.nm_container import NMContainer
from yarnsm.lifecycles.node import Node
from yarnsm.machine import Entity
from yarnsm.replay._records import Detail, Kind, Transition
from yarnsm.replay._rules import app_final_states


def details_at(step: Transition, entity: Entity) -> Iterator[Detail]:
    def detail(kind: Kind, **told: object) -> Detail:
        fields = {name: str(value) for name, value in told.items() if value is not None}
        text = fields.get("diagnostics", "").partition("\n")[0]
        return Detail(step.line, step.file, step.stamp, kind.value, step.id, fields, text)

    match entity:
        case App() if step.source == "NEW" or step.target in app_final_states():
            yield detail(Kind.SUBMITTED, user=entity.user, queue=entity.queue, name=entity.name)
            if step.target in app_final_states():
                yield detail(Kind.ENDED, diagnostics=entity.diagnostics)
        case Attempt(master_container=master) if step.target == "FAILED":
            yield detail(Kind.SAVING, exitStatus=int(entity.master_exit_status))
            yield detail(Kind.ENDED, diagnostics=entity.diagnostics)
            if master:
                yield detail(Kind.MASTER, container=master.id, node=master.node_id)
        case RMContainer(finished_status=end) if end and end.exit_status:
            yield detail(Kind.PLACED, node=entity.allocation.node_id)
            yield detail(Kind.ENDED, exitStatus=int(end.exit_status), diagnostics=end.diagnostics)
        case NMContainer(exit_status=status) if status and step.target == "DONE":
            yield detail(Kind.ENDED, exitStatus=int(status), diagnostics=entity.diagnostics)
        case Node() if step.target == "UNHEALTHY":
            yield detail(Kind.UNHEALTHY, diagnostics=entity.health_report)
