"""Calls between processes, which may be delayed, duplicated or lost."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from yarnsm.hosting import NodeManager, ResourceManager, StoppedError, YarnError
from yarnsm.simulation.dice import Fault

if TYPE_CHECKING:
    from yarnsm.simulation.worker import Worker
    from yarnsm.simulation.world import World

T = TypeVar("T")
LATENCY = 2
_CALLS_REMEMBERED = 4
_PER_CALL = 0.01
_PER_CALL_TO_NODE = 0.04


class NoAnswerError(StoppedError):
    """The caller can't tell whether its call was acted on."""


class Link:
    """One process's line to the ResourceManager.

    The real clients block in their calls, and a simulation can't. So a delayed call raises as if
    it had timed out, and the caller's next try, once the answer is there, is given that answer.
    """

    def __init__(self, world: World, caller: str, worker: Worker | None = None) -> None:
        self._world, self._caller, self._worker = world, caller, worker
        self._awaited: tuple[str, Future[Any]] | None = None
        self._recent: deque[tuple[str, Callable[[], object]]] = deque(maxlen=_CALLS_REMEMBERED)

    def call(self, name: str, send: Callable[[ResourceManager], T]) -> T:
        if self._awaited:
            awaited, answer = self._awaited
            if not answer.done():
                raise NoAnswerError
            self._awaited = None
            if awaited == name:
                return answer.result()  # type: ignore[no-any-return]
        manager = self._world.manager
        if manager.rm is None or (self._worker and self._worker.cut_off):
            raise NoAnswerError
        deliver = partial(manager.call, send, manager.rm)
        self._recent.append((name, deliver))
        return self._transmit(name, deliver)

    def echo(self) -> None:
        """A copy of a call of some heartbeats ago arrives at last."""
        if self._recent:
            name, deliver = self._recent[0]
            self._world.trace.fault(f"an old {name} of {self._caller} arrives again")
            _unheard(deliver)

    def _transmit(self, name: str, deliver: Callable[[], T]) -> T:
        world, message = self._world, f"{self._caller}'s {name}"
        if luck := world.dice.roll(Fault.LOSS, message, _PER_CALL):
            arrives = luck.random() < 0.5
            world.trace.fault(f"{'the answer to ' * arrives}{message} is lost")
            if arrives:
                _unheard(deliver)
            raise NoAnswerError
        if luck := world.dice.roll(Fault.DUPLICATE, message, _PER_CALL):
            delay = luck.choice((0, world.beats(luck, 4)))
            world.trace.fault(f"{message} will arrive again after {delay} ms")
            world.agenda.after(delay, _unheard, deliver)
        if luck := world.dice.roll(Fault.DELAY, message, _PER_CALL):
            there, back = world.beats(luck, 2), world.beats(luck, 2)
            world.trace.fault(f"{message} takes {there} ms, and its answer {back} ms")
            self._awaited = name, Future()
            world.agenda.after(there, self._arrive, deliver, self._awaited[1], back)
            raise NoAnswerError
        return deliver()

    def _arrive(self, deliver: Callable[[], T], answer: Future[T], back: int) -> None:
        try:
            self._world.agenda.after(back, answer.set_result, deliver())
        except YarnError as error:
            self._world.agenda.after(back, answer.set_exception, error)


def call_node(
    world: World,
    worker: Worker,
    message: str,
    send: Callable[[NodeManager], object],
    answered: Callable[[YarnError | None], object] = lambda error: None,
) -> None:
    """Call a NodeManager from a thread of its own, as launchers and masters do."""
    there, back, arrives, lost = LATENCY, LATENCY, True, False
    if luck := world.dice.roll(Fault.LOSS, message, _PER_CALL_TO_NODE):
        arrives, lost, back = luck.random() < 0.5, True, world.beats(luck, 8)
        world.trace.fault(f"{'the answer to ' * arrives}{message} is lost")
    elif luck := world.dice.roll(Fault.DELAY, message, _PER_CALL_TO_NODE):
        there, back = luck.choice((LATENCY, world.beats(luck, 10))), world.beats(luck, 10)
        world.trace.fault(f"{message} takes {there} ms, and its answer {back} ms")
    elif luck := world.dice.roll(Fault.DUPLICATE, message, _PER_CALL_TO_NODE):
        delay = LATENCY + world.beats(luck, 10)
        world.trace.fault(f"{message} will arrive again after {delay} ms")
        world.agenda.after(delay, _unheard, partial(worker.call, send))

    def arrive() -> None:
        outcome: YarnError | None = NoAnswerError("the call timed out") if lost else None
        try:
            if arrives:
                worker.call(send)
        except YarnError as error:
            outcome = outcome or error
        world.agenda.after(back, answered, outcome)

    world.agenda.after(there, arrive)


def _unheard(deliver: Callable[[], object]) -> None:
    with suppress(YarnError):
        deliver()
