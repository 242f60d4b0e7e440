"""Observers of an engine's steps, which may be plain functions or async ones."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from yarnsm.machine import Entity, Event, State, Step

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

Observer = Callable[[Any, Step], object]
"""Called with an entity and the step that it has just taken."""

ObserverMaker = Callable[[type[Event[Any]], State, State], Observer]
"""Called with an arc's event, source and target."""

Subscriptions = tuple[tuple[Observer, "AbstractEventLoop | None"], ...]
_running: set[object] = set()
"""A loop keeps only a weak reference to a task."""


class Observers:
    """The subscribed observers. The list is copied on change, so one may unsubscribe as it runs."""

    def __init__(self, errors: list[Exception]) -> None:
        self._errors = errors
        self.changes = 0
        """How often somebody has subscribed or unsubscribed."""
        self.of_steps: Subscriptions = ()
        self._makers: tuple[tuple[ObserverMaker, AbstractEventLoop | None], ...] = ()
        # With the enum, since states of one name in two machines are equal.
        self._of_states: dict[tuple[type, State], Subscriptions] = {}

    def add(self, observer: Observer) -> None:
        self.of_steps += ((observer, _running_loop()),)

    def add_maker(self, make: ObserverMaker) -> None:
        self._makers += ((make, _running_loop()),)

    def add_for(self, state: State, observer: Observer) -> None:
        key = type(state), state
        self._of_states[key] = (*self._of_states.get(key, ()), (observer, _running_loop()))

    def remove(self, observer: Observer | ObserverMaker) -> None:
        self.of_steps = tuple(each for each in self.of_steps if each[0] != observer)
        self._makers = tuple(each for each in self._makers if each[0] != observer)
        for key, subscriptions in list(self._of_states.items()):
            self._of_states[key] = tuple(each for each in subscriptions if each[0] != observer)

    def of_arc(self, event: type[Event[Any]], source: State, target: State) -> Subscriptions:
        """Return all who hear of a change of state, or of an invalid event if there is none."""
        made: Subscriptions = ()
        for make, loop in self._makers:
            try:
                made += ((make(event, source, target), loop),)
            except Exception as error:  # the step is half taken, and must be finished
                self._errors.append(error)
        of_entering = () if target is source else self._of_states.get((type(target), target), ())
        return made + self.of_steps + of_entering

    def notify(self, subscriptions: Subscriptions, entity: Entity, step: Step) -> None:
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
