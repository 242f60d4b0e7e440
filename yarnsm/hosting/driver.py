"""What the ResourceManager and the NodeManager share: an engine on a clock, and its effects."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from yarnsm.engine import Engine
from yarnsm.hosting.arguments import requests_to_hold
from yarnsm.hosting.clock import Clock
from yarnsm.hosting.hadoop_log import log_step
from yarnsm.hosting.logfile import LogTarget, flush_log, open_log
from yarnsm.hosting.timers import Timers
from yarnsm.lifecycles.effects import Effect, Request, StartTimer, StopTimer
from yarnsm.lifecycles.inputs import Input, RefusedError, UnknownEntityError
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart

Handlers = Mapping[type[Effect], Callable[[Any], None]]


class Driver:
    """Not thread-safe: its owner holds a lock, and brackets each call with `begin` and `end`."""

    def __init__(
        self,
        settings: Settings | None,
        clock: Clock,
        charts: Iterable[Chart[Any, Any]],
        log: LogTarget | None,
        handlers: Handlers,
        hold: Collection[type[Request]],
    ) -> None:
        self.hold = requests_to_hold(hold)
        self.held: list[Request] = []
        self.clock = clock
        self.timers = Timers()
        self._log = open_log(log)
        self.engine = Engine(settings, charts=charts, on_invalid="record", history=8, log=self._log)
        self.engine.on_step(log_step)
        self.now, self.monotonic = clock.now(), clock.monotonic()
        self.errors: list[Exception] = []
        """From plug-ins and observers. They must not stop the work, so they come out after it."""
        self._handlers: Handlers = {
            StartTimer: lambda timer: self.timers.start(timer, self.monotonic),
            StopTimer: self.timers.stop,
            **handlers,
        }
        self._effects: deque[Effect] = deque()
        self._answers: deque[Input] = deque()
        self._draining = False

    def begin(self) -> None:
        """Read the clock, and fire the timers that are due, each at its own time."""
        now, monotonic = self.clock.now(), self.clock.monotonic()
        while fired := self.timers.pop_due(monotonic):
            self.monotonic, timer = fired
            self.now = now - (monotonic - self.monotonic)
            self.answer(timer.then)
        self.now, self.monotonic = now, monotonic

    def end(self) -> list[Exception]:
        if self._log is not None:
            self.guard(flush_log, self._log)
        errors, self.errors = self.errors, []
        return errors

    def send(self, input: Input) -> None:
        """Handle an input and all that follows. Raises only if the input itself is refused."""
        self._handle(input)
        self._drain()

    def answer(self, input: Input) -> None:
        """The same for an input that may come too late, and whose entity may have gone."""
        self._answers.append(input)
        self._drain()

    def reply(self, effect: Effect) -> None:
        """Confirm a request, unless its kind is held. An effect with no handler comes here."""
        if isinstance(effect, Request) and effect.reply is not None:
            if type(effect) in self.hold:
                self.held.append(effect)
            else:
                self.answer(effect.reply)

    def guard(self, function: Callable[..., object], *arguments: object) -> None:
        try:
            function(*arguments)
        except Exception as error:
            self.errors.append(error)

    def _handle(self, input: Input) -> None:
        try:
            self._effects += self.engine.send(input, self.now)
        except Exception as error:
            self._effects += self.engine.settle()
            if isinstance(error, RefusedError) and not self._effects:
                raise
            self.errors.append(error)

    def _drain(self) -> None:
        if self._draining:
            return
        self._draining = True
        effects, answers, handlers = self._effects, self._answers, self._handlers
        try:
            while effects or answers:
                try:
                    if effects:
                        effect = effects.popleft()
                        handlers.get(type(effect), self.reply)(effect)
                    else:
                        self._handle(answers.popleft())
                except UnknownEntityError:
                    pass
                except Exception as error:
                    self.errors.append(error)
        finally:
            self._draining = False


def raise_first(errors: list[Exception]) -> None:
    if errors:
        for other in errors[1:]:
            errors[0].add_note(f"also raised: {other!r}")
        raise errors[0]
