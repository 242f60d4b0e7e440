"""Waiting on a host, which has no thread, so the waiter keeps its timers firing."""

from __future__ import annotations

import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import suppress
from typing import Generic, Self, TypeVar

from attrs import frozen

from yarnsm.engine import Engine
from yarnsm.hosting.errors import LimitError, StoppedError
from yarnsm.machine import Step

T = TypeVar("T")
Tick = Callable[[], float | None]

# Another thread may start an earlier timer while this one sleeps.
_LONGEST_SLEEP = 0.25
_MOST_UNREAD = 100_000


@frozen
class Wait(Generic[T]):
    """A wait for a future, of at most `timeout` real seconds."""

    future: futures.Future[T]
    tick: Tick
    timeout: float | None = None
    describe: Callable[[], str] = str
    """Says how things stand if the time runs out."""

    def result(self) -> T:
        for seconds in self._sleeps():
            futures.wait([self.future], seconds)
        return self.future.result()

    async def result_async(self) -> T:
        import asyncio  # slow to import, and few need it

        awaitable = asyncio.wrap_future(self.future)
        try:
            for seconds in self._sleeps():
                await asyncio.wait([awaitable], timeout=seconds)
            return await awaitable
        finally:
            awaitable.cancel()

    def _sleeps(self) -> Iterator[float]:
        started = time.monotonic()
        while not self.future.done():
            due = self.tick()
            left = None if self.timeout is None else started + self.timeout - time.monotonic()
            if left is not None and left <= 0 and not self.future.done():
                raise TimeoutError(f"after {self.timeout} s, {self.describe()}")
            yield min(n for n in (due, left, _LONGEST_SLEEP) if n is not None)


class Transitions:
    """An async stream of every change of state from now on. It ends when its host is closed."""

    def __init__(self, engine: Engine, tick: Tick) -> None:
        self._tick = tick
        self._inbox = inbox = _Inbox()
        engine.on_step(inbox.add)
        self._unsubscribe = weakref.finalize(self, engine.unsubscribe, inbox.add)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Step:
        inbox = self._inbox
        with suppress(StoppedError):
            while self._unsubscribe.alive and not (inbox.steps or inbox.overflowed):
                inbox.arrival = futures.Future()
                if not inbox.steps:  # one may have come since the test above
                    await Wait(inbox.arrival, self._tick).result_async()
        if inbox.steps:
            return inbox.steps.popleft()
        await self.aclose()
        if inbox.overflowed:
            raise LimitError(f"this stream fell {_MOST_UNREAD:,} transitions behind, and has ended")
        raise StopAsyncIteration

    async def aclose(self) -> None:
        """End the stream. Dropping it does the same."""
        self._unsubscribe()
        self._inbox.wake()


class _Inbox:
    """A stream's queue, kept apart so that the engine does not keep the stream alive."""

    def __init__(self) -> None:
        self.steps: deque[Step] = deque()
        self.overflowed = False
        self.arrival: futures.Future[None] = futures.Future()

    def add(self, entity: object, step: Step) -> None:
        if step.target is not step.source:
            self.overflowed |= len(self.steps) >= _MOST_UNREAD
            if not self.overflowed:
                self.steps.append(step)
                self.wake()

    def wake(self) -> None:
        with suppress(futures.InvalidStateError):
            self.arrival.set_result(None)
