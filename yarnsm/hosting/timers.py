"""Deadlines by key, at a cost that does not grow with how many there are or how often they move."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from yarnsm.lifecycles.effects import StartTimer, StopTimer

_Entry = list[Any]
"""A timer's place in the heap, its order among equals, its deadline, and itself or None."""
_PLACE, _ORDER, _DUE, _TIMER = range(4)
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
        self._live: defaultdict[str, dict[Hashable, _Entry]] = defaultdict(dict)
        # A timer that is put off or stopped keeps its place until it comes to the top.
        self._heap: list[_Entry] = []
        self._stopped = 0
        self._order = count()

    def __len__(self) -> int:
        return len(self._heap) - self._stopped

    def __contains__(self, key: tuple[str, Hashable]) -> bool:
        return key[1] in self._live.get(key[0], ())

    def start(self, timer: T, now: int) -> None:
        named, due = self._live[timer.timer], now + timer.after
        if entry := named.get(timer.id):
            if entry[_PLACE] <= due:
                entry[_DUE], entry[_TIMER] = due, timer
                return
            self._drop(entry)
        named[timer.id] = entry = [due, next(self._order), due, timer]
        heapq.heappush(self._heap, entry)

    def restart(self, name: str, id: Hashable, now: int) -> None:
        if entry := self._live[name].get(id):
            self.start(entry[_TIMER], now)

    def stop(self, timer: StopTimer) -> None:
        if (named := self._live.get(timer.timer)) and (entry := named.pop(timer.id, None)):
            self._drop(entry)

    def next_due(self) -> int | None:
        while self._heap:
            place, _, due, timer = entry = self._heap[0]
            if timer is None:
                heapq.heappop(self._heap)
                self._stopped -= 1
            elif due != place:
                entry[_PLACE], entry[_ORDER] = due, next(self._order)
                heapq.heapreplace(self._heap, entry)
            else:
                return int(due)
        return None

    def pop_due(self, now: int) -> tuple[int, T] | None:
        """Remove and return the earliest timer that is due, with its deadline."""
        if not self._heap or self._heap[0][_PLACE] > now:
            return None
        due = self.next_due()
        if due is None or due > now:
            return None
        timer = heapq.heappop(self._heap)[_TIMER]
        del self._live[timer.timer][timer.id]
        return due, timer

    def _drop(self, entry: _Entry) -> None:
        entry[_TIMER] = None
        self._stopped += 1
        if 2 * self._stopped > len(self._heap) + _SPARE_ENTRIES:
            self._heap = [each for each in self._heap if each[_TIMER] is not None]
            self._stopped = 0
            heapq.heapify(self._heap)
