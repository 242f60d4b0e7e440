"""Applications' and attempts' reports, with the fields that their lines show."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from yarnsm.records import (
    ApplicationAttemptId,
    ApplicationAttemptReport,
    ApplicationId,
    ApplicationReport,
    ApplicationResourceUsageReport,
    ContainerId,
    FinalApplicationStatus,
    YarnApplicationAttemptState,
    YarnApplicationState,
)
from yarnsm.records.resources import MEMORY, VCORES
from yarnsm.replay.applications import ENDINGS
from yarnsm.replay.records import Transition
from yarnsm.replay.reporting.story import Story
from yarnsm.replay.reporting.values import identifier, integer, member

_FIXED_AT_SUBMISSION = {
    "name",
    "user",
    "applicationType",
    "applicationTags",
    "applicationNodeLabel",
    "submitTime",
    "startTime",
}
_SECONDS = re.compile(r"(\d{1,18}) (\S+)-seconds")
_RESOURCE_NAMES = {"MB": MEMORY, "vcore": VCORES}
_LAST_FAILURE = re.compile(r"failed \d+ times.*? due to (.*)\. Failing the application\.", re.S)


def application_report(story: Story, id: str) -> ApplicationReport | None:
    steps = story.steps(id, "app")
    told = _told(story, id, steps)
    state = _state(story, id, steps, told)
    if not (steps or state or story.details(id, "submitted", "accepted", "failed")):
        return None
    attempts = _attempts(story, id)
    return ApplicationReport(
        application_id=identifier(ApplicationId, id),
        name=told.get("name"),
        user=told.get("user"),
        queue=told.get("queue"),
        state=member(YarnApplicationState, state),
        final_status=member(FinalApplicationStatus, told.get("finalStatus")),
        diagnostics=told.get("diagnostics"),
        application_type=told.get("applicationType"),
        application_tags=tuple(filter(None, told.get("applicationTags", "").split(","))),
        current_application_attempt_id=attempts[-1] if attempts else None,
        host=told.get("appMasterHost"),
        tracking_url=told.get("trackingUrl"),
        submit_time=integer(told.get("submitTime")),
        start_time=integer(told.get("startTime")) or story.time(_entering(steps, "NEW_SAVING")),
        launch_time=integer(told.get("launchTime")),
        finish_time=integer(told.get("finishTime")) or story.time(_entering(steps, *ENDINGS)),
        usage=_usage(told),
        app_node_label_expression=told.get("applicationNodeLabel") or None,
    )


def attempt_report(story: Story, id: str) -> ApplicationAttemptReport | None:
    if not (steps := story.steps(id, "attempt")):
        return None
    return ApplicationAttemptReport(
        application_attempt_id=identifier(ApplicationAttemptId, id),
        state=member(YarnApplicationAttemptState, story.shown(steps)),
        am_container_id=identifier(ContainerId, story.fields(id, "master").get("container")),
        diagnostics=attempt_diagnostics(story, id)
        or story.fields(id, "launch-failed").get("diagnostics"),
        start_time=story.time(_entering(steps[:1], "SUBMITTED")),
        finish_time=story.time(_entering(steps, "FINAL_SAVING", *ENDINGS)),
    )


def attempt_diagnostics(story: Story, id: str) -> str | None:
    """They are logged only of a last attempt, inside those of the application that it failed."""
    if (attempt := identifier(ApplicationAttemptId, id)) is None:
        return None
    application = str(attempt.application_id)
    if _attempts(story, application)[-1:] != [attempt]:
        return None
    told = _told(story, application, story.steps(application, "app"))
    found = _LAST_FAILURE.search(told.get("diagnostics", ""))
    return found and found[1]


def _told(story: Story, id: str, steps: Sequence[Transition]) -> dict[str, str]:
    """All that is said of an application, under the names that its summary line uses."""
    summary = story.fields(id, "summary", ever=True)
    told = {name: summary[name] for name in _FIXED_AT_SUBMISSION & summary.keys()}
    if audited := story.fields(id, "audited").get("diagnostics"):
        told["diagnostics"] = audited.rpartition("\tAPPID=")[0] or audited
    told |= story.fields(id, "submitted", "accepted", "failed")
    # The summary is logged just after the last step, and again whenever it is recovered.
    if story.details(id, "summary") or (steps and steps[-1].target in ENDINGS):
        told |= summary
    return told


def _state(
    story: Story, id: str, steps: Sequence[Transition], told: Mapping[str, str]
) -> str | None:
    if story.at is None:  # a bare log's lone row is no step, but replay follows it
        followed = story.ledger.applications.get(id)
        return followed.state if followed else None
    return told["state"] if told.get("state") in ENDINGS else story.shown(steps)


def _attempts(story: Story, application: str) -> list[ApplicationAttemptId]:
    seen = (id for id in story.ledger.histories if story.steps(id, "attempt"))
    ids = filter(None, (identifier(ApplicationAttemptId, id) for id in seen))
    return sorted(id for id in ids if str(id.application_id) == application)


def _entering(steps: Sequence[Transition], *states: str) -> Transition | None:
    """The first step into one of these states, unless recovery only repeated it."""
    step = next((step for step in steps if step.target in states), None)
    recovered = step and (step.event == "RECOVER" or step.source in ("NEW", "RECOVERED"))
    return None if step and recovered and step.target in ENDINGS else step


def _usage(told: Mapping[str, str]) -> ApplicationResourceUsageReport | None:
    if "memorySeconds" not in told:
        return None
    return ApplicationResourceUsageReport(
        memory_seconds=integer(told.get("memorySeconds")),
        vcore_seconds=integer(told.get("vcoreSeconds")),
        preempted_memory_seconds=integer(told.get("preemptedMemorySeconds")),
        preempted_vcore_seconds=integer(told.get("preemptedVcoreSeconds")),
        resource_seconds=_seconds(told.get("resourceSeconds", "")),
        preempted_resource_seconds=_seconds(told.get("preemptedResourceSeconds", "")),
    )


def _seconds(text: str) -> dict[str, int]:
    return {_RESOURCE_NAMES.get(name, name): int(count) for count, name in _SECONDS.findall(text)}
