"""A workload taken from a real ResourceManager's log."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import reduce

from attrs import define, field

from yarnsm.errors import YarnsmError
from yarnsm.records import ApplicationAttemptId, ApplicationId, ContainerId, Resource
from yarnsm.replay._sources import UnreadableError, discover
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.options import Options
from yarnsm.replay.run import read_logs
from yarnsm.replay.times import parse_time
from yarnsm.simulation.workload import NODE_SIZE, SMALLEST, Job, Task, Workload

Paths = Sequence[str | os.PathLike[str]]

# The brackets around a size may have been escaped by whoever shipped the log.
_SIZE = r"\S{1,6}?memory:(-?\d{1,12}), vCores:(-?\d{1,9})"
_CONTAINER = r"(container_(?:e\d+_)?\d+_\d+_\d+_\d+)"
_CONTAINER_SIZES = (
    re.compile(rf"container {_CONTAINER} of capacity {_SIZE}"),
    re.compile(rf"CONTAINERID={_CONTAINER}\S{{0,2}}\s*RESOURCE={_SIZE}"),
    re.compile(rf"ContainerId: {_CONTAINER}, .{{0,600}}?Resource: {_SIZE}"),
)
_REGISTERED = re.compile(rf"from node ([^\s(]{{1,255}})\(.{{0,60}}? with capability: {_SIZE}")
_OCCUPIED = re.compile(
    rf"on host (\S{{1,255}}):\d+, which has \d+ containers, {_SIZE}.{{0,200}}? used and {_SIZE}"
)
_ENDED = frozenset({"COMPLETED", "KILLED", "RELEASED", "EXPIRED", "FINISHED", "FAILED"})
_MILLISECOND = timedelta(milliseconds=1)

Timeline = dict[str, int]
"""When an entity first entered each state."""


@define
class _Recorded:
    app: Timeline = field(factory=dict)
    attempts: dict[ApplicationAttemptId, Timeline] = field(factory=dict)
    containers: dict[ContainerId, Timeline] = field(factory=dict)


def read_workload(*paths: str | os.PathLike[str]) -> Workload:
    """The applications and nodes in some logs, in any form that `replay` reads from files.

    A log does not say when a container was asked for, so each task is asked for as long after its
    master's start as it was allocated. What had to be assumed is in the workload's `notes`.
    """
    if "-" in paths:
        raise YarnsmError("a workload is read twice, so it can't come from standard input")
    ledger = read_logs(paths, Options(keep=lambda id: True))
    notes = [str(finding) for finding in ledger.result().findings if finding.kind == "damaged-file"]
    recorded = _gather(ledger)
    if not recorded:
        raise YarnsmError(
            "no application is submitted or runs in these logs, with a time that can be read; "
            "a workload needs the ResourceManager's log"
        )
    sizes, hosts = _read_sizes(paths, notes)
    start = min(_arrival(each) for each in recorded.values())
    in_order = sorted(recorded.items(), key=lambda item: (_arrival(item[1]), item[0]))
    jobs = [_job(each, start, sizes, _owner(ledger, id)) for id, each in in_order]
    used = [id for each in recorded.values() for id, was in each.containers.items() if _ran(was)]
    if unsized := sum(id not in sizes for id in used):
        notes.append(f"{unsized} of {len(used)} containers have no size, and get {SMALLEST}")
    nodes = list(hosts.values())
    largest = reduce(Resource.maximum, Workload(jobs).sizes, SMALLEST)
    if not any(largest.fits_in(node) for node in nodes):
        nodes = [NODE_SIZE.maximum(largest * 2)] * (len(nodes) or len(Workload(jobs).nodes))
        notes.append(f"no node that could hold this work has a size, so nodes get {nodes[0]}")
    return Workload(jobs, nodes, notes)


def _gather(ledger: Ledger) -> dict[ApplicationId, _Recorded]:
    found: dict[ApplicationId, _Recorded] = defaultdict(_Recorded)
    for id, lives in ledger.histories.items():
        for step in (step for life in lives for step in life.steps):
            recovered_ending = step.source == "NEW" and step.target in _ENDED
            if recovered_ending or (time := parse_time(step.stamp)) is None:
                continue
            with suppress(YarnsmError, ValueError):  # another scheduler's ids
                timeline = _timeline(found, step.machine, id)
                timeline.setdefault(step.target, (time - datetime.min) // _MILLISECOND)
    return dict(found)


def _timeline(found: dict[ApplicationId, _Recorded], machine: str, id: str) -> Timeline:
    match machine:
        case "app":
            return found[ApplicationId.parse(id)].app
        case "attempt":
            attempt = ApplicationAttemptId.parse(id)
            return found[attempt.application_id].attempts.setdefault(attempt, {})
        case "container":
            container = ContainerId.parse(id)
            return found[container.application_id].containers.setdefault(container, {})
    return {}


def _times(recorded: _Recorded) -> Iterator[int]:
    for timeline in (recorded.app, *recorded.attempts.values(), *recorded.containers.values()):
        yield from timeline.values()


def _arrival(recorded: _Recorded) -> int:
    return min(_times(recorded))


def _ran(container: Timeline) -> bool:
    return "RUNNING" in container or "COMPLETED" in container


def _job(
    recorded: _Recorded, start: int, sizes: dict[ContainerId, Resource], owner: dict[str, str]
) -> Job:
    """All attempts' tasks count as one job's. What has not ended runs to its last line."""
    last = max(_times(recorded))
    registrations = (each["RUNNING"] for each in recorded.attempts.values() if "RUNNING" in each)
    began = min(registrations, default=_arrival(recorded))
    unmanaged = any("LAUNCHED_UNMANAGED_SAVING" in each for each in recorded.attempts.values())
    masters = [] if unmanaged else list(_masters(recorded))
    tasks = []
    for id, was in sorted(recorded.containers.items()):
        if _ran(was) and id not in masters:
            end = min((was[state] for state in _ENDED & was.keys()), default=last)
            since = was.get("ACQUIRED", was.get("RUNNING", began))
            after = max(was.get("ALLOCATED", began) - began, 0)
            size, released = sizes.get(id, SMALLEST), "RELEASED" in was
            tasks.append(Task(max(end - since, 0), size, after, released=released))
    master = next((sizes[id] for id in masters if id in sizes), SMALLEST)
    endings = (
        each.get("FINAL_SAVING", each.get("FINISHING")) for each in recorded.attempts.values()
    )
    ended = max(filter(None, endings), default=last if tasks else began)
    return Job(
        _arrival(recorded) - start,
        tasks,
        None if unmanaged else master,
        duration=max(ended - began, 0) if "RUNNING" in recorded.app or tasks else 0,
        user=owner.get("user", "user"),
        queue=owner.get("queue", "default"),
    )


def _masters(recorded: _Recorded) -> Iterator[ContainerId]:
    """An attempt's first container; where the log starts too late to tell, its number 1."""
    seen: set[ApplicationAttemptId] = set()
    for id, was in sorted(recorded.containers.items()):
        if id.attempt_id not in seen and was.keys() != {"RESERVED"}:
            seen.add(id.attempt_id)
            if "SCHEDULED" in recorded.attempts.get(id.attempt_id, ()) or id.id % 2**40 == 1:
                yield id


def _owner(ledger: Ledger, id: ApplicationId) -> dict[str, str]:
    details = ledger.details.get(str(id), ())
    return {name: value for each in details for name, value in each.fields if value}


def _read_sizes(
    paths: Paths, notes: list[str]
) -> tuple[dict[ContainerId, Resource], dict[str, Resource]]:
    containers: dict[ContainerId, Resource] = {}
    hosts: dict[str, Resource] = {}
    most_vcores = 0
    for text in _texts(paths):
        for pattern in _CONTAINER_SIZES:
            for id, memory, vcores in pattern.findall(text):
                if int(memory) > 0:
                    size = Resource(int(memory), max(int(vcores), 1))
                    containers.setdefault(ContainerId.parse(id), size)
        for host, *amounts in _OCCUPIED.findall(text):
            used_memory, used_vcores, free_memory, free_vcores = map(int, amounts)
            hosts.setdefault(host, Resource(used_memory + free_memory, used_vcores + free_vcores))
            if free_vcores < 0:
                most_vcores = max(most_vcores, used_vcores)
        for host, memory, vcores in _REGISTERED.findall(text):
            hosts[host] = Resource(int(memory), int(vcores))
    if most_vcores:  # as the CapacityScheduler does by default
        hosts = {host: size.maximum(Resource(0, most_vcores)) for host, size in hosts.items()}
        notes.append(f"the real scheduler overbooked vcores, so nodes get at least {most_vcores}")
    return containers, {host: size for host, size in hosts.items() if SMALLEST.fits_in(size)}


def _texts(paths: Paths) -> Iterable[str]:
    def reported_already(name: str, reason: str) -> None:
        pass

    with discover(paths, reported_already, reported_already) as sources:
        for source in sources:
            with suppress(UnreadableError):
                yield from (block.decode(errors="replace") for block in source.blocks())
