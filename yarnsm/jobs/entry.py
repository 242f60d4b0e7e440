"""One job in memory: its calls, and the state that the tables give for them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from typing import cast

from yarnsm.jobs.calls import Call, EndRun, JobApp, LaterCall, SubmitJob, TimedCall
from yarnsm.jobs.engine import JobEngine
from yarnsm.jobs.facts import JobFacts
from yarnsm.records import YarnApplicationState

_next_states: dict[Hashable, tuple[YarnApplicationState, bool]] = {}
"""The tables' answers so far. A job takes about twenty steps there, the same for every job in the
same situation, so the engine is asked once for each situation."""


class Entry:
    """A job's calls. Its entities are built from them only when a report needs them."""

    __slots__ = (
        "_app",
        "_engine",
        "_sent",
        "backing_off",
        "calls",
        "ended",
        "facts",
        "number",
        "state",
        "waiters",
    )

    def __init__(self, number: int, calls: Sequence[TimedCall]) -> None:
        self.number = number
        self.waiters: list[Future[None]] = []
        self.load(calls)

    @property
    def may_start(self) -> bool:
        return not (self.ended or self.backing_off or self.facts.live_run)

    def load(self, calls: Sequence[TimedCall]) -> None:
        """Start again from these calls, of which the first is the submission."""
        time, submission = calls[0]
        self.calls = [calls[0]]
        self.facts = JobFacts(cast("SubmitJob", submission), time)
        self.backing_off = False
        self._engine: JobEngine | None = None
        self._sent = 0
        self._move(None, submission)
        for time, call in calls[1:]:
            self.take(time, cast("LaterCall", call))

    def take(self, time: int, call: LaterCall) -> None:
        self.calls.append((time, call))
        call.note(self.facts, time)
        self._move(self.state, call)

    def entities(self) -> tuple[JobApp, JobEngine]:
        """Return the job's application, in an engine of its own."""
        engine, self._engine = self._engine, None  # so that a failure leaves none half built
        engine, sent = (engine, self._sent) if engine else (JobEngine(), 0)
        for call in self.calls[sent:]:
            self._app = engine.send(call)
        self._engine, self._sent = engine, len(self.calls)
        return self._app, engine

    def _move(self, state: YarnApplicationState | None, call: Call) -> None:
        result = (call.outcome, call.exit_code == 0) if type(call) is EndRun else None
        situation = state, call.name, result, self.facts.may_retry
        if situation not in _next_states:
            app, _ = self.entities()
            _next_states[situation] = YarnApplicationState(app.public_state), app.ended
        self.state, self.ended = _next_states[situation]
