"""A result as JSON, and as lines for a person."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from attrs import asdict

from yarnsm._text import in_words
from yarnsm.replay._options import Options
from yarnsm.replay._printable import printable
from yarnsm.replay.result import Application, Explanation, Failures, Finding, Input, Result

MOST_FINDINGS = 100
_MOST_SKIPPED = _MOST_STUCK = 10
_USUAL = Options()
_NOUNS = {"application": "application", "container": "container"}
_STAGES = {
    "accepted": "submitted to accepted",
    "am-allocated": "to AM allocated",
    "am-launched": "to AM launched",
    "am-registered": "to AM registered",
    "localisation": "container localisation",
    "launch": "container launch",
}


class TextLine(NamedTuple):
    text: str
    style: str | None = None
    """A severity, or "heading"."""
    prose: bool = False
    """Whether a terminal should wrap it between words."""


def as_json(result: Result | Explanation) -> str:
    return json.dumps(result, default=_plain)


def _plain(value: Any) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    return asdict(value, recurse=False)


def as_text(
    result: Result,
    shown: Collection[tuple[str, int]] = (),
    options: Options = _USUAL,
    noun: str = "application",
) -> Iterator[TextLine]:
    """Yield a summary, then the findings other than those at the lines already `shown`."""
    findings = [finding for finding in result.findings if (finding.file, finding.line) not in shown]
    yield from (
        TextLine(printable(text)) for text in _summary(result, bool(options.selection), noun)
    )
    for section in (
        _failures(result.failures, noun),
        _stuck(result, options.stuck_after),
        _delays(result),
        _findings(findings),
    ):
        if lines := [line._replace(text=printable(line.text)) for line in section]:
            yield from (TextLine(""), *lines)


def finding_line(finding: Finding) -> TextLine:
    return TextLine(printable(str(finding)), finding.severity)


def passed_over(inputs: Sequence[Input]) -> Iterator[str]:
    skipped = [entry for entry in inputs if entry.skipped]
    yield from (f"{entry.file}: {entry.skipped}" for entry in skipped[:_MOST_SKIPPED])
    if more := len(skipped[_MOST_SKIPPED:]):
        yield f"{counted(more, 'more file')}; see --json"


def _summary(result: Result, filtered: bool, noun: str) -> Iterator[str]:
    read = [entry for entry in result.inputs if not entry.skipped]
    total = counted(sum(result.transitions.values()), "transition")
    verdict = f"{counted(len(result.errors), 'error')}, {counted(len(result.warnings), 'warning')}"
    scope = " in what the filters select" if filtered else ""
    yield f"Checked {total} in {counted(len(read), 'file')}: {verdict}{scope}."
    tables = dict.fromkeys(label for entry in read for label in entry.checked_against)
    yield f"  against       {'; '.join(tables)}"
    counts = [f"{count:,} {name}" for name, count in result.transitions.items() if count]
    if counts and noun != "job":  # its user need not know of the tables beneath
        yield f"  transitions   {', '.join(counts)}"
    if outcomes := Counter(map(_outcome, result.applications)).most_common():
        yield f"  {plural(noun):14}{', '.join(f'{count:,} {name}' for name, count in outcomes)}"
    elif filtered:
        yield f"  {plural(noun):14}none that the filters select"
    yield from (f"  passed over   {text}" for text in passed_over(result.inputs))


def _failures(groups: Sequence[Failures], noun: str) -> Iterator[TextLine]:
    if groups:
        yield TextLine("Failures by cause (for more: yarnsm explain ID PATH...)", "heading")
    for group in groups:
        nouns = Counter(_NOUNS.get(id.partition("_")[0], "node") for id in group.ids)
        if noun != "application":
            nouns = Counter({noun: len(group.ids)})
        counts = ", ".join(counted(count, name) for name, count in nouns.items())
        such_as = "such as " if len(group.ids) > 1 else ""
        yield TextLine(f"  {group.kind}: {counts}, {such_as}{group.ids[0]}")
        yield TextLine(f"    {group.example.summary}", prose=True)


def _stuck(result: Result, after: float) -> Iterator[TextLine]:
    if result.stuck:
        yield TextLine(f"Stuck for more than {in_words(after)}", "heading")
    for entry in result.stuck[:_MOST_STUCK]:
        wait = f"{entry.state} for {in_words(entry.seconds)}"
        yield TextLine(f"  {entry.id}: {wait} ({entry.file}:{entry.line})")
    if more := len(result.stuck[_MOST_STUCK:]):
        yield TextLine(f"  ... and {more:,} more; see --json")


def _delays(result: Result) -> Iterator[TextLine]:
    row = "{:<24}{:>9}{:>13}{:>13}{:>13}{:>13}".format
    if result.delays:
        yield TextLine(row("Delays", "count", "p50", "p90", "p99", "max"), "heading")
    for delay in result.delays:
        times = map(in_words, (delay.p50, delay.p90, delay.p99, delay.max))
        yield TextLine(row(f"  {_STAGES[delay.stage]}", f"{delay.count:,}", *times))


def _findings(findings: Sequence[Finding]) -> Iterator[TextLine]:
    counts: Counter[str] = Counter()
    for finding in findings:
        counts[finding.severity] += 1
        if finding.severity == "error" or counts[finding.severity] <= MOST_FINDINGS:
            yield finding_line(finding)
    for severity, count in counts.items():
        if severity != "error" and (more := count - MOST_FINDINGS) > 0:
            yield TextLine(f"... and {counted(more, f'more {severity}')}; see --json")


def _outcome(application: Application) -> str:
    if application.state == "FINISHED" and application.final_status:
        return f"FINISHED ({application.final_status})"
    return application.state or "in an unknown state"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{f'{number:,}' if number else 'no'} {plural(noun)}"


def plural(noun: str) -> str:
    return "entities" if noun == "entity" else f"{noun}s"
