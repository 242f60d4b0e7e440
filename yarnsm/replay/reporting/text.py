"""A report for a terminal."""

from __future__ import annotations

import re

from yarnsm.records import ContainerReport, ContainerState, ContainerStatus, ExitStatus
from yarnsm.replay._printable import printable
from yarnsm.replay.reporting.query import Report
from yarnsm.reports import to_text

_UNUSUAL = re.compile(r"[^\t\n -~]")


def as_text(report: Report) -> str:
    """Return Hadoop's text, with control characters escaped and a container's exit status."""
    if isinstance(report, ContainerStatus):
        text = _status(report)
    elif isinstance(report, ContainerReport):
        text = f"{to_text(report).rstrip()}\n\tExit-Status : {_exit_status(report)}"
    else:
        text = to_text(report).rstrip("\n")
    return _UNUSUAL.sub(lambda found: printable(found[0]), text.replace("\r\n", "\n"))


def _status(status: ContainerStatus) -> str:
    fields = {
        "Container-Id": status.container_id,
        "State": status.state and status.state.removeprefix("C_"),
        "Sub-State": status.container_sub_state and status.container_sub_state.removeprefix("CSS_"),
        "Exit-Status": _exit_status(status),
        "Capability": status.capability,
        "Execution-Type": status.execution_type,
        **status.container_attributes,
        "Diagnostics": status.diagnostics,
    }
    lines = (f"\t{name} : {'N/A' if value is None else value}" for name, value in fields.items())
    return "\n".join(["Container Status : ", *lines])


def _exit_status(report: ContainerReport | ContainerStatus) -> str:
    if report.exit_status is None:
        return "N/A"
    if report.state in (ContainerState.C_NEW, ContainerState.C_RUNNING):
        return f"{report.exit_status} (it has not completed)"
    return f"{report.exit_status} ({ExitStatus.describe(report.exit_status)})"
