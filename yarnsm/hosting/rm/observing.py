"""Counting steps, and waiting for them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from concurrent.futures import Future

from attrs import frozen

from yarnsm.engine import Engine
from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.machine import Outcome, State, Step

_INVALID = Outcome.INVALID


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


class StepWatcher:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._entered: Counter[tuple[str, str]] = Counter()
        self._milliseconds: Counter[tuple[str, str]] = Counter()
        self._invalid: Counter[tuple[str, str]] = Counter()
        self._waiting: dict[YarnEntity, dict[Future[State], Collection[str]]] = {}
        self.reached: list[tuple[Future[State], State]] = []
        """Waits that are over. They are told outside the lock, since that runs callbacks."""
        engine.on_step(self._note)

    def metrics(self) -> Metrics:
        engine = self._engine
        groups = engine.apps, engine.attempts, engine.containers, engine.nodes
        current = Counter((e.machine, e.state) for group in groups for e in group.values())
        counters = current, self._entered, self._milliseconds, self._invalid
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

    def _note(self, entity: YarnEntity, step: Step) -> None:
        if step.target is not step.source:
            if step.event.name != "RECOVER":  # an earlier process has counted that
                self._entered[entity.machine, step.target] += 1
                self._milliseconds[entity.machine, step.source] += step.stay
            if entity in self._waiting:
                self._wake(entity)
        elif step.outcome is _INVALID:
            self._invalid[entity.machine, step.source] += 1

    def _wake(self, entity: YarnEntity) -> None:
        for future, states in list(self._waiting[entity].items()):
            shown = entity.public_state in states
            if shown or entity.ended or entity.state in states:
                self.reached.append((future, entity.public_state if shown else entity.state))
                self.forget(entity, future)
