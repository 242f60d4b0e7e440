"""YARN's six lifecycles. Each package has its states, entity, events, guards, actions and table."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from yarnsm.lifecycles import app, attempt, container, effects, nm_app, nm_container, node
from yarnsm.machine import Chart

__all__ = ["CHARTS", "app", "attempt", "container", "effects", "nm_app", "nm_container", "node"]

CHARTS: Mapping[str, Chart[Any, Any]] = MappingProxyType(
    {m.CHART.name: m.CHART for m in (app, attempt, container, node, nm_container, nm_app)}
)
