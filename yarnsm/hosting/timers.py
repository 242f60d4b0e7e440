"""Deadlines by key, at a cost that does not grow with how many there are or how often they move."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from yarnsm.lifecycles.effects import StartTimer, StopTimer
from yarnsm.records.base import EMPTY

_SPARE_ENTRIES = 64


class Alarm(NamedTuple):
    """A timer of the host's own, which calls a function."""

    id: Hashable
    timer: str
    after: int
    call: Callable[[], object]


T = TypeVar("T", bound=StartTimer | Alarm)


class Timers(Generic[T]):
    """Running timers, each known by its name and its id."""

    def __init__(self) -> None:
        # Each timer's deadline, its place among equals in the heap, and itself.
        self._live: defaultdict[str, dict[Hashable, tuple[int, int, T]]] = defaultdict(dict)
        # An entry for each live timer, no later than it is due. A timer that is put off or stopped
        # leaves its entry, which is corrected when it comes to the top.
        self._heap: list[tuple[int, int, T]] = []
        self._stale = self._latest_due = 0
        self._places = count()

    def __len__(self) -> int:
        return len(self._heap) - self._stale

    def __contains__(self, key: tuple[str, Hashable]) -> bool:
        return key[1] in self._live.get(key[0], ())

    def start(self, timer: T, now: int) -> None:
        if (due := now + timer.after) != self._latest_due:
            self._latest_due = due  # so that timers which start together share one number
        named, due = self._live[timer.timer], self._latest_due
        previous = named.get(timer.id)
        if previous and previous[0] <= due:
            named[timer.id] = due, previous[1], timer
            return
        named[timer.id] = entry = due, next(self._places), timer
        heapq.heappush(self._heap, entry)
        if previous:
            self._note_stale()

    def restart(self, name: str, id: Hashable, now: int) -> None:
        if running := self._live.get(name, EMPTY).get(id):
            self.start(running[2], now)

    def stop(self, timer: StopTimer) -> None:
        if self._pop(timer.timer, timer.id):
            self._note_stale()

    def next_due(self) -> int | None:
        while self._heap:
            noted, place, timer = self._heap[0]
            live = self._live.get(timer.timer, EMPTY).get(timer.id)
            if live is None or live[1] != place:
                heapq.heappop(self._heap)
                self._stale -= 1
            elif live[0] != noted:
                entry = live[0], next(self._places), live[2]
                self._live[timer.timer][timer.id] = entry
                heapq.heapreplace(self._heap, entry)
            else:
                return noted
        return None

    def pop_due(self, now: int) -> tuple[int, T] | None:
        """Remove and return the earliest timer that is due, with its deadline."""
        if not self._heap or self._heap[0][0] > now:
            return None
        due = self.next_due()
        if due is None or due > now:
            return None
        timer = heapq.heappop(self._heap)[2]
        return due, self._pop(timer.timer, timer.id)[2]

    def _pop(self, name: str, id: Hashable) -> Any:
        if (named := self._live.get(name)) is None:
            return None
        entry = named.pop(id, None)
        if not named:
            del self._live[name]
        return entry

    def _note_stale(self) -> None:
        self._stale += 1
        if 2 * self._stale > len(self._heap) + _SPARE_ENTRIES:
            self._heap = [entry for named in self._live.values() for entry in named.values()]
            self._stale = 0
            heapq.heapify(self._heap)
