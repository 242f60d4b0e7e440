"""From a query and some paths to an answer, by whichever kind of log knows the entity."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache

from attrs import evolve

from yarnsm.errors import YarnsmError
from yarnsm.replay._options import Options
from yarnsm.replay._printable import printable
from yarnsm.replay._run import open_logs, read_logs
from yarnsm.replay._sources import StrPath
from yarnsm.replay._wanted import Wanted
from yarnsm.replay.reporting.from_engine import from_engine_logs
from yarnsm.replay.reporting.from_lines import from_lines
from yarnsm.replay.reporting.query import Answer, ReportQuery


def look_up(query: ReportQuery, paths: Sequence[StrPath]) -> Answer:
    """Return the report from an engine's log that knows the entity, or else from the lines."""
    options = Options(machine=query.machine, charts=query.charts)
    with open_logs(paths, twice=True) as inputs, ExitStack() as stack:
        logs = cache(lambda: stack.enter_context(read_logs(inputs, options)))
        if not query.machines:  # it may be a part of an id
            wanted = Wanted(query.text)
            if wanted.is_in(ids := wanted.candidates(logs())):
                query = evolve(query, text=wanted.among(ids))
        if query.status:
            machine = query.machines[0] if query.machines else logs().history(query.text).machine
            if machine not in (None, "container", "nm-container"):
                message = f"only a container has a status, and {query.text} is not one"
                raise YarnsmError(printable(message))
        engines = (log.source for log in inputs.logs if log.is_engines)
        return from_engine_logs(query, engines) or from_lines(query, logs())
