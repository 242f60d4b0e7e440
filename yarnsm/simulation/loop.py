"""The event loop that runs every action of a simulation, in order of virtual time."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from itertools import count

from yarnsm.hosting import VirtualClock

Action = Callable[..., object]


class EventLoop:
    def __init__(self) -> None:
        self.clock = VirtualClock()
        self.now = 0
        self.actions_taken = 0
        self._heap: list[tuple[int, int, Action, tuple[object, ...]]] = []
        self._order = count()
        self._periodic_actions = 0

    def after(self, delay: int, action: Action, *arguments: object) -> None:
        heapq.heappush(self._heap, (self.now + delay, next(self._order), action, arguments))

    def every(self, period: int, first: int, action: Action) -> None:
        def repeat() -> None:
            self.after(period, repeat)
            action()

        self._periodic_actions += 1
        self.after(first, repeat)

    @property
    def only_periodic_actions_left(self) -> bool:
        return len(self._heap) == self._periodic_actions

    def run_next(self) -> None:
        due, _, action, arguments = heapq.heappop(self._heap)
        self.clock.advance(due - self.now)
        self.now = due
        self.actions_taken += 1
        action(*arguments)


class Lane:
    """A simulated thread, whose actions run in the order given, whatever their delays."""

    def __init__(self, loop: EventLoop) -> None:
        self._loop = loop
        self._busy_until = 0

    def after(self, delay: int, action: Action, *arguments: object) -> None:
        self._busy_until = max(self._busy_until, self._loop.now + delay)
        self._loop.after(self._busy_until - self._loop.now, action, *arguments)
