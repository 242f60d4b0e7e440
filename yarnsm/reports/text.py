"""Reports as `yarn application|applicationattempt|container|node -status` prints them."""

from __future__ import annotations

from collections.abc import Mapping

from yarnsm._text import printable
from yarnsm.lifecycles.diagnostics import local_time
from yarnsm.records import (
    ApplicationAttemptReport,
    ApplicationReport,
    ContainerReport,
    NodeAttribute,
    NodeReport,
    Resource,
    ResourceUtilization,
)
from yarnsm.records.ranges import TIME
from yarnsm.records.resources import MEMORY, VCORES

Report = ApplicationReport | ApplicationAttemptReport | ContainerReport | NodeReport

_LAID_OUT = "Diagnostics", "Node Attributes"


def to_text(report: Report) -> str:
    """Return a report as the `yarn` command prints it. What is unset reads N/A.

    Control characters are escaped, except those that lay out the diagnostics.
    """
    match report:
        case ApplicationReport():
            return _lines("Application Report", _application(report)) + _timeouts(report)
        case ApplicationAttemptReport():
            return _lines("Application Attempt Report", _attempt(report)).removesuffix("\n")
        case ContainerReport():
            return _lines("Container Report", _container(report)).removesuffix("\n")
        case NodeReport():
            return _lines("Node Report", _node(report))
    raise TypeError(f"Hadoop has no status command for a {type(report).__name__}")


def _lines(title: str, fields: Mapping[str, object]) -> str:
    shown = (f"\t{name} : {_shown(name, value)}\n" for name, value in fields.items())
    return f"{title} : \n" + "".join(shown)


def _shown(name: str, value: object) -> str:
    return "N/A" if value is None else printable(f"{value}", "\n\t" if name in _LAID_OUT else "")


def _application(report: ApplicationReport) -> dict[str, object]:
    usage, unmanaged = report.usage, report.unmanaged_application
    return {
        "Application-Id": report.application_id,
        "Application-Name": report.name,
        "Application-Type": report.application_type,
        "User": report.user,
        "Queue": report.queue,
        "Application Priority": report.priority,
        "Start-Time": report.start_time,
        "Finish-Time": report.finish_time,
        "Progress": None if report.progress is None else f"{round(report.progress * 100, 2):g}%",
        "State": report.state,
        "Final-State": report.final_status,
        "Tracking-URL": report.original_tracking_url,
        "RPC Port": report.rpc_port,
        "AM Host": report.host,
        "Aggregate Resource Allocation": usage
        and _seconds(usage.memory_seconds, usage.vcore_seconds, usage.resource_seconds),
        "Aggregate Resource Preempted": usage
        and _seconds(
            usage.preempted_memory_seconds,
            usage.preempted_vcore_seconds,
            usage.preempted_resource_seconds,
        ),
        "Log Aggregation Status": report.log_aggregation_status,
        "Diagnostics": report.diagnostics,
        "Unmanaged Application": None if unmanaged is None else str(unmanaged).lower(),
        "Application Node Label Expression": report.app_node_label_expression,
        "AM container Node Label Expression": "null"
        if unmanaged
        else report.am_node_label_expression,
    }


def _seconds(memory: int | None, vcores: int | None, by_name: Mapping[str, int]) -> str | None:
    if memory is None and vcores is None:
        return None
    custom = (
        f", {n} {name}-seconds" for name, n in by_name.items() if name not in (MEMORY, VCORES)
    )
    return f"{memory or 0} MB-seconds, {vcores or 0} vcore-seconds" + "".join(custom)


def _timeouts(report: ApplicationReport) -> str:
    lines = [
        f"\tTimeoutType : {kind}\tExpiryTime : {printable(str(timeout.expire_time))}"
        f"\tRemainingTime : {timeout.remaining_time}seconds\n"
        for kind, timeout in report.app_timeouts.items()
    ]
    if report.rm_cluster_id is not None:
        lines.append(f"\tRMClusterId : {printable(report.rm_cluster_id)}\n")
    return "".join(lines)


def _attempt(report: ApplicationAttemptReport) -> dict[str, object]:
    return {
        "ApplicationAttempt-Id": report.application_attempt_id,
        "State": report.state,
        "AMContainer": report.am_container_id,
        "Tracking-URL": report.tracking_url,
        "RPC Port": report.rpc_port,
        "AM Host": report.host,
        "Diagnostics": report.diagnostics,
    }


def _container(report: ContainerReport) -> dict[str, object]:
    return {
        "Container-Id": report.container_id,
        "Start-Time": report.creation_time,
        "Finish-Time": report.finish_time,
        "State": report.state and report.state.removeprefix("C_"),
        "Execution-Type": report.execution_type,
        "LOG-URL": report.log_url,
        "Host": report.node_id,
        "NodeHttpAddress": report.node_http_address,
        "ExposedPorts": report.exposed_ports or "",
        "Diagnostics": "null" if report.diagnostics is None else report.diagnostics,
    }


def _node(report: NodeReport) -> dict[str, object]:
    def of(resource: Resource | None, template: str) -> str | None:
        return None if resource is None else template.format(resource)

    return {
        "Node-Id": report.node_id,
        "Rack": report.rack_name,
        "Node-State": report.state,
        "Node-Http-Address": report.http_address,
        "Last-Health-Update": _health_time(report.last_health_report_time),
        "Health-Report": report.health_report,
        "Containers": report.num_containers or (report.used and 0),  # Hadoop leaves a 0 unset
        "Memory-Used": of(report.used, "{0.memory}MB"),
        "Memory-Capacity": of(report.capability, "{0.memory}MB"),
        "CPU-Used": of(report.used, "{0.vcores} vcores"),
        "CPU-Capacity": of(report.capability, "{0.vcores} vcores"),
        "Node-Labels": ",".join(sorted(report.node_labels)),
        "Node Attributes": ("\n\t" + " " * 18).join(map(_attribute, report.node_attributes)),
        "Resource Utilization by Node": _utilization(report.node_utilization),
        "Resource Utilization by Containers": _utilization(report.containers_utilization),
    }


def _health_time(time: int | None) -> str | None:
    if time is None:
        return None
    return f"{local_time(TIME.clamp(time), 0):%a %d/%b/%y %I:%M:%S}:{time % 1000:02}UTC"


def _attribute(attribute: NodeAttribute) -> str:
    key = attribute.attribute_key
    prefix = key.attribute_prefix or "rm.yarn.io"
    return printable(f"{prefix}/{key.attribute_name}(STRING)={attribute.attribute_value or ''}")


def _utilization(use: ResourceUtilization | None) -> str:
    if use is None:
        return ""
    return f"PMem:{use.pmem or 0} MB, VMem:{use.vmem or 0} MB, VCores:{float(use.cpu or 0)}"
