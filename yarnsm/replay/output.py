"""A result as JSON, and as lines for a person."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from attrs import asdict

from yarnsm.replay.printable import printable
from yarnsm.replay.result import Application, Finding, Result

MOST_FINDINGS = 100
_MOST_SKIPPED = 10


class Line(NamedTuple):
    text: str
    severity: str | None = None


def as_json(result: Result) -> str:
    return json.dumps(
        {
            "transitions": result.transitions,
            "findings": [asdict(finding) for finding in result.findings],
            "applications": [asdict(application) for application in result.applications],
            "inputs": [asdict(entry) for entry in result.inputs],
        },
        default=datetime.isoformat,
    )


def as_text(result: Result, shown: Collection[tuple[str, int]] = ()) -> Iterator[Line]:
    """A summary, then the findings, bar those at the files and lines already `shown`."""
    yield from (Line(printable(text)) for text in _summary(result))
    findings = [finding for finding in result.findings if (finding.file, finding.line) not in shown]
    if findings:
        yield Line("")
    counts: Counter[str] = Counter()
    for finding in findings:
        counts[finding.severity] += 1
        if finding.severity == "error" or counts[finding.severity] <= MOST_FINDINGS:
            yield finding_line(finding)
    for severity, count in counts.items():
        if severity != "error" and count > MOST_FINDINGS:
            yield Line(f"... and {_count(count - MOST_FINDINGS, f'more {severity}')}; see --json")


def finding_line(finding: Finding) -> Line:
    return Line(printable(str(finding)), finding.severity)


def _summary(result: Result) -> Iterator[str]:
    read = [entry for entry in result.inputs if not entry.skipped]
    skipped = [entry for entry in result.inputs if entry.skipped]
    total = _count(sum(result.transitions.values()), "transition")
    verdict = f"{_count(len(result.errors), 'error')}, {_count(len(result.warnings), 'warning')}"
    yield f"Checked {total} in {_count(len(read), 'file')}: {verdict}."
    tables = dict.fromkeys(label for entry in read for label in entry.checked_against)
    yield f"  against       {'; '.join(tables)}"
    if counts := [f"{count:,} {name}" for name, count in result.transitions.items() if count]:
        yield f"  transitions   {', '.join(counts)}"
    if outcomes := Counter(map(_outcome, result.applications)).most_common():
        yield f"  applications  {', '.join(f'{count:,} {name}' for name, count in outcomes)}"
    for entry in skipped[:_MOST_SKIPPED]:
        yield f"  passed over   {entry.file}: {entry.skipped}"
    if more := len(skipped[_MOST_SKIPPED:]):
        yield f"  passed over   {_count(more, 'more file')}; see --json"


def _outcome(application: Application) -> str:
    if application.state == "FINISHED" and application.final_status:
        return f"FINISHED ({application.final_status})"
    return application.state or "in an unknown state"


def _count(number: int, noun: str) -> str:
    return {0: f"no {noun}s", 1: f"1 {noun}"}.get(number, f"{number:,} {noun}s")
