"""The guards of the application's table on one node."""

from __future__ import annotations

from yarnsm.lifecycles.context import View
from yarnsm.lifecycles.nm_app.entity import NMApp
from yarnsm.lifecycles.nm_app.events import ApplicationContainerFinished, FinishApplication


def has_containers(app: NMApp, event: FinishApplication, view: View) -> bool:
    return bool(app.containers)


def others_remain(app: NMApp, event: ApplicationContainerFinished, view: View) -> bool:
    return any(container_id != event.container_id for container_id in app.containers)
