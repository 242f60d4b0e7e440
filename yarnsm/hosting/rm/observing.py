"""Counting steps, and waiting for them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from concurrent.futures import Future
from typing import Any

from attrs import define, frozen

from yarnsm.engine import Engine
from yarnsm.engine.observers import Observer
from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.machine import Event, State, Step


@frozen
class Metrics:
    """Counts and times of entities, each by (machine, state)."""

    current: Mapping[tuple[str, str], int]
    """How many entities are there now."""
    entered: Mapping[tuple[str, str], int]
    """How many times it has been entered. Recovery after a restart does not count."""
    milliseconds: Mapping[tuple[str, str], int]
    """How long entities stayed, over all the times that it has been left."""
    invalid_events: Mapping[tuple[str, str], int]


@define
class _Tally:
    steps: int = 0
    milliseconds: int = 0


class StepWatcher:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._tallies = defaultdict[tuple[str, State, State], _Tally](_Tally)
        """By machine, source and target. Where the two are the same, the event was invalid."""
        self._waiting: dict[YarnEntity, dict[Future[State], Collection[str]]] = {}
        self.reached: list[tuple[Future[State], State]] = []
        """Waits that are over. They are told outside the lock, since that runs callbacks."""
        engine.on_arc(self._observer_of)

    def metrics(self) -> Metrics:
        engine = self._engine
        groups = engine.apps, engine.attempts, engine.containers, engine.nodes
        current = Counter((e.machine, e.state) for group in groups for e in group.values())
        entered, milliseconds, invalid = (Counter[tuple[str, str]]() for _ in range(3))
        for (machine, source, target), tally in self._tallies.items():
            if target == source:
                invalid[machine, source] += tally.steps
            else:
                entered[machine, target] += tally.steps
                milliseconds[machine, source] += tally.milliseconds
        counters = current, entered, milliseconds, invalid
        return Metrics(*({(m, str(state)): n for (m, state), n in c.items()} for c in counters))

    def wait_for(self, entity: YarnEntity, states: Collection[str]) -> Future[State]:
        future: Future[State] = Future()
        self._waiting.setdefault(entity, {})[future] = states
        self._wake(entity)
        return future

    def forget(self, entity: YarnEntity, future: Future[State]) -> None:
        waiting = self._waiting.get(entity, {})
        waiting.pop(future, None)
        if not waiting:
            self._waiting.pop(entity, None)

    def abandon(self) -> list[Future[State]]:
        futures = [future for waiting in self._waiting.values() for future in waiting]
        self._waiting.clear()
        return futures

    def _observer_of(self, event: type[Event[Any]], source: State, target: State) -> Observer:
        is_counted = event.name != "RECOVER" or target is source  # or an earlier process did so
        tally = self._tallies[event.machine, source, target] if is_counted else _Tally()
        waiting = self._waiting

        def note(entity: YarnEntity, step: Step) -> None:
            tally.steps += 1
            time, _, _, _, _, _, since = step
            if time > since:
                tally.milliseconds += time - since
            if entity in waiting:
                self._wake(entity)

        return note

    def _wake(self, entity: YarnEntity) -> None:
        for future, states in list(self._waiting[entity].items()):
            shown = entity.public_state in states
            if shown or entity.ended or entity.state in states:
                self.reached.append((future, entity.public_state if shown else entity.state))
                self.forget(entity, future)
