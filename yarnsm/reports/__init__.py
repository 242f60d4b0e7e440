"""Reports built from entities, and their shapes as REST objects and as text."""

from yarnsm.reports.builders import (
    ApplicationMetrics,
    application_metrics,
    application_report,
    attempt_report,
    container_report,
    container_status,
    nm_container_status,
    node_report,
    usage_report,
)
from yarnsm.reports.rest import to_rest
from yarnsm.reports.text import to_text

__all__ = [
    "ApplicationMetrics",
    "application_metrics",
    "application_report",
    "attempt_report",
    "container_report",
    "container_status",
    "nm_container_status",
    "node_report",
    "to_rest",
    "to_text",
    "usage_report",
]
