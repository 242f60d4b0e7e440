"""All that decides a run. The same plan gives the same run."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import reduce
from typing import Any

import attrs
from attrs import frozen

from yarnsm.errors import YarnsmError
from yarnsm.hosting import Cluster, Scheduler
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart
from yarnsm.records import Resource
from yarnsm.simulation.faults.kinds import Fault
from yarnsm.simulation.workload import Job, Workload

_MOST_BEATS = 1_000_000

Invariant = Callable[[Cluster], object]
"""It is broken if it raises AssertionError or returns False."""


@frozen(kw_only=True)
class Plan:
    seed: int
    jobs: Mapping[str, Job]
    """By name, in order of arrival."""
    nodes: Sequence[Resource]
    faults: Mapping[Fault, int]
    """With their intensities."""
    scheduler: Callable[[], Scheduler]
    settings: Settings
    charts: Sequence[Chart[Any, Any]]
    invariants: Sequence[Invariant]
    only: Collection[str] | None = None
    """While a failure is being shrunk, the faults that are left; see `FaultInjector`."""


def settings_for(work: Workload, changes: Mapping[str, Any]) -> Settings:
    """Return Hadoop's settings, with timeouts of a few heartbeats and room for the work."""
    if unknown := changes.keys() - attrs.fields_dict(Settings).keys():
        raise YarnsmError(f"no setting is named {min(unknown)!r}")
    stock = Settings()
    beat = attrs.evolve(stock, **changes).heartbeat_interval
    if (longest := max(job.length for job in work.jobs)) > _MOST_BEATS * beat:
        raise YarnsmError(
            f"a job lasts {longest // 1000:,} s, which is more than {_MOST_BEATS:,} heartbeats of "
            f"{beat:,} ms; make the heartbeat longer"
        )
    largest = reduce(Resource.maximum, work.sizes, stock.maximum_allocation)
    ours: dict[str, Any] = {
        "master_expiry": 15 * beat,
        "node_expiry": 10 * beat,
        "allocation_expiry": 8 * beat,
        "recovery_wait": 2 * beat,
        "decommissioning_timeout_seconds": math.ceil(20 * beat / 1000),
        "global_max_attempts": max([1, *(job.max_attempts for job in work.jobs)]),
        "minimum_memory": math.gcd(stock.minimum_memory, *(size.memory for size in work.sizes)),
        "maximum_memory": largest.memory,
        "maximum_vcores": largest.vcores,
        "opportunistic_containers": any(t.opportunistic for j in work.jobs for t in j.tasks),
    }
    return Settings(**{**ours, **changes})
