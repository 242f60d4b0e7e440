"""Calls between processes, which may be delayed, duplicated or lost."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from yarnsm.hosting import NodeManager, ResourceManager, StoppedError, YarnError
from yarnsm.simulation.faults.kinds import Fault

if TYPE_CHECKING:
    from yarnsm.simulation.actors.node import WorkerNode
    from yarnsm.simulation.world import World

T = TypeVar("T")
LATENCY = 2
_CALLS_REMEMBERED = 4
_PER_CALL = 0.01
_PER_CALL_TO_NODE = 0.04


class NoAnswerError(StoppedError):
    """The caller can't tell whether its call was acted on."""


class Link:
    """One process's connection to the ResourceManager.

    The real clients block in their calls, and a simulation can't. So a delayed call raises as if
    it had timed out, and the caller's next try, once the answer is there, is given that answer.
    """

    def __init__(self, world: World, caller: str, worker: WorkerNode | None = None) -> None:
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

    def repeat_old_call(self) -> None:
        """Deliver a duplicate of a call that was made some heartbeats ago."""
        if self._recent:
            name, deliver = self._recent[0]
            self._world.trace.fault(f"an old {name} of {self._caller} arrives again")
            _deliver_unanswered(deliver)

    def _transmit(self, name: str, deliver: Callable[[], T]) -> T:
        world, message = self._world, f"{self._caller}'s {name}"
        if rng := world.injector.draw(Fault.LOSS, message, _PER_CALL):
            arrives = rng.random() < 0.5
            world.trace.fault(f"{'the answer to ' * arrives}{message} is lost")
            if arrives:
                _deliver_unanswered(deliver)
            raise NoAnswerError
        if rng := world.injector.draw(Fault.DUPLICATE, message, _PER_CALL):
            delay = rng.choice((0, world.beats(rng, 4)))
            world.trace.fault(f"{message} will arrive again after {delay} ms")
            world.loop.after(delay, _deliver_unanswered, deliver)
        if rng := world.injector.draw(Fault.DELAY, message, _PER_CALL):
            there, back = world.beats(rng, 2), world.beats(rng, 2)
            world.trace.fault(f"{message} takes {there} ms, and its answer {back} ms")
            self._awaited = name, Future()
            world.loop.after(there, self._arrive, deliver, self._awaited[1], back)
            raise NoAnswerError
        return deliver()

    def _arrive(self, deliver: Callable[[], T], answer: Future[T], back: int) -> None:
        try:
            self._world.loop.after(back, answer.set_result, deliver())
        except YarnError as error:
            self._world.loop.after(back, answer.set_exception, error)


def call_node(
    world: World,
    worker: WorkerNode,
    message: str,
    send: Callable[[NodeManager], object],
    answered: Callable[[YarnError | None], object] = lambda error: None,
) -> None:
    """Call a NodeManager from a thread of its own, as launchers and masters do."""
    there, back, arrives, lost = LATENCY, LATENCY, True, False
    if rng := world.injector.draw(Fault.LOSS, message, _PER_CALL_TO_NODE):
        arrives, lost, back = rng.random() < 0.5, True, world.beats(rng, 8)
        world.trace.fault(f"{'the answer to ' * arrives}{message} is lost")
    elif rng := world.injector.draw(Fault.DELAY, message, _PER_CALL_TO_NODE):
        there, back = rng.choice((LATENCY, world.beats(rng, 10))), world.beats(rng, 10)
        world.trace.fault(f"{message} takes {there} ms, and its answer {back} ms")
    elif rng := world.injector.draw(Fault.DUPLICATE, message, _PER_CALL_TO_NODE):
        delay = LATENCY + world.beats(rng, 10)
        world.trace.fault(f"{message} will arrive again after {delay} ms")
        world.loop.after(delay, _deliver_unanswered, partial(worker.call, send))

    def arrive() -> None:
        outcome: YarnError | None = NoAnswerError("the call timed out") if lost else None
        try:
            if arrives:
                worker.call(send)
        except YarnError as error:
            outcome = outcome or error
        world.loop.after(back, answered, outcome)

    world.loop.after(there, arrive)


def _deliver_unanswered(deliver: Callable[[], object]) -> None:
    with suppress(YarnError):
        deliver()
