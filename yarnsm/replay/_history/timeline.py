"""Several entities' histories, from several files, as one sequence of steps."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain, pairwise, zip_longest

from attrs import evolve

from yarnsm.replay._check.lives import Life
from yarnsm.replay._history.history import History
from yarnsm.replay._records import Detail, Kind
from yarnsm.replay._rules import release_rules
from yarnsm.replay._times import parse_time
from yarnsm.replay.result import Step

_TOLERANCE = timedelta(seconds=2)


def timeline(history: History, lives: Iterable[Life]) -> tuple[Step, ...]:
    """Return some lives' steps. Files are merged by time, allowing for `clock_errors`.

    A DEBUG log names the event of each step, and adds those that changed no state.
    """
    entities = defaultdict(list)
    for life in lives:
        for step in _steps(life, history):
            entities[step.file, step.machine, step.id].append(step)
    files: dict[str, list[Step]] = defaultdict(list)
    for (file, machine, id), steps in entities.items():
        events = [
            d for d in history.details(id, Kind.EVENT) if d.file == file and _is_of(machine, d)
        ]
        files[file] += _with_events(steps, events) if events else steps
    names = sorted(files, key=lambda file: history.cluster.files[file].rank)
    ordered = (sorted(files[name], key=lambda step: step.line) for name in names)
    errors = clock_errors(chain.from_iterable(files.values()))

    def true_time(step: Step) -> timedelta:
        return (step.time or datetime.min) - datetime.min - errors.get(step.file, timedelta())

    return tuple(heapq.merge(*ordered, key=true_time))


def clock_errors(steps: Iterable[Step]) -> dict[str, timedelta]:
    """Return by how much, at least, each NodeManager's clock leads the ResourceManager's.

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


def _steps(life: Life, history: History) -> Iterator[Step]:
    steps = [step for step in life.steps if step.source]
    times = [parse_time(step.stamp) for step in steps]
    said = {call[:2]: call.get("said") for call in history.details(history.id, Kind.JOB_CALL)}
    for step, time, left in zip_longest(steps, times, times[1:]):
        yield Step(
            time=time,
            machine=step.machine,
            id=step.id,
            source=step.source,
            target=step.target,
            event=said.get(step[:2], step.event),
            seconds=max(0.0, (left - time).total_seconds()) if time and left else None,
            file=step.file,
            line=step.line,
        )


def _is_of(machine: str, event: Detail) -> bool:
    return event.get("event") in release_rules(machine, None).table.events


def _with_events(steps: list[Step], events: list[Detail]) -> Iterator[Step]:
    """Yield the steps with their DEBUG events, and a step for each event that changed nothing."""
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
