"""Several entities' histories, from several files, as one sequence of steps."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise, zip_longest

from attrs import evolve

from yarnsm.replay.records import Detail, History
from yarnsm.replay.result import Step
from yarnsm.replay.rules import release_rules
from yarnsm.replay.times import parse_time


def timeline(
    histories: Iterable[History], details: Mapping[str, Sequence[Detail]] | None = None
) -> tuple[Step, ...]:
    """Files are merged by time. Within a file its own order is the truth, whatever its clock.

    The `details` of a DEBUG log name the event of each step, and add those that changed no state.
    """
    entities = defaultdict(list)
    for history in histories:
        for step in _steps(history):
            entities[step.file, step.machine, step.id].append(step)
    files: dict[str, list[Step]] = defaultdict(list)
    for (file, machine, id), steps in entities.items():
        told = details.get(id, ()) if details else ()
        events = [d for d in told if d.kind == "event" and d.file == file and _is_of(machine, d)]
        files[file] += _with_events(steps, events) if events else steps
    ordered = (sorted(steps, key=lambda step: step.line) for steps in files.values())
    return tuple(heapq.merge(*ordered, key=lambda step: step.time or datetime.min))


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


def _is_of(machine: str, event: Detail) -> bool:
    return event.get("event") in release_rules(machine, None).table.events


def _with_events(steps: list[Step], events: list[Detail]) -> Iterator[Step]:
    """An event is logged before it is handled, so one with no step after it changed nothing."""
    lines: list[Step | Detail] = [*steps, *events]
    lines.sort(key=lambda entry: entry.line)
    state, event = steps[0].source, None
    for entry, following in pairwise([*lines, None]):
        if isinstance(entry, Step):
            yield evolve(entry, event=entry.event or event)
            state, event = entry.target, None
        elif entry and isinstance(following, Step):
            event = entry.get("event")
        elif entry:
            still = evolve(steps[0], source=state, target=state, seconds=None, line=entry.line)
            yield evolve(still, time=parse_time(entry.stamp), event=entry.get("event"))
