"""Observers of an engine's steps, which may be plain functions or async ones."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from yarnsm.machine import Entity, State, Step

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

Observer = Callable[[Any, Step], object]
"""Called with an entity and the step that it has just taken."""

_Subscriptions = tuple[tuple[Observer, "AbstractEventLoop | None"], ...]
_running: set[object] = set()
"""A loop keeps only a weak reference to a task."""


class Observers:
    """The subscribed observers. The list is copied on change, so one may unsubscribe as it runs."""

    def __init__(self, errors: list[Exception]) -> None:
        self._errors = errors
        self.of_steps: _Subscriptions = ()
        self.of_changes: _Subscriptions = ()
        """Those of every step, too, in the order in which they came."""
        # With the enum, since states of one name in two machines are equal.
        self.of_states: dict[tuple[type, State], _Subscriptions] = {}

    def add(self, observer: Observer, *, changes_only: bool) -> None:
        subscription = observer, _running_loop()
        self.of_changes += (subscription,)
        if not changes_only:
            self.of_steps += (subscription,)

    def add_for(self, state: State, observer: Observer) -> None:
        key = type(state), state
        self.of_states[key] = (*self.of_states.get(key, ()), (observer, _running_loop()))

    def remove(self, observer: Observer) -> None:
        self.of_steps = tuple(each for each in self.of_steps if each[0] != observer)
        self.of_changes = tuple(each for each in self.of_changes if each[0] != observer)
        for key, subscriptions in list(self.of_states.items()):
            self.of_states[key] = tuple(each for each in subscriptions if each[0] != observer)

    def of_entering(self, state: State) -> _Subscriptions:
        return self.of_changes + self.of_states.get((type(state), state), ())

    def notify(self, subscriptions: _Subscriptions, entity: Entity, step: Step) -> None:
        for observer, loop in subscriptions:
            try:
                if (result := observer(entity, step)) is not None:
                    _run_if_async(result, loop)
            except Exception as error:
                self._errors.append(error)


def _run_if_async(result: object, subscribed_on: AbstractEventLoop | None) -> None:
    """Run an async observer on the loop where it subscribed, the running one, or a new one."""
    if not inspect.iscoroutine(result):
        return
    import asyncio

    loop = subscribed_on if subscribed_on and not subscribed_on.is_closed() else _running_loop()
    if loop is None:
        asyncio.run(result)
    else:
        loop.call_soon_threadsafe(_start, loop, result)


def _start(loop: AbstractEventLoop, work: Coroutine[Any, Any, object]) -> None:
    task = loop.create_task(work)
    _running.add(task)
    task.add_done_callback(_running.discard)


def _running_loop() -> AbstractEventLoop | None:
    if (asyncio := sys.modules.get("asyncio")) is None:  # it is slow to import
        return None
    try:
        loop: AbstractEventLoop = asyncio.get_running_loop()
    except RuntimeError:
        return None
    return loop
