"""Hadoop's reports, built from any log that can be replayed.

An engine's event log is run again (`from_engine`). From any other log, a report gets the fields
that the entity's history shows (`applications`, `containers`, `nodes`).
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from yarnsm.machine import Chart
from yarnsm.replay.reporting.lookup import look_up
from yarnsm.replay.reporting.query import Report, ReportQuery, YarnId

__all__ = ["report"]


def report(
    id: YarnId | str,
    *paths: str | os.PathLike[str],
    at: datetime | int | str | None = None,
    status: bool = False,
    machine: str | None = None,
    charts: Iterable[Chart[Any, Any]] = (),
) -> Report:
    """Return an application's, attempt's, container's or node's report, at the end or `at` a time.

    A unique part of the id will do.
    It is exact from an engine's event log. From any other, what the log doesn't show is None.
    A container gives a ContainerReport; or a ContainerStatus, if `status` asks for that or only
    its node knows it. `machine` and `charts` are as for `replay`.

    Warns if the logs give cause for doubt, and raises YarnsmError if they don't show the entity.
    """
    answer = look_up(ReportQuery(str(id).strip(), at, status, machine, tuple(charts)), paths)
    for doubt in answer.doubts:
        warnings.warn(doubt, stacklevel=2)
    return answer.report
