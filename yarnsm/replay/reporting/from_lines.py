"""Reports from daemon logs and bare logs."""

from __future__ import annotations

from yarnsm.errors import YarnsmError
from yarnsm.records import NodeId
from yarnsm.releases import MACHINES
from yarnsm.replay._history.history import History
from yarnsm.replay._ids import owner_of
from yarnsm.replay._printable import printable
from yarnsm.replay._records import JOB
from yarnsm.replay._rules import either
from yarnsm.replay._run import Logs
from yarnsm.replay._wanted import Wanted
from yarnsm.replay.reporting import applications, containers, nodes
from yarnsm.replay.reporting.moment import Moment
from yarnsm.replay.reporting.query import Answer, Report, ReportQuery, parse_id

_MOST_SUGGESTIONS = 5
_MOST_DOUBTS = 5


def from_lines(query: ReportQuery, logs: Logs) -> Answer:
    history = logs.history(query.text)
    if (report := _build(query, Moment(history, query.at))) is None:
        logs.result()  # if nothing could be checked, it says why
        raise YarnsmError(printable(_why_not(query, history, logs)))
    doubts = [
        f"{finding.file}:{finding.line}: {finding.message}"
        for finding in logs.result_of(history).findings
        if finding.kind == "damaged-file" or finding.id == query.text
        if finding.severity != "note" and finding.kind != "outlived"
    ]
    return Answer(report, doubts[:_MOST_DOUBTS])


def _build(query: ReportQuery, moment: Moment) -> Report | None:
    id = query.text
    match (*query.machines, moment.ever.machine or "app")[0]:
        case "app":
            return applications.application_report(moment, id)
        case "attempt":
            return applications.attempt_report(moment, id)
        case "node":
            return nodes.node_report(moment, id)
        case "container" | "nm-container":
            report = None if query.status else containers.container_report(moment, id)
            return report or containers.container_status(moment, id)
    return None


def _why_not(query: ReportQuery, history: History, logs: Logs) -> str:
    id = query.text
    steps = [life.steps[0] for life in history.all_lives if life.steps[0].id == id]
    if history.machine == JOB and not query.at:
        return f"the report of {id} needs its event log from the start; give the rotated files too"
    if history.machine not in (None, JOB, *MACHINES):
        return f"{id} is of the machine {history.machine}, and only YARN's entities have reports"
    if own := [step for step in steps if step.machine != "nm-app"]:
        return f"{id} did not exist yet at that time; these logs first show it at {own[0].stamp}"
    if steps:
        return f"only a NodeManager's log has {id}; its report needs the ResourceManager's"
    part = query.id.host if isinstance(query.id, NodeId) else id.removeprefix("job_")
    alike = (other for other in Wanted(part).candidates(logs) if part in other and other != id)
    if meant := sorted({owner_of(other) if part in owner_of(other) else other for other in alike}):
        return f"{id} is not in these logs; did you mean {either(meant[:_MOST_SUGGESTIONS])}?"
    try:
        parse_id(id)
    except YarnsmError as error:
        if (noun := logs.summary.noun) != "application":
            return f"no {noun} in these logs has that id"
        return f"nothing in these logs has that id, and {error}"
    return f"{id} is not in these logs" + (" by that time" if query.at else "")
