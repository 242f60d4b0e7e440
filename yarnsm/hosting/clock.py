"""Clocks, real and virtual, in milliseconds."""

from __future__ import annotations

import time
from operator import index
from typing import Protocol


class Clock(Protocol):
    """A source of time for a host, in milliseconds."""

    def now(self) -> int:
        """Return the time since 1970, for reports. It may jump."""

    def monotonic(self) -> int:
        """Return the time since some fixed moment, for timers. It never jumps."""


class SystemClock:
    """The operating system's clock."""

    def now(self) -> int:
        """Return the milliseconds since 1970."""
        return time.time_ns() // 1_000_000

    def monotonic(self) -> int:
        """Return the milliseconds on the system's monotonic clock."""
        return time.monotonic_ns() // 1_000_000


class VirtualClock:
    """A clock that moves only when told to. Due timers fire at their host's next call or `tick`."""

    def __init__(self, now: int = 1_700_000_000_000) -> None:
        self._origin = index(now)
        self._elapsed = 0

    def now(self) -> int:
        """Return the virtual time, in milliseconds since 1970."""
        return self._origin + self._elapsed

    def monotonic(self) -> int:
        """Return the milliseconds by which it has been advanced."""
        return self._elapsed

    def advance(self, milliseconds: int) -> None:
        """Let this much time pass."""
        if milliseconds < 0:
            raise ValueError("time only goes forward; to set the wall clock back, use jump()")
        self._elapsed += index(milliseconds)

    def jump(self, milliseconds: int) -> None:
        """Step the wall clock either way, as NTP might, with no time passing."""
        self._origin += index(milliseconds)
