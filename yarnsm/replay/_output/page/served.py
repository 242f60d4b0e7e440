"""A running server's pages, made of the same parts as a page of logs."""

from __future__ import annotations

from yarnsm.diagrams.subject import select
from yarnsm.records import ApplicationReport, ApplicationResourceUsageReport
from yarnsm.replay._causes.judging import summarise
from yarnsm.replay._check.cluster import ClusterLog
from yarnsm.replay._history.history import History
from yarnsm.replay._options import Options
from yarnsm.replay._output.lines import clipped
from yarnsm.replay._output.page import Kind, assemble
from yarnsm.replay._output.page.packing import Json, columns
from yarnsm.replay._output.page.pictures import path_template
from yarnsm.replay._output.page.stories import Stories, outcome_of
from yarnsm.replay._parse.batch import Outline, Packer
from yarnsm.replay._parse.engine.memory import Remembered
from yarnsm.replay._parse.engine.records import chart_rules
from yarnsm.replay._records import NO_FILE, EventLogStart
from yarnsm.replay._run import stages
from yarnsm.replay.result import Application

_LONGEST_NAME = 300
_SERVED = Kind(("served.js",), "Times are in UTC. Reload to see what is new.", "'self'")
_NO_DATA: Json = {
    "served": True,
    "nouns": ["application", "applications"],
    "applications": {},
    "nodes": {},
    "findings": [],
    "omissions": [],
}


def overview_page(title: str) -> str:
    return assemble(title, _NO_DATA, (), _SERVED)


def application_page(
    title: str, report: ApplicationReport, told: Remembered, url: str | None
) -> str:
    """Return an application's page. `url` is its master's own, to link to."""
    options, id = Options(), str(report.application_id)
    history = _history(id, told, options)
    summary = summarise([history], options)
    causes = {each.id: each.cause for _, each in summary.applications}
    stories = Stories.of_partition(causes, options.stuck_after, [history])
    usage = report.usage or ApplicationResourceUsageReport()
    facts = {
        "memory_seconds": usage.memory_seconds,
        "vcore_seconds": usage.vcore_seconds,
        "progress": None if report.finish_time else report.progress,
        "diagnostics": report.diagnostics or None,
        "url": url,
        "partial": not told.is_whole,
    }
    row = stories.rows[id] | row_of(report) | facts
    pictures = (
        path_template(name, path, select(told.charts[path.machine].table), summary)
        for name, path in stories.paths.items()
    )
    data = _NO_DATA | {"applications": columns([row]), "stories": stories.blocks}
    return assemble(title, data, pictures, _SERVED)


def row_of(report: ApplicationReport) -> Json:
    """Return an application's row of a table, with only what anybody may see of it."""
    application = Application(str(report.application_id), report.state, report.final_status)
    return {
        "id": application.id,
        "outcome": outcome_of(application),
        "state": report.state,
        "final_status": report.final_status if report.finish_time else None,
        "name": clipped(report.name or "", _LONGEST_NAME),
        "user": report.user,
        "queue": report.queue,
        "type": report.application_type,
        "start_time": report.start_time,
        "finish_time": report.finish_time or None,
    }


def _history(id: str, told: Remembered, options: Options) -> History:
    label, now = "this server's chart", str(told.now)
    rules = {name: chart_rules(chart, label) for name, chart in told.charts.items()}
    start = EventLogStart(1, NO_FILE, told.records[0].stamp, rules, engine=0)
    batch = Packer().pack(Outline(NO_FILE, last_stamp=now), [start, *told.records])
    (cluster := ClusterLog(options, {})).add(batch.outline)
    [history] = stages.histories(((0, parcel) for parcel in batch.parcels.values()), cluster, id)
    history.findings.clear()  # an entity remembers only its last steps, so none can be checked
    return history
