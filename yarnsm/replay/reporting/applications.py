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
from yarnsm.replay._records import Kind, Transition
from yarnsm.replay._rules import app_final_states
from yarnsm.replay.reporting.moment import Moment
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


def application_report(moment: Moment, id: str) -> ApplicationReport | None:
    steps = moment.then.steps("app", id)
    told = _told(moment, id, steps)
    state = application.state if (application := moment.then.application) else None
    if not (steps or state or moment.then.details(id, Kind.SUBMITTED, Kind.ACCEPTED, Kind.FAILED)):
        return None
    attempts = _attempts(moment)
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
        start_time=integer(told.get("startTime")) or moment.time(_entering(steps, "NEW_SAVING")),
        launch_time=integer(told.get("launchTime")),
        finish_time=integer(told.get("finishTime"))
        or moment.time(_entering(steps, *app_final_states())),
        usage=_usage(told),
        app_node_label_expression=told.get("applicationNodeLabel") or None,
    )


def attempt_report(moment: Moment, id: str) -> ApplicationAttemptReport | None:
    if not (steps := moment.then.steps("attempt", id)):
        return None
    return ApplicationAttemptReport(
        application_attempt_id=identifier(ApplicationAttemptId, id),
        state=member(YarnApplicationAttemptState, moment.then.public_state("attempt", id)),
        am_container_id=identifier(
            ContainerId, moment.then.fields(id, Kind.MASTER).get("container")
        ),
        diagnostics=attempt_diagnostics(moment, id)
        or moment.then.fields(id, Kind.LAUNCH_FAILED).get("diagnostics"),
        start_time=moment.time(_entering(steps[:1], "SUBMITTED")),
        finish_time=moment.time(_entering(steps, "FINAL_SAVING", *app_final_states())),
    )


def attempt_diagnostics(moment: Moment, id: str) -> str | None:
    """Return a last attempt's diagnostics, which are logged inside its application's."""
    if (attempt := identifier(ApplicationAttemptId, id)) is None:
        return None
    application = str(attempt.application_id)
    if _attempts(moment)[-1:] != [attempt]:
        return None
    told = _told(moment, application, moment.then.steps("app", application))
    found = _LAST_FAILURE.search(told.get("diagnostics", ""))
    return found and found[1]


def _told(moment: Moment, id: str, steps: Sequence[Transition]) -> dict[str, str]:
    """Return all that is said of an application, under the names that its summary line uses."""
    summary = moment.ever.fields(id, Kind.SUMMARY)
    told = {name: summary[name] for name in _FIXED_AT_SUBMISSION & summary.keys()}
    if audited := moment.then.fields(id, Kind.AUDITED).get("diagnostics"):
        told["diagnostics"] = audited.rpartition("\tAPPID=")[0] or audited
    told |= moment.then.fields(id, Kind.SUBMITTED, Kind.ACCEPTED, Kind.FAILED)
    # The summary is logged just after the last step, and again whenever it is recovered.
    if moment.then.details(id, Kind.SUMMARY) or (steps and steps[-1].target in app_final_states()):
        told |= summary
    return told


def _attempts(moment: Moment) -> list[ApplicationAttemptId]:
    seen = (id for id in moment.then.ids("appattempt_") if moment.then.life("attempt", id))
    return sorted(filter(None, (identifier(ApplicationAttemptId, id) for id in seen)))


def _entering(steps: Sequence[Transition], *states: str) -> Transition | None:
    """Return the first step into one of these states, unless recovery only repeated it."""
    step = next((step for step in steps if step.target in states), None)
    recovered = step and (step.event == "RECOVER" or step.source in ("NEW", "RECOVERED"))
    return None if step and recovered and step.target in app_final_states() else step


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
