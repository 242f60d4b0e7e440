"""Warnings that a submission got less than it asked for."""

from __future__ import annotations

from yarnsm.hosting.hadoop_log import log
from yarnsm.lifecycles.settings import Settings
from yarnsm.records import ApplicationId, ApplicationSubmissionContext

TYPE_LENGTH = 20


def warn_of_attempts(
    app_id: ApplicationId, context: ApplicationSubmissionContext, settings: Settings
) -> None:
    """Warn, in Hadoop's words, that a submission's limit on attempts was capped.

    Hadoop also warns of 0, but that is how a client leaves the field unset.
    """
    asked, cap = context.max_app_attempts or 0, settings.attempts_cap
    if asked > cap:
        fault = (
            f"out of the range [1, {cap}]. Use the global max attempts instead. To allow more, "
            "raise the setting global_max_attempts (yarn.resourcemanager.am.global.max-attempts)."
        )
    elif asked < 0:
        fault = "less than or equal to zero. Use the rm max attempts instead."
    else:
        return
    log.warning(
        "The specific max attempts: %d for application: %d is invalid, because it is %s",
        *(asked, app_id.id, fault),
    )


def warn_of_priority(app_id: ApplicationId, asked: int | None, settings: Settings) -> None:
    if asked and asked > settings.max_priority:
        log.warning(
            "The priority %d of %s is lowered to %d. To allow more, raise the setting "
            "max_priority (yarn.cluster.max-application-priority).",
            *(asked, app_id, settings.max_priority),
        )


def warn_of_type(app_id: ApplicationId, context: ApplicationSubmissionContext) -> None:
    if len(context.application_type or "") > TYPE_LENGTH:
        log.warning("The application type of %s is cut to %d characters.", app_id, TYPE_LENGTH)
