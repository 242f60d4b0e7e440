"""The guards of the node's table."""

from __future__ import annotations

from yarnsm.lifecycles.context import View
from yarnsm.lifecycles.node.entity import Node
from yarnsm.lifecycles.node.events import Reconnected, Started, StatusUpdate


def unhealthy(node: Node, event: Started | StatusUpdate, view: View) -> bool:
    return event.status is not None and not event.status.healthy


def drained(node: Node, event: StatusUpdate, view: View) -> bool:
    if node.running_apps or event.status.keep_alive_applications:
        return False
    return not any(each.is_master for each in (*node.containers.values(), *node.dying.values()))


def runs_no_apps(node: Node, event: Reconnected, view: View) -> bool:
    return not event.running_apps
