"""Decide, from the seed, where faults are injected.

There is no stream of random numbers. Each chance has a name, such as "kill when job2 enters
ACCEPTED #1", and its outcome is a hash of that name and the seed. So taking one fault or one job
out of a run leaves the others where they were, which is what lets a failure shrink.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from hashlib import blake2b
from random import Random

from yarnsm.simulation.faults.kinds import Fault


class FaultInjector:
    """Decides each chance of a fault. With `only`, it injects exactly the faults so named."""

    def __init__(
        self, seed: int, intensity: Mapping[Fault, int], only: Collection[str] | None
    ) -> None:
        self._seed, self._intensity = seed, intensity
        self._only = None if only is None else frozenset(only)
        self._draws: Counter[tuple[Fault, str]] = Counter()
        self.paused = False
        self.injected: dict[str, Fault] = {}

    def allows(self, fault: Fault) -> bool:
        return bool(self._intensity.get(fault))

    def draw(self, fault: Fault, place: str, chance: float) -> Random | None:
        """Return a random source for the fault's details if it is injected here, or else None."""
        if self.paused or not (intensity := self._intensity.get(fault)):
            return None
        self._draws[fault, place] += 1
        name = f"{fault} {place} #{self._draws[fault, place]}"
        if self._only is not None and name not in self._only:
            return None
        digest = blake2b(f"{self._seed} {name}".encode(), digest_size=8).digest()
        if self._only is None and int.from_bytes(digest) >= chance * intensity * 2**64:
            return None
        self.injected[name] = fault
        return Random(digest)
