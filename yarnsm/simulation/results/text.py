"""A simulation's result as text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping

from yarnsm.simulation.results.summary import Result, Spread, counted

_LABEL, _WIDTH = 20, 100


def as_text(result: Result, *, coverage: bool) -> Iterator[str]:
    """Yield the lines of a result. With `coverage`, list the rows that were never reached."""
    seeds, reached = result.seeds, len(result.reached)
    rows = reached + len(result.unreached)
    yield from _entry("runs", f"{len(seeds):,}, {_seeds(seeds)}")
    yield from _entry("applications", _counts(result.outcomes))
    yield from _entry("wait for a master", _spread(result.master_wait))
    yield from _entry("wait for a task", _spread(result.task_wait))
    yield from _entry("turnaround", _spread(result.turnaround))
    shares = (f"{share:.0%} of {name}" for name, share in result.utilisation.items())
    yield from _entry("utilisation", ", ".join(shares) or "none")
    yield from _entry("faults", _counts(result.faults))
    for index, (race, count) in enumerate(result.races.items()):
        machine, state, event = race.split()
        label = "" if index else "Hadoop's own races"
        yield from _entry(label, f"{count:,} {machine} {event} in {state}")
    yield from _entry("rows reached", f"{reached} of {rows} ({reached / rows:.1%})")
    for index, row in enumerate(result.unreached if coverage else ()):
        yield f"{'' if index else 'never reached':{_LABEL}}{row}"
    yield ""
    if result.failure:
        yield from str(result.failure).split("\n")
    else:
        yield f"No invariant was broken in {counted(len(seeds), 'run')}."


def _entry(label: str, text: str) -> list[str]:
    first, rest = label.ljust(_LABEL), " " * _LABEL
    lines = textwrap.wrap(
        text, _WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in lines]


def _seeds(seeds: range) -> str:
    return f"with seed {seeds[0]}" if len(seeds) == 1 else f"with seeds {seeds[0]} to {seeds[-1]}"


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,}\N{NO-BREAK SPACE}{name}" for name, n in counts.items()) or "none"


def _spread(times: Spread) -> str:
    if not times.count:
        return "none"
    median, p95, longest = (f"{t / 1000:,.1f} s" for t in (times.median, times.p95, times.longest))
    return f"median {median}, 95th percentile {p95}, longest {longest}"
