"""Containers' reports and statuses, with the fields that their lines show."""

from __future__ import annotations

import re
from collections.abc import Sequence

from yarnsm.lifecycles import CHARTS
from yarnsm.records import (
    ContainerId,
    ContainerReport,
    ContainerState,
    ContainerStatus,
    ContainerSubState,
    ExitStatus,
    NodeId,
    Resource,
)
from yarnsm.releases import version_key
from yarnsm.replay._ids import attempt_of
from yarnsm.replay._records import Kind, Transition
from yarnsm.replay.reporting.applications import attempt_diagnostics
from yarnsm.replay.reporting.moment import Moment
from yarnsm.replay.reporting.values import identifier, integer, member, resource

_LIMITS = {
    re.compile(r"beyond (?:the )?'?virtual", re.I): ExitStatus.KILLED_EXCEEDED_VMEM,
    re.compile(r"beyond (?:the )?'?physical", re.I): ExitStatus.KILLED_EXCEEDED_PMEM,
    re.compile(r"\] is logging beyond"): ExitStatus.KILLED_FOR_EXCESS_LOGS,
}
_FIRST_TO_NAME_KILLS = (2, 5, 0)
_MASTERS_OWN = re.compile(
    r"Diagnostics: (.*?)(?:For more detailed output.*|\nFailing this attempt)?\Z", re.S
)


def container_report(moment: Moment, id: str) -> ContainerReport | None:
    if not (steps := moment.then.steps("container", id)):
        return None
    state = member(ContainerState, moment.then.public_state("container", id))
    # Unless it completed, the ResourceManager ended it first and never heard its node's word.
    heard = steps[-1].target == "COMPLETED"
    exit_status = _masters_exit_status(moment, id) if state is ContainerState.C_COMPLETE else None
    return ContainerReport(
        container_id=identifier(ContainerId, id),
        state=state,
        exit_status=_exit_status(moment, id) if heard and exit_status is None else exit_status,
        diagnostics=_masters_diagnostics(moment, id)
        or (_diagnostics(moment, id) if heard else None),
        resource=_size(moment, id),
        node_id=_node(moment, id),
        creation_time=moment.time(steps[0]) if _is_creation(steps[0]) else None,
        finish_time=moment.time(steps[-1]) if state is ContainerState.C_COMPLETE else None,
    )


def container_status(moment: Moment, id: str) -> ContainerStatus | None:
    """Return the status that its node would give, or else the ResourceManager's."""
    report = container_report(moment, id)
    if not moment.then.life("nm-container", id):
        if report is None:
            return None
        return ContainerStatus(
            container_id=report.container_id,
            state=report.state,
            exit_status=report.exit_status,
            diagnostics=report.diagnostics,
            capability=report.resource,
        )
    shown = moment.then.public_state("nm-container", id)
    sub_state = member(ContainerSubState, shown)
    outer = CHARTS["nm-container"].outer[sub_state] if sub_state else shown
    if report and moment.then.steps("container", id)[-1].target == "COMPLETED":
        exit_status, diagnostics = report.exit_status, report.diagnostics
    else:
        exit_status, diagnostics = _exit_status(moment, id), _diagnostics(moment, id)
    return ContainerStatus(
        container_id=identifier(ContainerId, id),
        state=member(ContainerState, outer),
        container_sub_state=sub_state,
        exit_status=exit_status,
        diagnostics=diagnostics,
        capability=_size(moment, id),
    )


def _is_creation(step: Transition) -> bool:
    return step.source == "NEW" and step.target in ("ALLOCATED", "RESERVED")


def _size(moment: Moment, id: str) -> Resource | None:
    return next((resource(each.text) for each in moment.ever.details(id, Kind.PLACED)), None)


def _node(moment: Moment, id: str) -> NodeId | None:
    if attempt := _attempt_mastered(moment, id):
        return identifier(NodeId, moment.then.fields(attempt, Kind.MASTER).get("node"))
    return identifier(NodeId, moment.ever.fields(id, Kind.PLACED).get("node"))


def _attempt_mastered(moment: Moment, id: str) -> str:
    attempt = attempt_of(id) or ""
    return attempt if moment.then.fields(attempt, Kind.MASTER).get("container") == id else ""


def _masters_exit_status(moment: Moment, id: str) -> int | None:
    """Return the status with which its attempt was saved, if it was the master."""
    saving = moment.then.fields(_attempt_mastered(moment, id), Kind.SAVING)
    return None if (saved := integer(saving.get("exitStatus"), 31)) == ExitStatus.INVALID else saved


def _masters_diagnostics(moment: Moment, id: str) -> str | None:
    text = attempt_diagnostics(moment, _attempt_mastered(moment, id)) or ""
    found = _MASTERS_OWN.search(text) if text.startswith("AM Container for ") else None
    return found and found[1]


def _diagnostics(moment: Moment, id: str) -> str | None:
    """Return the part of its diagnostics that its node logged."""
    told = moment.then.fields(id, Kind.OVER_LIMIT, Kind.LAUNCH_FAILED, Kind.NOT_LOCALISED)
    return told.get("diagnostics")


def _exit_status(moment: Moment, id: str) -> int | None:
    """Return the exit status that its node gives it, which after a kill is not 143."""
    steps = moment.then.steps("nm-container", id)
    entered = {step.target: step for step in steps}
    if "EXITED_WITH_SUCCESS" in entered:
        return ExitStatus.SUCCESS.value
    if "EXITED_WITH_FAILURE" in entered:
        return integer(moment.then.fields(id, Kind.EXITED).get("exitStatus"), 31)
    if "KILLING" in entered and _names_kills(moment, steps):
        return _reason_for(moment, entered["KILLING"])
    return None


def _names_kills(moment: Moment, steps: Sequence[Transition]) -> bool:
    """Return whether the NodeManager's release has an exit status for each reason to kill."""
    if (life := moment.then.life("nm-container", steps[-1].id)) and life.uptime.version:
        return version_key(life.uptime.version) >= _FIRST_TO_NAME_KILLS
    return any("SCHEDULED" in (step.source, step.target) for step in steps)


def _reason_for(moment: Moment, kill: Transition) -> int | None:
    """Return the exit status for the first reason that was logged before the kill began."""
    reasons = moment.then.details(kill.id, Kind.OVER_LIMIT, Kind.STOPPED)
    for reason in sorted(reasons, key=lambda each: each.line):
        if reason.file == kill.file and reason.line < kill.line:
            if reason.kind == Kind.STOPPED:
                return ExitStatus.KILLED_BY_APPMASTER.value
            statuses = (status for words, status in _LIMITS.items() if words.search(reason.text))
            return next(map(int, statuses), None)
    return None
