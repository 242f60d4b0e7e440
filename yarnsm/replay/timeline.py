"""Several entities' histories, from several files, as one sequence of steps."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import chain, pairwise, zip_longest

from attrs import evolve

from yarnsm.replay.records import Detail, History
from yarnsm.replay.result import Step
from yarnsm.replay.rules import release_rules
from yarnsm.replay.times import parse_time

_TOLERANCE = timedelta(seconds=2)


def timeline(
    histories: Iterable[History], details: Mapping[str, Sequence[Detail]] | None = None
) -> tuple[Step, ...]:
    """Files are merged by time, allowing for `clock_errors`. Each keeps its own order.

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
    errors = clock_errors(chain.from_iterable(files.values()))

    def true_time(step: Step) -> timedelta:
        return (step.time or datetime.min) - datetime.min - errors.get(step.file, timedelta())

    return tuple(heapq.merge(*ordered, key=true_time))


def clock_errors(steps: Iterable[Step]) -> dict[str, timedelta]:
    """How far each NodeManager's clock must at least be ahead of the ResourceManager's.

    A container starts on its node after it is acquired, and before it is known to be running.
    """
    bounds, starts = {}, []
    for step in steps:
        if step.time and step.machine == "container":
            bounds[step.id, step.target] = step.time, step.file
        elif step.time and (step.machine, step.source) == ("nm-container", "NEW"):
            starts.append((step, step.time))
    errors: dict[str, timedelta] = {}
    seen = set()
    for step, time in starts:
        if step.id in seen:
            continue  # a restart takes a container through NEW again
        seen.add(step.id)
        earliest, file = bounds.get((step.id, "ACQUIRED"), (time, None))
        latest, _ = bounds.get((step.id, "RUNNING"), (time, None))
        error = time - earliest if time < earliest else max(time - latest, timedelta())
        if file not in (None, step.file) and abs(error) > abs(errors.get(step.file, _TOLERANCE)):
            errors[step.file] = error
    return errors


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
