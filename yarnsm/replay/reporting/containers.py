"""Containers' reports and statuses, with the fields that their lines show."""

from __future__ import annotations

from collections.abc import Sequence

from yarnsm.lifecycles import CHARTS
from yarnsm.records import (
    ContainerId,
    ContainerReport,
    ContainerState,
    ContainerStatus,
    ContainerSubState,
    ExitStatus,
)
from yarnsm.replay.records import Transition
from yarnsm.replay.reporting.story import Story
from yarnsm.replay.reporting.values import identifier, integer, member


def container_report(story: Story, id: str) -> ContainerReport | None:
    if not (steps := story.steps(id, "container")):
        return None
    state = member(ContainerState, story.shown(steps))
    ended = state is ContainerState.C_COMPLETE
    return ContainerReport(
        container_id=identifier(ContainerId, id),
        state=state,
        # Unless it completed, the ResourceManager ended it first and never heard its node's word.
        exit_status=_exit_status(story, id) if steps[-1].target == "COMPLETED" else None,
        creation_time=story.time(steps[0]) if _is_creation(steps[0]) else None,
        finish_time=story.time(steps[-1]) if ended else None,
    )


def container_status(story: Story, id: str) -> ContainerStatus | None:
    """As its node would say it; or without the node's log, as the ResourceManager would."""
    report = container_report(story, id) or ContainerReport()
    if not (steps := story.steps(id, "nm-container")):
        if report == ContainerReport():
            return None
        return ContainerStatus(report.container_id, report.state, exit_status=report.exit_status)
    shown = story.shown(steps)
    sub_state = member(ContainerSubState, shown)
    outer = CHARTS["nm-container"].outer[sub_state] if sub_state else shown
    return ContainerStatus(
        container_id=identifier(ContainerId, id),
        state=member(ContainerState, outer),
        container_sub_state=sub_state,
        exit_status=_exit_status(story, id),
    )


def _is_creation(step: Transition) -> bool:
    return step.source == "NEW" and step.target in ("ALLOCATED", "RESERVED")


def _exit_status(story: Story, id: str) -> int | None:
    """After a kill, the 143 that the process exits with is not the container's exit status."""
    states: Sequence[str] = [step.target for step in story.steps(id, "nm-container")]
    if "EXITED_WITH_SUCCESS" in states:
        return ExitStatus.SUCCESS.value
    if "EXITED_WITH_FAILURE" in states:
        return integer(story.fields(id, "exited").get("exitStatus"), 31)
    return None
