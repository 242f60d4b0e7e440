"""What a simulation gives back. Times are in milliseconds."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from attrs import frozen

from yarnsm.lifecycles import CHARTS
from yarnsm.machine import ArcKind, Chart
from yarnsm.simulation.results.tally import Tally

_COVERED = ("app", "attempt", "container", "node")


class BrokenInvariantError(AssertionError):
    """A run broke an invariant. It is an AssertionError, so a test reports it as a failure."""


@frozen(kw_only=True)
class Failure:
    """A broken invariant. All but `seed` describe the smallest run that fails in the same way."""

    seed: int
    invariant: str
    message: str
    jobs: int
    nodes: int
    faults: int
    trace: tuple[str, ...]
    """Its faults, among the last steps of what the message names."""

    def __str__(self) -> str:
        sizes = (
            counted(self.jobs, "job"),
            counted(self.nodes, "node"),
            counted(self.faults, "fault"),
        )
        return "\n".join(
            [
                f"seed {self.seed} breaks the invariant: {self.invariant}",
                f"  {self.message}",
                "Shrunk to {}, {} and {}; times in seconds:".format(*sizes),
                *self.trace,
            ]
        )


@frozen
class Spread:
    """The count, median, 95th percentile and maximum of some durations."""

    count: int
    median: int
    p95: int
    longest: int

    @classmethod
    def of(cls, times: Iterable[int]) -> Self:
        """Summarise these durations. With none, every figure is 0."""
        ranked = sorted(times)
        marks = (ranked[math.ceil(len(ranked) * q) - 1] if ranked else 0 for q in (0.5, 0.95, 1))
        return cls(len(ranked), *marks)


@frozen(kw_only=True)
class Result:
    """What `simulate` returns: any failure, and figures over all the runs that were made."""

    seeds: range
    """Those that were run. A failure is the last."""
    failure: Failure | None
    outcomes: Mapping[str, int]
    """How many applications SUCCEEDED, FAILED or were KILLED."""
    master_wait: Spread
    """From a job's arrival until its first master has a container."""
    task_wait: Spread
    """From a master's wanting a container until it has one."""
    turnaround: Spread
    utilisation: Mapping[str, float]
    """The share of each resource that guaranteed containers held, while there was any job."""
    faults: Mapping[str, int]
    races: Mapping[str, int]
    """The invalid events that were met and that Hadoop has too, as "machine STATE EVENT"."""
    reached: tuple[str, ...]
    unreached: tuple[str, ...]
    """With `reached`, the rows of app, attempt, container and node that change the state."""

    def check(self) -> None:
        """Raise BrokenInvariantError, with the seed and the trace, if there was a failure."""
        __tracebackhide__ = True
        if self.failure:
            raise BrokenInvariantError(str(self.failure))


def summarise(
    tally: Tally, seeds: range, failure: Failure | None, charts: Sequence[Chart[Any, Any]]
) -> Result:
    running = {**CHARTS, **{chart.name: chart for chart in charts}}
    rows = {row: hit for name in _COVERED for row, hit in _rows(running[name], tally)}
    return Result(
        seeds=seeds,
        failure=failure,
        outcomes=dict(sorted(tally.outcomes.items())),
        master_wait=Spread.of(tally.master_waits),
        task_wait=Spread.of(tally.task_waits),
        turnaround=Spread.of(tally.turnarounds),
        utilisation={name: tally.used[name] / n for name, n in sorted(tally.offered.items()) if n},
        faults=dict(sorted(tally.faults.items())),
        races=dict(sorted(tally.races.items())),
        reached=tuple(row for row, hit in rows.items() if hit),
        unreached=tuple(row for row, hit in rows.items() if not hit),
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _rows(chart: Chart[Any, Any], tally: Tally) -> Iterable[tuple[str, bool]]:
    taken = {*tally.moves, *(move[:-1] for move in tally.moves)}
    for state, rows in chart.rows.items():
        for row in rows:
            if row.target in (None, state) or row.kind is ArcKind.NEVER:
                continue
            for event in row.events:
                move = chart.name, state, event.name, row.target
                guard = f" when {row.guard_name}" if row.guard else ""
                text = f"{chart.name} {state} -> {row.target} on {event.name}{guard}"
                yield text, ((*move, row.then) if row.then else move) in taken
