"""Several entities' histories, from several files, as one sequence of steps."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import zip_longest

from yarnsm.replay.records import History
from yarnsm.replay.result import Step
from yarnsm.replay.times import parse_time


def timeline(histories: Iterable[History]) -> tuple[Step, ...]:
    """Files are merged by time. Within a file its own order is the truth, whatever its clock."""
    by_file = defaultdict(list)
    for history in histories:
        for step in _steps(history):
            by_file[step.file].append(step)
    files = (sorted(steps, key=lambda step: step.line) for steps in by_file.values())
    return tuple(heapq.merge(*files, key=lambda step: step.time or datetime.min))


def _steps(history: History) -> Iterator[Step]:
    times = [parse_time(step.stamp) for step in history.steps]
    for step, time, left in zip_longest(history.steps, times, times[1:]):
        yield Step(
            time=time,
            machine=step.machine,
            id=step.id,
            source=step.source,
            target=step.target,
            event=step.event,
            seconds=max(0.0, (left - time).total_seconds()) if time and left else None,
            file=step.file,
            line=step.line,
        )
