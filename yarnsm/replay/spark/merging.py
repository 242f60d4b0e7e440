"""The shares' outcomes as the one result that one process gives."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from math import ceil
from operator import itemgetter

from attrs import evolve

from yarnsm.replay.ledger import Ledger
from yarnsm.replay.options import Options
from yarnsm.replay.result import Delay, Failures, Input, Result
from yarnsm.replay.spark.checking import Outcome, Overview
from yarnsm.replay.spark.share import IN_AN_EVENT_LOG, Moment, passed_lines


def merge(outcomes: Sequence[Outcome]) -> Result:
    overviews, results = [o.overview for o in outcomes], [o.result for o in outcomes]
    seen = {
        application.id: outcome.first_seen[application.id]
        for outcome in outcomes
        for application in outcome.result.applications
    }
    ledger = Ledger(Options())
    ledger.inputs = list(_inputs(overviews))
    findings = [finding for result in results for finding in result.findings]
    # One restart may cut off many applications, which then share a line.
    findings.sort(key=lambda f: seen[f.id] if f.id and f.kind == "cut-off" else IN_AN_EVENT_LOG)
    ledger.findings = findings + passed_lines([view.passed for view in overviews])
    applications = chain.from_iterable(result.applications for result in results)
    stuck = chain.from_iterable(result.stuck for result in results)
    machines = dict.fromkeys(machine for result in results for machine in result.transitions)
    return Result(
        transitions={m: sum(r.transitions.get(m, 0) for r in results) for m in machines},
        findings=tuple(ledger.all_findings(ledger.verdict())),
        applications=tuple(sorted(applications, key=lambda application: seen[application.id])),
        inputs=tuple(ledger.inputs),
        failures=_failures(outcomes, seen),
        stuck=tuple(sorted(stuck, key=lambda entry: (-entry.seconds, entry.id))),
        delays=tuple(_delays(outcomes)),
    )


def _inputs(overviews: Sequence[Overview]) -> Iterator[Input]:
    """A file is passed over only if no share found anything in it."""
    for views in zip(*(overview.inputs for overview in overviews), strict=True):
        uses = [
            (overview.first_uses.get((view.file, label), 0), label)
            for overview, view in zip(overviews, views, strict=True)
            for label in view.checked_against
        ]
        labels = dict.fromkeys(label for _, label in sorted(uses, key=itemgetter(0)))
        yield Input(views[0].file, tuple(labels)) if labels else views[0]


def _failures(
    outcomes: Sequence[Outcome], applications: Mapping[str, Moment]
) -> tuple[Failures, ...]:
    parts, ranks = defaultdict(list), {}
    for outcome in outcomes:
        for group in outcome.result.failures:
            parts[group.kind].append(group)
            for id in group.ids:
                ranks[id] = id not in applications, id
    groups = (
        evolve(
            min(alike, key=lambda group: ranks[group.ids[0]]),
            ids=tuple(sorted((id for group in alike for id in group.ids), key=ranks.__getitem__)),
        )
        for alike in parts.values()
    )
    return tuple(sorted(groups, key=lambda group: (-len(group.ids), group.kind)))


def _delays(outcomes: Sequence[Outcome]) -> Iterator[Delay]:
    """Times come in milliseconds, so counting equal ones keeps the percentiles exact and small."""
    for stage in outcomes[0].delays:
        if counts := sum((outcome.delays[stage] for outcome in outcomes), Counter()):
            seconds = sorted(counts)
            ranks = list(accumulate(counts[took] for took in seconds))
            at = (seconds[bisect_left(ranks, ceil(ranks[-1] * p / 100))] for p in (50, 90, 99, 100))
            yield Delay(stage, ranks[-1], *at)
