"""Seeded configurations of the CapacityScheduler, and a run of the simulator on each."""

from random import Random

from attrs import evolve

from yarnsm.hosting import CapacityScheduler
from yarnsm.simulation import simulate
from yarnsm.simulation.run import generator
from yarnsm.simulation.schedulers import setup_of

PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption."
SPLITS = [(50, 50), (30, 70), (25, 25, 50), (40, 60)]
APPS, NODES = 10, 3


def configuration(seed):
    rng = Random(f"{seed} configuration")
    keys = {
        "resource-calculator": rng.choice(["Default", "Dominant"]) + "ResourceCalculator",
        "maximum-am-resource-percent": rng.choice([0.1, 0.2, 0.3]),
        "per-node-heartbeat.maximum-offswitch-assignments": rng.choice([1, 4]),
        "yarn.resourcemanager.placement-constraints.handler": rng.choice(
            ["scheduler", "scheduler", "placement-processor"]
        ),
    }
    if rng.random() < 0.6:
        keys["yarn.resourcemanager.scheduler.monitor.enable"] = "true"
        keys[PREEMPTION + "monitoring_interval"] = 500
        keys[PREEMPTION + "max_wait_before_kill"] = rng.choice([0, 1000])
        keys[PREEMPTION + "total_preemption_per_round"] = 0.5
        keys[PREEMPTION + "natural_termination_factor"] = 1
    return keys | dict(_children("root", rng))


def _children(parent, rng):
    split, by_weight = rng.choice(SPLITS), rng.random() < 0.3
    names = "abc"[: len(split)]
    yield f"{parent}.queues", ",".join(names)
    for name, share in zip(names, split, strict=True):
        path = f"{parent}.{name}"
        yield f"{path}.capacity", f"{share}w" if by_weight else share
        yield f"{path}.maximum-capacity", rng.choice([100, max(share, 60), max(share, 50)])
        if parent == "root" and share >= 50 and rng.random() < 0.7:
            yield from _children(path, rng)
            continue
        yield f"{path}.user-limit-factor", rng.choice([1, 2, 10])
        yield f"{path}.minimum-user-limit-percent", rng.choice([100, 50, 25])
        yield f"{path}.ordering-policy", rng.choice(["fifo", "fair"])
        if share >= 40 and rng.random() < 0.6:
            yield f"{path}.reservable", "true"


def run(seed):
    scheduler = CapacityScheduler(configuration(seed))
    work = generator([setup_of(scheduler)], APPS, NODES)(seed)
    return simulate(scheduler, seed=seed, work=_crowded(work) if seed % 2 else work)


def _crowded(work):
    """Twice the tasks, twice as long, so that queues meet their limits and are preempted."""
    jobs = (
        evolve(job, tasks=[evolve(task, duration=2 * task.duration) for task in job.tasks] * 2)
        for job in work.jobs
    )
    return evolve(work, jobs=jobs)
