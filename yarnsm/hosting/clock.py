"""Time, in milliseconds."""

from __future__ import annotations

import time
from operator import index
from typing import Protocol


class Clock(Protocol):
    def now(self) -> int:
        """Since 1970, for reports. It may jump."""

    def monotonic(self) -> int:
        """Since any moment, for timers. It never jumps."""


class SystemClock:
    def now(self) -> int:
        return time.time_ns() // 1_000_000

    def monotonic(self) -> int:
        return time.monotonic_ns() // 1_000_000


class VirtualClock:
    """Moves only when told to. Timers that come due fire at their owner's next call or `tick`."""

    def __init__(self, now: int = 1_700_000_000_000) -> None:
        self._origin = index(now)
        self._elapsed = 0

    def now(self) -> int:
        return self._origin + self._elapsed

    def monotonic(self) -> int:
        return self._elapsed

    def advance(self, milliseconds: int) -> None:
        if milliseconds < 0:
            raise ValueError("time only goes forward; to set the wall clock back, use jump()")
        self._elapsed += index(milliseconds)

    def jump(self, milliseconds: int) -> None:
        """Step the wall clock either way, as NTP might, with no time passing."""
        self._origin += index(milliseconds)
