"""Simulations from start to finish: a plan for each seed, a run of each, and their sum."""

from __future__ import annotations

import logging
import multiprocessing
import os
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from functools import partial, reduce
from pathlib import Path
from typing import Any, TextIO

from attrs import evolve

from yarnsm.engine.eventlog import is_header
from yarnsm.errors import YarnsmError
from yarnsm.hosting import FifoScheduler, Scheduler, hadoop_log
from yarnsm.machine import Chart
from yarnsm.records import Resource
from yarnsm.simulation.faults.kinds import faults_named, intensities
from yarnsm.simulation.invariants.leaks import check_for_leaks
from yarnsm.simulation.plan import Invariant, Plan, settings_for
from yarnsm.simulation.results.summary import Failure, Result, summarise
from yarnsm.simulation.results.tally import Tally
from yarnsm.simulation.shrink import Shrinker
from yarnsm.simulation.workload import Workload, generate
from yarnsm.simulation.world import World

DEFAULT_APPS, DEFAULT_NODES = 6, 3
_LIMITS = {"apps": 100_000, "nodes": 10_000, "runs": 1_000_000, "processes": 1024}
_SEEDS_A_BATCH = 8
_LONGEST_HEADER = 1 << 16

Planner = Callable[[int], Plan]


def simulate(
    scheduler: Callable[[], Scheduler] | None = None,
    *,
    seed: int = 0,
    runs: int = 1,
    apps: int | None = None,
    nodes: int | None = None,
    work: Workload | None = None,
    faults: str | Collection[str] = "all",
    invariants: Iterable[Invariant] = (),
    settings: Mapping[str, Any] | None = None,
    charts: Iterable[Chart[Any, Any]] = (),
    log: str | os.PathLike[str] | None = None,
    processes: int = 1,
) -> Result:
    """Run a cluster for each of `runs` seeds from `seed` on, and stop at the first that fails.

    `scheduler` is a class, or anything else that makes a new scheduler for each start of the
    ResourceManager. `work` stands in for the jobs and nodes that a seed would generate; `apps`
    then keeps its first jobs, and `nodes` resizes its cluster. Each of `invariants` is called with
    the scheduler's Cluster after every change. `settings` are fields of Settings to change. `log`
    is a path for the event log of a single run. `processes` share the runs, and change no result.
    """
    _check_counts(apps=apps, nodes=nodes, runs=runs, processes=processes)
    if log is not None and runs > 1:
        raise YarnsmError("a log holds one run: give the seed that you want, and no more runs")
    if scheduler is not None:
        _check_scheduler(scheduler)
    if not isinstance(work, Workload | None):
        raise YarnsmError(f"work must be a Workload, not a {type(work).__name__}")
    if not isinstance(settings, Mapping | None):
        raise YarnsmError("settings must be a dict of the fields of Settings to change")
    given = None if work is None else _resized(work, apps, nodes)
    kinds, charts, invariants = faults_named(faults), tuple(charts), tuple(invariants)
    if not all(map(callable, invariants)):
        raise YarnsmError("an invariant must be a function that takes the cluster")

    def plan_for(seed: int) -> Plan:
        load = given or generate(seed, apps or DEFAULT_APPS, nodes or DEFAULT_NODES)
        return Plan(
            seed=seed,
            jobs={f"job{number}": job for number, job in enumerate(load.jobs, start=1)},
            nodes=load.nodes,
            faults=intensities(kinds, seed, len(load.jobs)),
            scheduler=scheduler or partial(FifoScheduler, sorted({j.queue for j in load.jobs})),
            settings=settings_for(load, settings or {}),
            charts=charts,
            invariants=invariants,
        )

    plan_for(seed)  # so that a bad setting is refused here, and not in some other process
    seeds, total, failure = range(seed, seed + runs), Tally(), None
    with closing(_run_all(plan_for, seeds, processes, log)) as outcomes:
        for latest, (tally, failure) in zip(seeds, outcomes, strict=True):
            total.add(tally)
            if failure:
                seeds = range(seed, latest + 1)
                break
    return summarise(total, seeds, failure, charts)


def run_plan(plan: Plan, *, logged: bool = False) -> World:
    world = World(plan, logged=logged)
    with _quiet():
        world.run()
        check_for_leaks(world, World)
    return world


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the hosts' log, which a failing test would show for every run of shrinking."""
    level = hadoop_log.log.level
    hadoop_log.log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        hadoop_log.log.setLevel(level)


def _run_all(
    plan_for: Planner, seeds: range, processes: int, log: str | os.PathLike[str] | None
) -> Generator[tuple[Tally, Failure | None]]:
    processes = min(processes, len(seeds) // _SEEDS_A_BATCH)
    # Only a fork can hand over a scheduler or an invariant that can't be pickled.
    if processes <= 1 or "fork" not in multiprocessing.get_all_start_methods():
        yield from (_run(plan_for(seed), log) for seed in seeds)
        return
    pool = ProcessPoolExecutor(
        processes, multiprocessing.get_context("fork"), _set_planner, (plan_for,)
    )
    try:
        for seed, tally in zip(seeds, pool.map(_try, seeds, chunksize=_SEEDS_A_BATCH), strict=True):
            yield _run(plan_for(seed), None) if tally is None else (tally, None)
    finally:
        pool.shutdown(cancel_futures=True)


_planners: list[Planner] = []


def _set_planner(plan_for: Planner) -> None:
    _planners.append(plan_for)


def _try(seed: int) -> Tally | None:
    """Run one seed in a pool's process. Return None for a failure, which the parent shrinks."""
    world = run_plan(_planners[-1](seed))
    return None if world.checker.violation else world.tally


def _run(plan: Plan, log: str | os.PathLike[str] | None) -> tuple[Tally, Failure | None]:
    if log is None:
        world = run_plan(plan)
    else:
        with _open_log(Path(log)) as file:
            world = run_plan(plan, logged=True)
            file.writelines(world.logs.lines())
    return world.tally, explain(world) if world.checker.violation else None


def _open_log(path: Path) -> TextIO:
    """It replaces an earlier event log, but nothing else: a real log can't be made again."""
    if path.is_file():
        with path.open(encoding="ascii", errors="replace") as old:
            if (first := old.readline(_LONGEST_HEADER)) and not is_header(first):
                raise YarnsmError(f"{path} exists and is not an event log; choose another name")
    return path.open("w", encoding="ascii", newline="\n")


def explain(failed: World) -> Failure:
    small = Shrinker(failed, run_plan).smallest()
    violation = small.checker.violation
    assert violation is not None
    return Failure(
        seed=failed.plan.seed,
        invariant=violation.invariant,
        message=violation.message,
        jobs=len(small.plan.jobs),
        nodes=len(small.plan.nodes),
        faults=len(small.injector.injected),
        trace=small.trace.about(violation.subject, violation.host),
    )


def _check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and not 1 <= count <= _LIMITS[name]:
            raise YarnsmError(f"{name} must be from 1 to {_LIMITS[name]:,}, not {count:,}")


def _check_scheduler(make: Callable[[], Scheduler]) -> None:
    name = getattr(make, "__name__", type(make).__name__)
    if not callable(make):
        raise YarnsmError(
            f"give a scheduler's class, not a {name}: each ResourceManager needs a new scheduler"
        )
    try:
        made = make()
    except Exception as error:
        raise YarnsmError(f"can't make a scheduler by calling {name}(): {error}") from error
    for method in ("schedule", "queue_name", "admit", "review", "headroom"):
        if not hasattr(made, method):
            raise YarnsmError(f"{name}() has no {method}(); subclass yarnsm.hosting.Scheduler")


def _resized(work: Workload, apps: int | None, nodes: int | None) -> Workload:
    if not work.jobs or not work.nodes:
        raise YarnsmError("a workload needs at least one job and one node")
    jobs = sorted(work.jobs, key=lambda job: job.arrival)[:apps]
    sizes = [work.nodes[index % len(work.nodes)] for index in range(nodes or len(work.nodes))]
    work = evolve(work, jobs=jobs, nodes=sizes)
    for size in sorted(work.sizes, key=str):
        if not any(size.fits_in(node) for node in set(sizes)):
            largest = reduce(Resource.maximum, sizes)
            raise YarnsmError(f"a container of {size} fits no node; they have at most {largest}")
    return work
