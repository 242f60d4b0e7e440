"""The kinds of fault, and how intense each is in a run."""

from __future__ import annotations

from collections.abc import Collection
from enum import StrEnum
from random import Random

from yarnsm.errors import YarnsmError


class Fault(StrEnum):
    MASTER_CRASH = "master-crash"
    MASTER_HANG = "master-hang"
    TASK_CRASH = "task-crash"
    LAUNCH_FAILURE = "launch-failure"
    LOCALIZATION_FAILURE = "localization-failure"
    NODE_LOSS = "node-loss"
    NODE_UNHEALTHY = "node-unhealthy"
    NODE_RESTART = "node-restart"
    NODE_SHUTDOWN = "node-shutdown"
    DECOMMISSION = "decommission"
    PREEMPTION = "preemption"
    KILL = "kill"
    FAILED_ATTEMPT = "failed-attempt"
    MISUSE = "misuse"
    SLOW_STORE = "slow-store"
    STORE_FAILURE = "store-failure"
    RM_RESTART = "rm-restart"
    DELAY = "delay"
    DUPLICATE = "duplicate"
    LOSS = "loss"


_FEW_FAULTS, _FEW_JOBS = 4, 12
HIGH_INTENSITY = 3


def faults_named(names: str | Collection[str]) -> tuple[Fault, ...]:
    """Parse "all", "none" or names of faults, as a list or one string with commas between."""
    listed = names.split(",") if isinstance(names, str) else names
    wanted = {name.strip().lower().replace("_", "-") for name in listed} - {"", "none"}
    if unknown := wanted - {"all", *Fault}:
        raise YarnsmError(
            f"no fault is named {min(unknown)!r}; use all, none, or some of {', '.join(Fault)}"
        )
    return tuple(fault for fault in Fault if fault in wanted or "all" in wanted)


def intensities(faults: Collection[Fault], seed: int, jobs: int) -> dict[Fault, int]:
    """Return the factor by which each fault's probability is multiplied in one run."""
    if len(faults) <= _FEW_FAULTS:
        return dict.fromkeys(faults, HIGH_INTENSITY)
    # Some faults hide others, so each of many small runs goes without some.
    rng, choices = Random(f"{seed} intensities"), (0, 1, 1, 2) if jobs <= _FEW_JOBS else (1, 2)
    return {fault: rng.choice(choices) for fault in faults}
