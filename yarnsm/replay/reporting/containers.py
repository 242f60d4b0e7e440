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
from yarnsm.replay.ids import attempt_of
from yarnsm.replay.records import Transition
from yarnsm.replay.reporting.applications import attempt_diagnostics
from yarnsm.replay.reporting.story import Story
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


def container_report(story: Story, id: str) -> ContainerReport | None:
    if not (steps := story.steps(id, "container")):
        return None
    state = member(ContainerState, story.shown(steps))
    # Unless it completed, the ResourceManager ended it first and never heard its node's word.
    heard = steps[-1].target == "COMPLETED"
    exit_status = _masters_exit_status(story, id) if state is ContainerState.C_COMPLETE else None
    return ContainerReport(
        container_id=identifier(ContainerId, id),
        state=state,
        exit_status=_exit_status(story, id) if heard and exit_status is None else exit_status,
        diagnostics=_masters_diagnostics(story, id) or (_diagnostics(story, id) if heard else None),
        resource=_size(story, id),
        node_id=_node(story, id),
        creation_time=story.time(steps[0]) if _is_creation(steps[0]) else None,
        finish_time=story.time(steps[-1]) if state is ContainerState.C_COMPLETE else None,
    )


def container_status(story: Story, id: str) -> ContainerStatus | None:
    """As its node would say it; or without the node's log, as the ResourceManager would."""
    report = container_report(story, id)
    if not (steps := story.steps(id, "nm-container")):
        if report is None:
            return None
        return ContainerStatus(
            container_id=report.container_id,
            state=report.state,
            exit_status=report.exit_status,
            diagnostics=report.diagnostics,
            capability=report.resource,
        )
    shown = story.shown(steps)
    sub_state = member(ContainerSubState, shown)
    outer = CHARTS["nm-container"].outer[sub_state] if sub_state else shown
    if report and story.steps(id, "container")[-1].target == "COMPLETED":
        exit_status, diagnostics = report.exit_status, report.diagnostics
    else:
        exit_status, diagnostics = _exit_status(story, id), _diagnostics(story, id)
    return ContainerStatus(
        container_id=identifier(ContainerId, id),
        state=member(ContainerState, outer),
        container_sub_state=sub_state,
        exit_status=exit_status,
        diagnostics=diagnostics,
        capability=_size(story, id),
    )


def _is_creation(step: Transition) -> bool:
    return step.source == "NEW" and step.target in ("ALLOCATED", "RESERVED")


def _size(story: Story, id: str) -> Resource | None:
    return next((resource(each.text) for each in story.details(id, "placed", ever=True)), None)


def _node(story: Story, id: str) -> NodeId | None:
    attempt = _attempt_mastered(story, id)
    told = story.fields(attempt, "master") if attempt else story.fields(id, "placed", ever=True)
    return identifier(NodeId, told.get("node"))


def _attempt_mastered(story: Story, id: str) -> str | None:
    attempt = attempt_of(id)
    return attempt if attempt and story.fields(attempt, "master").get("container") == id else None


def _masters_exit_status(story: Story, id: str) -> int | None:
    """An attempt that its master's exit ends is saved with that exit status."""
    attempt = _attempt_mastered(story, id)
    saved = integer(story.fields(attempt, "saving").get("exitStatus"), 31) if attempt else None
    return None if saved == ExitStatus.INVALID else saved


def _masters_diagnostics(story: Story, id: str) -> str | None:
    attempt = _attempt_mastered(story, id)
    text = (attempt and attempt_diagnostics(story, attempt)) or ""
    found = _MASTERS_OWN.search(text) if text.startswith("AM Container for ") else None
    return found and found[1]


def _diagnostics(story: Story, id: str) -> str | None:
    """The part of them that its node logged."""
    return story.fields(id, "over-limit", "launch-failed", "not-localised").get("diagnostics")


def _exit_status(story: Story, id: str) -> int | None:
    """The one that its node gives it. After a kill, that is not its process's 143."""
    steps = story.steps(id, "nm-container")
    entered = {step.target: step for step in steps}
    if "EXITED_WITH_SUCCESS" in entered:
        return ExitStatus.SUCCESS.value
    if "EXITED_WITH_FAILURE" in entered:
        return integer(story.fields(id, "exited").get("exitStatus"), 31)
    if "KILLING" in entered and _names_kills(story, steps):
        return _reason_for(story, entered["KILLING"])
    return None


def _names_kills(story: Story, steps: Sequence[Transition]) -> bool:
    """Whether the NodeManager is known to be of a release that has a status for each reason."""
    lives = story.ledger.histories[steps[-1].id]
    uptime = next(life.uptime for life in lives if steps[-1] in life.steps)
    if uptime and uptime.version:
        return version_key(uptime.version) >= _FIRST_TO_NAME_KILLS
    return any("SCHEDULED" in (step.source, step.target) for step in steps)


def _reason_for(story: Story, kill: Transition) -> int | None:
    """The first reason counts, and it is logged before the kill begins."""
    for reason in story.details(kill.id, "over-limit", "stopped"):
        if reason.file == kill.file and reason.line < kill.line:
            if reason.kind == "stopped":
                return ExitStatus.KILLED_BY_APPMASTER.value
            return next(
                (s.value for words, s in _LIMITS.items() if words.search(reason.text)), None
            )
    return None
