"""The core of every host: it runs an engine on a clock, with timers and effect handlers."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

from yarnsm.engine import Engine
from yarnsm.hosting.arguments import requests_to_hold
from yarnsm.hosting.clock import Clock
from yarnsm.hosting.errors import StoppedError
from yarnsm.hosting.logfile import EventLog
from yarnsm.hosting.timers import Alarm, Timers
from yarnsm.lifecycles.effects import Effect, Request, StartTimer, StopTimer
from yarnsm.lifecycles.inputs import Input, RefusedError, UnknownEntityError
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart, Outcome

Handlers = Mapping[type[Effect], Callable[[Any], None]]


class InterruptGuard:
    """Refuses every call after one that Ctrl-C or the like cut short.

    An interrupt can land between any two lines, so what is in memory can no longer be trusted.
    """

    def __init__(self) -> None:
        self.cause: str | None = None

    def __enter__(self) -> None:
        if self.cause:
            raise StoppedError(
                f"{self.cause} cut an earlier call short, and may have left its work half done; "
                "close this object and make a new one, which recovers what was stored"
            )

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind and not issubclass(kind, Exception):
            self.cause = kind.__name__


class Driver:
    """Runs an engine for a host, which does its work inside `call`, or `begin` and `end`."""

    def __init__(
        self,
        settings: Settings | None,
        clock: Clock,
        charts: Iterable[Chart[Any, Any]],
        log: EventLog | None,
        handlers: Handlers,
        hold: Collection[type[Request]] = (),
        *,
        on_invalid: Literal["raise", "record"] = "record",
        history: int = 16,
    ) -> None:
        self.hold = requests_to_hold(hold)
        self.held: list[Request] = []
        self.clock = clock
        self.timers = Timers[StartTimer | Alarm]()
        self.lock = threading.RLock()
        self.depth = 0
        """How many calls are under way. An observer's is inside another."""
        self.interrupts = InterruptGuard()
        self.engine = Engine(
            settings, charts=charts, on_invalid=on_invalid, history=history, log=log
        )
        self.now, self.monotonic = clock.now(), clock.monotonic()
        self.errors: list[Exception] = []
        """From plug-ins and observers. They must not stop the work, so they come out after it."""
        self.emitted: list[Effect] | None = None
        """Set it to a list to collect every effect."""
        self.flushes: list[Callable[[], None]] = [] if log is None else [log.flush]
        """What writes out each log, at the end of a call."""
        self._handlers: Handlers = {
            StartTimer: lambda timer: self.timers.start(timer, self.monotonic),
            StopTimer: self.timers.stop,
            **handlers,
        }
        self._effects: deque[Effect] = deque()
        self._answers: deque[Input] = deque()
        self._draining = False
        self.end()

    @contextmanager
    def call(self) -> Iterator[None]:
        """Hold the lock, fire the timers that are due, and at the end raise what went wrong."""
        with self.lock, self.interrupts:
            self.depth += 1
            try:
                if self.depth == 1:
                    self.begin()
                yield
            except Exception as error:
                if self.depth > 1:
                    raise
                self.errors.insert(0, error)
            finally:
                self.depth -= 1
            errors = [] if self.depth else self.end()
        raise_first(errors)

    def begin(self) -> None:
        """Read the clock, and fire the timers that are due, each at its own time."""
        now, monotonic = self.clock.now(), self.clock.monotonic()
        while fired := self.timers.pop_due(monotonic):
            self.monotonic, timer = fired
            self.now = now - (monotonic - self.monotonic)
            if isinstance(timer, Alarm):
                self.guard(timer.call)
            else:
                self.answer(timer.then)
        self.now, self.monotonic = now, monotonic

    def set_alarm(
        self, name: str, id: Hashable, after: int | None, call: Callable[[], object]
    ) -> None:
        """Call a function in so many milliseconds, in place of any earlier one; None cancels."""
        if after is None:
            self.timers.stop(StopTimer(id, name))
        else:
            self.timers.start(Alarm(id, name, after, call), self.monotonic)

    def end(self) -> list[Exception]:
        """Write out the logs, and return the errors that were held back."""
        for flush in self.flushes:
            self.guard(flush)
        errors, self.errors = self.errors, []
        return errors

    def seconds_until_due(self, *others: int | None) -> float | None:
        """Return the time to the next timer, or to any earlier of these monotonic times."""
        dues = (due for due in (self.timers.next_due(), *others) if due is not None)
        due = min(dues, default=None)
        return None if due is None else max(due - self.clock.monotonic(), 0) / 1000

    def send(self, input: Input) -> Outcome | None:
        """Handle an input and all that follows. Raises only if the input itself is refused."""
        engine = self.engine
        try:
            effects = engine.send(input, self.now)
        except Exception as error:
            effects = engine.settle()
            if isinstance(error, RefusedError) and not (effects or self._effects):
                raise
            self.errors.append(error)
        outcome = engine.outcome
        if effects:
            self._effects += effects
            if self.emitted is not None:
                self.emitted += effects
            self._drain()
        return outcome

    def answer(self, input: Input) -> None:
        """Like `send`, for an input that may come too late, when its entity has gone."""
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
                        (handlers.get(type(effect)) or self.reply)(effect)
                    else:
                        self.send(answers.popleft())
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
