"""What is asked for, and what comes back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from attrs import frozen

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
from yarnsm.replay.reporting.moment import parse_moment

Report = (
    ApplicationReport | ApplicationAttemptReport | ContainerReport | ContainerStatus | NodeReport
)
YarnId = ApplicationId | ApplicationAttemptId | ContainerId | NodeId

_KINDS: Mapping[str, type[YarnId]] = {
    "application": ApplicationId,
    "appattempt": ApplicationAttemptId,
    "container": ContainerId,
}


@frozen
class Request:
    text: str
    id: YarnId | str
    """Text that is no YARN id may still name something in a bare event log."""
    at: datetime | None
    status: bool
    machine: str | None
    charts: Sequence[Chart[Any, Any]]

    @classmethod
    def of(
        cls,
        id: YarnId | str,
        at: datetime | int | str | None,
        status: bool,
        machine: str | None,
        charts: Iterable[Chart[Any, Any]],
    ) -> Request:
        id = text = str(id).strip()
        with suppress(RecordError):
            id = parse_id(text)
        moment = None if at is None else parse_moment(at)
        return cls(text, id, moment, status, machine, tuple(charts))

    def about(self, id: str) -> Request:
        return self.of(id, self.at, self.status, self.machine, self.charts)


class Answer(NamedTuple):
    report: Report
    doubts: Sequence[str]
    """What in the logs may have made it wrong or stale."""


def parse_id(text: str) -> YarnId:
    kind = NodeId if ":" in text else _KINDS.get(text.partition("_")[0])
    if kind is None:
        raise RecordError(
            f"{text[:100]!r} is not a YARN id, which starts with application_, appattempt_ or "
            "container_, or is a node's host:port"
        )
    return kind.parse(text)
