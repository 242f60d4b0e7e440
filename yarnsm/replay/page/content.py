"""What the page says, as JSON for its script. Times are the log's clock, in milliseconds."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from attrs import asdict

from yarnsm.replay.ids import APP, attempt_of
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.moves import counted_moves
from yarnsm.replay.output import plural
from yarnsm.replay.page.pictures import shown_machines
from yarnsm.replay.page.selection import MOST_TIMELINES, Family, Selection
from yarnsm.replay.printable import printable
from yarnsm.replay.result import Application, Failures, Result
from yarnsm.replay.timeline import timeline

MOST_APPLICATIONS = 25_000
MOST_FINDINGS = 2_000
MOST_INPUTS = 2_000
MOST_ARCS = 2_000
MOST_STEPS = 200
"""Of one entity in one machine."""

Json = dict[str, Any]

_SEVERITIES = ("error", "warning", "note")
_MACHINES = ("app", "attempt", "container", "nm-container")
_EPOCH = datetime(1970, 1, 1)


class _Words(dict[str | None, int]):
    """States, events and files recur in every step, so steps give them by number."""

    def __missing__(self, word: str | None) -> int:
        self[word] = len(self)
        return self[word]


def describe(ledger: Ledger, result: Result, selection: Selection) -> Json:
    everything = list(result.applications)
    if not ledger.options.selection:
        everything += _unlisted(ledger, result, selection)
    listed = _most_wanted(everything)
    findings = sorted(result.findings, key=lambda finding: _SEVERITIES.index(finding.severity))
    inputs = sorted(result.inputs, key=lambda entry: entry.skipped is not None)
    words = _Words()
    rows = [_row(app, selection.families.get(app.id), ledger, words) for app in listed]
    return {
        "nouns": [ledger.noun, plural(ledger.noun)],
        "transitions": {m: counted_moves(ledger, m).total() for m in shown_machines(ledger)},
        "arcs": _as_text([[*arc, count] for arc, count in ledger.arcs.most_common(MOST_ARCS)]),
        "outcomes": Counter(map(_outcome, everything)),
        "severities": Counter(finding.severity for finding in findings),
        "applications": rows,
        "failures": [_group(group) for group in result.failures],
        "stuck": [_as_text(asdict(entry)) for entry in result.stuck[:MOST_FINDINGS]],
        "delays": [asdict(delay) for delay in result.delays],
        "findings": [_as_text(asdict(finding)) for finding in findings[:MOST_FINDINGS]],
        "inputs": [_as_text(asdict(entry)) for entry in inputs[:MOST_INPUTS]],
        "words": _as_text(list(words)),
        "omissions": list(_omissions(ledger, result, len(everything), rows)),
    }


def _unlisted(ledger: Ledger, result: Result, selection: Selection) -> Iterator[Application]:
    """Those with no transition of their own in these logs, as in a NodeManager's."""
    listed = {app.id for app in result.applications}
    for id, family in selection.families.items():
        lives = (life for member in family.ids for life in ledger.histories.get(member, ()))
        machines = {life.steps[0].machine for life in lives if life.steps}
        if machines and "app" not in machines and id not in listed and re.fullmatch(APP, id):
            yield Application(id, None, None)


def _most_wanted(applications: Sequence[Application]) -> list[Application]:
    by_need = sorted(applications, key=lambda app: app.cause is None)
    wanted = {app.id for app in by_need[:MOST_APPLICATIONS]}
    return [app for app in applications if app.id in wanted]


def _group(group: Failures) -> Json:
    told = {"count": len(group.ids), "id": _as_text(group.ids[0])}
    return told | {"kind": group.kind, "summary": _as_text(group.example.summary)}


def _outcome(app: Application) -> str:
    """FINISHED is not success, so it gives way to the final status."""
    if app.state == "FINISHED" and app.final_status in ("SUCCEEDED", "FAILED", "KILLED"):
        return app.final_status
    return printable(app.state or "UNKNOWN")


def _row(app: Application, family: Family | None, ledger: Ledger, words: _Words) -> Json:
    row = {name: value for name, value in _as_text(asdict(app)).items() if value is not None}
    row["outcome"] = _outcome(app)
    if family is not None:
        lanes = _lanes(family, ledger, words)
        row["lanes"] = [lane | {"steps": lane["steps"][:MOST_STEPS]} for lane in lanes]
        if not family.whole or any(len(lane["steps"]) > MOST_STEPS for lane in lanes):
            row["partial"] = True
    return row


def _lanes(family: Family, ledger: Ledger, words: _Words) -> list[Json]:
    """Each entity's steps, as [order, time, source, target, event, file, line]."""
    lives = [life for id in family.ids for life in ledger.histories.get(id, ())]
    machines = {*_MACHINES, *ledger.tables}
    steps = timeline(life for life in lives if life.steps and life.steps[0].machine in machines)
    lanes = defaultdict(list)
    for order, step in enumerate(steps):
        names = step.source, step.target, step.event, step.file
        entry = [order, _as_text(step.time), *(words[name] for name in names), step.line]
        lanes[step.id, step.machine].append(entry)

    def under_its_attempt(lane: tuple[str, str]) -> tuple[str, str, str]:
        id, machine = lane
        return attempt_of(id) or "", id, machine

    return [
        {"id": printable(id), "machine": machine, "steps": lanes[id, machine]}
        for id, machine in sorted(lanes, key=under_its_attempt)
    ]


def _omissions(
    ledger: Ledger, result: Result, applications: int, rows: Sequence[Json]
) -> Iterator[str]:
    if more := applications - len(rows):
        yield f"{more:,} of {applications:,} applications; those with a cause were listed first."
    if more := sum("lanes" not in row for row in rows):
        yield f"The timelines of {more:,} applications, beyond the first {MOST_TIMELINES:,} ids."
    if more := sum("partial" in row for row in rows):
        yield f"Some containers, attempts or steps from {more:,} timelines, each of which says so."
    if (more := len(result.findings) - MOST_FINDINGS) > 0:
        yield f"{more:,} of {len(result.findings):,} findings; the gravest were listed first."
    if (more := len(result.stuck) - MOST_FINDINGS) > 0:
        yield f"The {more:,} shortest of {len(result.stuck):,} waits that count as stuck."
    if (more := len(ledger.arcs) - MOST_ARCS) > 0:
        yield f"The {more:,} rarest of {len(ledger.arcs):,} kinds of move."
    if (more := len(result.inputs) - MOST_INPUTS) > 0:
        yield f"{more:,} of {len(result.inputs):,} files; those that were read were listed first."


def _as_text(value: Any) -> Any:
    """The value as JSON can hold it, and with no character that could reorder the page's text."""
    match value:
        case str():
            return "\n".join(map(printable, value.expandtabs(4).split("\n")))
        case datetime():
            return (value - _EPOCH) // timedelta(milliseconds=1)
        case dict():
            return {name: _as_text(inner) for name, inner in value.items()}
        case list() | tuple():
            return [_as_text(inner) for inner in value]
    return value
