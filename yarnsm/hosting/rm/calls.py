"""The locking, timers and saving around every call to the ResourceManager.

A call does its work under one lock. What is slow or is the host's own (the store, the launcher,
those who wait) is done after the lock is released, before the call returns.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from attrs import define

from yarnsm.hosting import hadoop_log
from yarnsm.hosting.driver import Driver, raise_first
from yarnsm.hosting.errors import StoppedError, StoreError
from yarnsm.hosting.rm.observing import StepWatcher
from yarnsm.hosting.stores.base import Change
from yarnsm.hosting.stores.writer import StoreWriter

_STORE_RETRY_INTERVAL = 1000


@define(eq=False)
class _Saves:
    """How many changes must be stored before a call returns. One save may lead to more."""

    upto: int
    awaited: bool = False
    """If not, its call has given up, and whoever confirms a save takes on the next."""


class Calls:
    def __init__(self, driver: Driver, writer: StoreWriter, watch: StepWatcher) -> None:
        self._driver, self._writer, self._watch = driver, writer, watch
        self.lock = driver.lock
        self.tasks: deque[Callable[[], None]] = deque()
        """Work for after the lock is released, such as launching a master."""
        self._causes: deque[_Saves] = deque()
        """For each change that is not confirmed yet, the call that it follows from."""
        self._stopped = False
        self._retry_store_at: int | None = None
        self._running_tasks = threading.local()

    @contextmanager
    def call(self, *, durable: bool = False) -> Iterator[None]:
        """Run one call. If it is `durable`, raise unless all that it did is in the store."""
        errors: list[Exception] = []
        with self._driver.interrupts:
            with self.lock:
                if self._stopped:
                    raise StoppedError("this ResourceManager has been closed")
                if self._driver.depth:  # from an observer or a scheduler; the outer call follows up
                    yield
                    return
                saves = _Saves(queued := self._writer.queued)
                self._driver.depth += 1
                try:
                    self._driver.begin()
                    yield
                except Exception as error:
                    errors.append(error)
                finally:
                    self._driver.depth -= 1
                    self._charge(saves, queued)
                errors += self._driver.end()
                retry_at, now = self._retry_store_at, self._driver.monotonic
                due = saves.upto != queued if retry_at is None else now >= retry_at
                saves.awaited = durable or due
            if saves.awaited:
                self._save(saves, errors, durable=durable)
            if self.tasks or self._watch.reached:
                self._run_tasks(errors)
        raise_first(errors)

    def seconds_until_due(self) -> float | None:
        with self.lock:
            return self._driver.seconds_until_due(self._retry_store_at)

    def close(self) -> None:
        with self.lock:
            self._stopped = True
            abandoned = self._watch.abandon()
            self._driver.end()  # a last try at lines that the event log could not take
        self._writer.close()
        for future in abandoned:
            if future.set_running_or_notify_cancel():
                future.set_exception(StoppedError("the ResourceManager was closed"))

    def _charge(self, saves: _Saves, queued_before: int) -> None:
        if added := self._writer.queued - queued_before:
            saves.upto = self._writer.queued
            self._causes += [saves] * added

    def _save(self, saves: _Saves, errors: list[Exception], *, durable: bool) -> None:
        def confirm(batch: Sequence[Change]) -> None:
            with self.lock:
                self._retry_store_at = None
                self._driver.depth += 1
                try:
                    for change in () if self._stopped else batch:
                        cause, queued = self._causes.popleft(), self._writer.queued
                        self._driver.reply(change)
                        self._charge(cause if cause.awaited else saves, queued)
                finally:
                    self._driver.depth -= 1
                errors.extend(self._driver.end())

        try:
            while self._writer.confirmed < (upto := saves.upto):
                self._writer.flush(upto, confirm)
        except StoreError as error:
            self._retry_store_at = self._driver.monotonic + _STORE_RETRY_INTERVAL
            hadoop_log.log.error("Will try again: %s", hadoop_log.escape(str(error)))
            if durable:
                errors.append(error)
        finally:
            saves.awaited = False

    def _run_tasks(self, errors: list[Exception]) -> None:
        self._wake_waiters()
        if getattr(self._running_tasks, "now", False):  # an task's own call; don't recurse
            return
        self._running_tasks.now = True
        try:
            while task := self._next_task():
                try:
                    task()
                except Exception as error:
                    errors.append(error)
        finally:
            self._running_tasks.now = False

    def _next_task(self) -> Callable[[], None] | None:
        with self.lock:
            return self.tasks.popleft() if self.tasks and not self._stopped else None

    def _wake_waiters(self) -> None:
        with self.lock:
            reached, self._watch.reached = self._watch.reached, []
        for future, state in reached:
            if future.set_running_or_notify_cancel():
                future.set_result(state)
