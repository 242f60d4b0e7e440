"""Where faults strike.

There is no stream of random numbers. Each chance has a name, such as "kill when job2 enters
ACCEPTED #1", and its outcome is a hash of that name and the seed. So taking one fault or one job
out of a run leaves the others where they were, which is what lets a failure shrink.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from enum import StrEnum
from hashlib import blake2b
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
FIERCE = 3


def faults_named(names: str | Collection[str]) -> tuple[Fault, ...]:
    """From "all", "none", or names, which may stand in one string with commas between."""
    listed = names.split(",") if isinstance(names, str) else names
    wanted = {name.strip().lower().replace("_", "-") for name in listed} - {"", "none"}
    if unknown := wanted - {"all", *Fault}:
        raise YarnsmError(
            f"no fault is named {min(unknown)!r}; use all, none, or some of {', '.join(Fault)}"
        )
    return tuple(fault for fault in Fault if fault in wanted or "all" in wanted)


def intensities(faults: Collection[Fault], seed: int, jobs: int) -> dict[Fault, int]:
    """By how much each fault's chances are multiplied in one run."""
    if len(faults) <= _FEW_FAULTS:
        return dict.fromkeys(faults, FIERCE)
    # Some faults hide others, so each of many small runs goes without some.
    luck, choices = Random(f"{seed} intensities"), (0, 1, 1, 2) if jobs <= _FEW_JOBS else (1, 2)
    return {fault: luck.choice(choices) for fault in faults}


class Dice:
    """With `only`, exactly the chances of those names come up."""

    def __init__(
        self, seed: int, intensity: Mapping[Fault, int], only: Collection[str] | None
    ) -> None:
        self._seed, self._intensity = seed, intensity
        self._only = None if only is None else frozenset(only)
        self._rolls: Counter[tuple[Fault, str]] = Counter()
        self.resting = False
        self.struck: dict[str, Fault] = {}

    def allows(self, fault: Fault) -> bool:
        return bool(self._intensity.get(fault))

    def roll(self, fault: Fault, place: str, chance: float) -> Random | None:
        """If the fault strikes here, a source of its details."""
        if self.resting or not (intensity := self._intensity.get(fault)):
            return None
        self._rolls[fault, place] += 1
        name = f"{fault} {place} #{self._rolls[fault, place]}"
        if self._only is not None and name not in self._only:
            return None
        digest = blake2b(f"{self._seed} {name}".encode(), digest_size=8).digest()
        if self._only is None and int.from_bytes(digest) >= chance * intensity * 2**64:
            return None
        self.struck[name] = fault
        return Random(digest)
