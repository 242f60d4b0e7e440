"""The guards of the container's table in the ResourceManager."""

from __future__ import annotations

from yarnsm.lifecycles.container.entity import RMContainer
from yarnsm.lifecycles.container.events import Recover
from yarnsm.lifecycles.context import View
from yarnsm.records import ContainerState


def had_completed(container: RMContainer, event: Recover, view: View) -> bool:
    return event.report.container_state == ContainerState.C_COMPLETE
