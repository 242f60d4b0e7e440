"""Virtual time: what is to happen, in order. Nothing in a simulation happens any other way."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from itertools import count

from yarnsm.hosting import VirtualClock

Action = Callable[..., object]


class Agenda:
    def __init__(self) -> None:
        self.clock = VirtualClock()
        self.now = 0
        self.actions_taken = 0
        self._heap: list[tuple[int, int, Action, tuple[object, ...]]] = []
        self._order = count()
        self._routines = 0

    def after(self, delay: int, action: Action, *arguments: object) -> None:
        heapq.heappush(self._heap, (self.now + delay, next(self._order), action, arguments))

    def every(self, period: int, first: int, action: Action) -> None:
        def repeat() -> None:
            self.after(period, repeat)
            action()

        self._routines += 1
        self.after(first, repeat)

    @property
    def only_routine_is_left(self) -> bool:
        return len(self._heap) == self._routines

    def take_next(self) -> None:
        due, _, action, arguments = heapq.heappop(self._heap)
        self.clock.advance(due - self.now)
        self.now = due
        self.actions_taken += 1
        action(*arguments)


class Lane:
    """One thread's work: however long each piece takes, none overtakes an earlier one."""

    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda
        self._busy_until = 0

    def after(self, delay: int, action: Action, *arguments: object) -> None:
        self._busy_until = max(self._busy_until, self._agenda.now + delay)
        self._agenda.after(self._busy_until - self._agenda.now, action, *arguments)
