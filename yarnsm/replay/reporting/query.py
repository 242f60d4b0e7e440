"""What is asked for, and what comes back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from attrs import converters, field, frozen

from yarnsm.machine import Chart
from yarnsm.records import (
    ApplicationAttemptId,
    ApplicationAttemptReport,
    ApplicationId,
    ApplicationReport,
    ContainerId,
    ContainerReport,
    ContainerStatus,
    NodeId,
    NodeReport,
)
from yarnsm.records.base import RecordError
from yarnsm.replay._ids import machines_for
from yarnsm.replay.reporting.moment import parse_moment

Report = (
    ApplicationReport | ApplicationAttemptReport | ContainerReport | ContainerStatus | NodeReport
)
YarnId = ApplicationId | ApplicationAttemptId | ContainerId | NodeId

_KINDS: Mapping[str, type[YarnId]] = {
    "app": ApplicationId,
    "attempt": ApplicationAttemptId,
    "container": ContainerId,
}


@frozen
class ReportQuery:
    text: str
    at: datetime | None = field(converter=converters.optional(parse_moment))
    status: bool
    machine: str | None
    charts: Sequence[Chart[Any, Any]]

    @cached_property
    def id(self) -> YarnId | None:
        """None if the text is no YARN id. It may still name a job, or a bare log's entity."""
        with suppress(RecordError):
            return parse_id(self.text)
        return None

    @property
    def machines(self) -> tuple[str, ...]:
        """Those in which its id may have a life."""
        return machines_for(self.text) if self.id else ()


class Answer(NamedTuple):
    report: Report
    doubts: Sequence[str]
    """What in the logs may have made it wrong or stale."""


def parse_id(text: str) -> YarnId:
    kind = NodeId if ":" in text else _KINDS.get(machines_for(text)[0])
    if kind is None:
        raise RecordError(
            f"{text[:100]!r} is not a YARN id, which starts with application_, appattempt_ or "
            "container_, or is a node's host:port"
        )
    return kind.parse(text)
